//! Tests of the static checks.

use rtk::policy::{Eligibility, ExecutionContext, RULES, check_line, insert_binary, may_have_candidate};
use rtk::{Action, preview_line};
use semver::Version;
use settings::RtkScope::{Safe, Wide};

/// Asserts, for each line, the rule name or the skip code (prefixed with `!`) of each simple command.
fn assert_checks(execution: ExecutionContext, cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        let names = check_line(line, &execution).into_iter().map(|check| match check.eligibility {
            Eligibility::Candidate(candidate) => candidate.rule.name.to_owned(),
            Eligibility::Skip(reason) => format!("!{}", reason.code()),
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), *expected, "{line}");
    }
}

fn rewrite_line(line: &str, binary_path: &str) -> String {
    let checks = check_line(line, &ExecutionContext::new(Safe));
    insert_binary(line, binary_path, &checks).unwrap_or_else(|| line.to_owned())
}

#[test]
fn requires_a_top_level_command_with_inherited_streams() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[
            ("cd x && git status; ls -la 2>&1 || true", "!no-rule git-status ls-long !no-rule"),
            ("git status | cat", "!output-redirected !input-redirected"),
            (
                "git status >f; git status 2>f; git status &>/dev/null",
                "!output-redirected !output-redirected !output-redirected",
            ),
            ("ls -la 2>/dev/null; cargo build 2>/dev/null", "ls-long !output-redirected"),
            ("echo $(git status) `ls -la`", "!output-redirected !output-redirected !dynamic-word"),
            ("for d in a; do ls -la; done; (ls -la); if ls -la; then :; fi", "!nested !nested !nested !nested"),
            ("cargo build & git status", "!background git-status"),
            ("exec >log; git status", "!output-redirected !output-redirected"),
            ("cat <<E\ngit status\nE", "!input-redirected"),
            ("ls -la $dir", "!dynamic-word"),
            ("git status '", "!unparsed"),
        ],
    );
}

#[test]
fn skips_shadowed_program_names() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[
            ("ls() { :; }; ls -la; git status", "!nested !shadowed git-status"),
            ("PATH=/bin ls -la; env PATH=/bin ls -la", "!shadowed !shadowed"),
            ("git status; export PATH=/x; git status", "git-status !no-rule !shadowed"),
            ("PATH+=:/x; git status", "!shadowed"),
            (". venv/bin/activate && pytest", "!no-rule !shadowed"),
            ("conda activate ml && pytest", "!no-rule !shadowed"),
            ("nvm use 20 && bun test", "!no-rule !shadowed"),
            ("(. ./env); pytest", "!nested pytest"),
            ("/bin/ls -la; ./git status", "!no-rule !no-rule"),
        ],
    );
    assert_checks(
        ExecutionContext { command_prefix: "alias ls=eza", ..ExecutionContext::new(Safe) },
        &[("ls -la", "!shadowed")],
    );
    assert_checks(
        ExecutionContext { command_prefix: "git() { :; }", ..ExecutionContext::new(Safe) },
        &[("git status; ls -la", "!shadowed ls-long")],
    );
    assert_checks(
        ExecutionContext { is_inherited: &|name| name == "BASH_FUNC_ls%%", ..ExecutionContext::new(Safe) },
        &[("ls -la", "!shadowed")],
    );
    assert_checks(
        ExecutionContext { variables: &["PATH".to_owned()], ..ExecutionContext::new(Safe) },
        &[("ls -la", "!shadowed")],
    );
}

#[test]
fn respects_rtk_disabled_and_explicit_rtk_commands() {
    assert_checks(
        ExecutionContext::new(Wide),
        &[
            ("RTK_DISABLED=1 git status", "!disabled"),
            ("env A=1 RTK_DISABLED=1 git status", "!disabled"),
            ("RTK_DISABLED=1 cd x && cargo test", "!disabled"),
            ("export RTK_DISABLED=1; ls -la", "!disabled"),
            ("ls -la; /opt/rtk git status", "!uses-rtk"),
        ],
    );
    assert_checks(
        ExecutionContext { is_inherited: &|name| name == "RTK_DISABLED", ..ExecutionContext::new(Safe) },
        &[("ls -la", "!disabled")],
    );
}

#[test]
fn skips_unknown_flags() {
    for line in [
        "git log",
        "git log -n",
        "git log -n x",
        "git log -3 -5",
        "git log -3 -p",
        "git -c a=b status",
        "git status -v",
        "ls",
        "ls -lt",
        "ls -l a b",
        "ls -l *",
        "ls -l --color",
        "cargo test -- --nocapture",
        "cargo test --no-run",
        "cargo build -v",
        "cargo clippy --fix",
        "pytest -q -q",
        "pytest -xq",
        "pytest -k -s",
        "pytest @more",
        "pytest -v",
        "bun --cwd x test",
        "bun test --coverage",
        "go test -v ./...",
        "go test ./... -bench .",
        "ruff check --fix a.py",
    ] {
        assert_checks(ExecutionContext::new(Safe), &[(line, "!no-rule")]);
        assert_checks(ExecutionContext::new(Wide), &[(line, "!no-rule")]);
    }
    assert_checks(ExecutionContext::new(Safe), &[("ruff check .; ruff check a/x.py b/x.py", "!wide-only !wide-only")]);
}

#[test]
fn skips_variables_that_act_as_flags() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[
            ("RUST_BACKTRACE=1 cargo test && RUST_LOG=debug cargo test", "cargo-test !variable"),
            ("export PYTEST_ADDOPTS=-s; pytest", "!no-rule !variable"),
            ("cd $x; pytest", "!dynamic-word !configured"),
        ],
    );
    assert_checks(
        ExecutionContext { is_inherited: &|name| name == "GOFLAGS", ..ExecutionContext::new(Safe) },
        &[("go test ./...", "!variable")],
    );
}

#[test]
fn skips_a_command_whose_configuration_the_line_modifies() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[
            ("echo 'addopts = -q' >> pytest.ini && pytest", "!output-redirected !configured"),
            ("cp ../ruff.toml . && ruff check a.py && git status", "!no-rule !configured git-status"),
            ("go env -w GOFLAGS=-v; go test ./...", "!no-rule !configured"),
            ("pytest && cat pytest.ini", "pytest !no-rule"),
        ],
    );
}

#[test]
fn skips_device_listings() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[("ls -la /dev/null; ls -la /dev; ls -la dev", "!no-rule !no-rule ls-long")],
    );
}

#[test]
fn checks_timeout_final_newline_and_version() {
    assert_checks(
        ExecutionContext { has_timeout: true, ..ExecutionContext::new(Wide) },
        &[("git status; cargo test; mvn test", "git-status !timeout !timeout")],
    );
    assert_checks(ExecutionContext::new(Safe), &[("timeout 9 pytest; timeout 9 git status", "!timeout git-status")]);
    assert_checks(
        ExecutionContext::new(Safe),
        &[("git status --ignored; git status --ignored", "!missing-newline git-status-filtered")],
    );
    let version = Version::new(0, 52, 0);
    let execution = ExecutionContext { version: Some(&version), ..ExecutionContext::new(Wide) };
    assert_checks(execution, &[("ls -la; docker ps; pytest", "ls-long other !old-rtk")]);
}

#[test]
fn wide_scope_accepts_all_but_the_denylist() {
    for line in [
        "docker ps",
        "kubectl get pods -n web",
        "gh pr list",
        "npm run build",
        "pnpm list",
        "pip list",
        "golangci-lint run",
        "cargo install x",
        "go vet ./...",
        "bun run build",
        "gh run view 7",
        "kubectl -n web get pods",
        "rubocop",
    ] {
        assert_checks(ExecutionContext::new(Wide), &[(line, "other")]);
        assert_checks(ExecutionContext::new(Safe), &[(line, "!no-rule")]);
    }
    assert_checks(
        ExecutionContext::new(Wide),
        &[
            (
                "gh pr merge 1; gh repo delete a; npm run db:drop; docker rmi a",
                "!destructive !destructive !destructive !destructive",
            ),
            (
                "gh repo fork; gh run cancel 1; glab mr approve 1; kubectl drain a",
                "!destructive !destructive !destructive !destructive",
            ),
            ("docker pull a; docker run alpine ls; oc cordon a", "!destructive !destructive !destructive"),
            ("stat f; rubocop -A; kubectl get pods -o json", "!file-read !lint !requested-output"),
            ("git push; git commit -m x; git diff; git add", "!no-rule !no-rule !no-rule !no-rule"),
            ("yarn lint; npm run lint:fix; bunx biome check; biome ci", "!lint !lint !lint !lint"),
            ("rg x; find . -name a -delete; cat f; make", "!search !search !file-read !false-summary"),
            ("python3 -m pytest; npx vitest run; mvn --version", "!wrong-program !false-summary !requested-output"),
            ("npm run dev; kubectl get pods -w", "!long-running !long-running"),
            ("npm run storybook; pnpm run worker; npm run test:unit", "!long-running !long-running other"),
            ("grep -n x a.rs; grep -rn x src --include='*.go'; grep -rnI x .", "grep grep grep"),
            ("grep -rn x src; grep x a.rs b.bin; grep -I x", "!no-rule !no-rule !no-rule"),
            ("uv run pytest -x && uv run pytest -s", "pytest !no-rule"),
        ],
    );
}

#[test]
fn inserting_the_binary_preserves_all_other_bytes() {
    assert_eq!(
        rewrite_line("cd '筆記'  &&\\\n CI=1 timeout 5 git \\\n status # ls -la\n2>&1 ls  -la", "/my tools/it's/rtk"),
        "cd '筆記'  &&\\\n CI=1 timeout 5 '/my tools/it'\\''s/rtk' git \\\n status # ls -la\n2>&1 '/my tools/it'\\''s/rtk' ls  -la",
    );
}

#[test]
fn skips_lines_over_the_size_limits() {
    let long = format!("git status {}", "x".repeat(1 << 20));
    let deep = format!("git status {}", "$(".repeat(5000));
    assert!(!may_have_candidate(&long, Wide));
    assert_checks(
        ExecutionContext::new(Wide),
        &[(&long, "!too-large"), (&deep, "!too-large"), (&"ls -la;".repeat(17), "!too-large")],
    );
}

/// Runs random lines in real bash, where `git` and `rtk` are stubs that print their arguments.
#[test]
fn a_rewrite_does_not_change_the_input_of_other_commands() {
    let templates = [
        "@",
        "@ && @",
        "@; @",
        "@ || @",
        "@\n@",
        "@ | tr a-z A-Z",
        "{ @; } | wc -c",
        "x=$( @ ); echo \"${#x}\"",
        "( @ )",
        "for i in 1; do @; done",
        "@ >/dev/null",
        "echo 'é; git status' && @",
        "true # git status\n@",
        "true &&\\\n @",
        "{ cat <<E\ngit status\nE\n@; }",
        "f() { @; }; f | wc -c",
        "if @; then @; fi | wc -c",
    ];
    let stubs = "git() { echo \"git $*\"; }; rtk() { echo -n '<rtk>'; \"$@\"; }\n";
    let mut random = fastrand::Rng::with_seed(3);
    let mut original_script = stubs.to_owned();
    let mut rewritten_script = stubs.to_owned();
    let mut rewrite_count = 0;
    for _ in 0..150 {
        let mut line = "@".to_owned();
        for _ in 0..random.usize(1..5) {
            line = line.replacen('@', templates[random.usize(..templates.len())], 1);
        }
        let line = line.replace('@', ["git status", "CI=1 git  log -3", "git status 2>&1"][random.usize(..3)]);
        let rewritten = rewrite_line(&line, "rtk");
        assert_eq!(rewritten.replace("rtk ", ""), line);
        assert!(rewritten == line || may_have_candidate(&line, Safe), "{line}");
        rewrite_count += usize::from(rewritten != line);
        original_script += &format!("{line}\n");
        rewritten_script += &format!("{rewritten}\n");
    }
    let run_bash = |script: &str| {
        let output = std::process::Command::new("bash").args(["-c", script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(rewrite_count > 30);
    assert_eq!(run_bash(&rewritten_script).replace("<rtk>", ""), run_bash(&original_script));
}

#[test]
fn skips_commands_whose_summary_would_be_ambiguous() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[
            ("pytest; echo done", "!exit-status-ignored !no-rule"),
            ("cargo test && echo ok || true", "!exit-status-ignored !no-rule !no-rule"),
            ("git status; pytest && echo ok", "git-status pytest !no-rule"),
            ("wc -l 'docs v1.md' b.md; wc a total; wc a b", "!no-rule !no-rule wc"),
        ],
    );
    assert_checks(ExecutionContext::new(Wide), &[("diff d1 d2", "!patch")]);
}

#[test]
fn wide_scope_skips_output_that_rtk_truncates() {
    for line in [
        "jq . f",
        "du -sh *",
        "ps aux",
        "df -h",
        "terraform plan",
        "helm list",
        "gcc -c a.c",
        "aws s3 ls",
        "psql -c 'SELECT 1'",
        "docker logs web",
        "kubectl -n web logs worker",
        "uv run --with a b",
        "pnpm nx build",
    ] {
        assert_checks(ExecutionContext::new(Wide), &[(line, "!truncated")]);
    }
}

#[test]
fn skips_a_filtered_listing_whose_directory_cannot_be_checked_in_advance() {
    assert_checks(
        ExecutionContext::new(Safe),
        &[
            ("cd src && pwd && ls -lh", "!no-rule !no-rule ls-long-visible"),
            ("mkdir -p out/dist && ls -l out", "!no-rule !filtered-entries"),
            ("echo a > env; ls -l", "!output-redirected !filtered-entries"),
            ("cd -; ls -l", "!no-rule !filtered-entries"),
            ("npm run build && ls -lA out", "!no-rule ls-long"),
        ],
    );
}

#[test]
fn preview_does_not_report_an_unknown_program_as_rewritten() {
    let preview = preview_line("frobnicate; git status; cat f", Wide);
    let actions: Vec<_> = preview.commands.iter().map(|command| command.action).collect();
    assert_eq!(actions, [Action::Undetermined, Action::Rewritten, Action::Unmodified]);
    assert_eq!(preview.rewritten.as_deref(), Some("frobnicate; rtk git status; cat f"));
}

#[test]
fn configuration_keys_are_detected_in_toml_and_ini_syntax() {
    for (rule_name, text, expected) in [
        ("pytest", "[pytest]\r\naddopts=-q\r\n", true),
        ("pytest", "[tool.pytest]\nini_options.\"addopts\" = [\n", true),
        ("ruff-check", "fix = true # always", true),
        ("ruff-check", "fix = false\nfixable = [\"ALL\"]\n# fix = true", false),
    ] {
        let rule = RULES.iter().find(|rule| rule.name == rule_name).unwrap();
        assert_eq!(rule.config_check.as_ref().unwrap().has_disallowed_key(text), expected, "{text}");
    }
}
