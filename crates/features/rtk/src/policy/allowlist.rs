//! The commands that may be rewritten.
//!
//! Every safe rule, and each of its flags, has a case in `tests/fixtures/data/rtk/differential-cases.json`, which
//! `rtk-differential.test.ts` runs with and without each supported rtk version.

use semver::Version;
use settings::RtkScope;

use super::arguments::Flag::{Numeric, Switch, Valued};
use super::config_check::ConfigCheck;
use super::rule::Rule;
use super::validators::{
    has_distinct_file_names, has_no_operands, has_one_count, has_unambiguous_wc_operands, is_single_long_listing,
    searches_only_utf8,
};
use crate::version::MIN_VERSION;

static VERSION_1_1: Version = Version::new(1, 1, 0);

const SAFE: Rule = Rule {
    name: "",
    scope: RtkScope::Safe,
    min_version: &MIN_VERSION,
    command: &[],
    global_flags: &[],
    flags: &[],
    allows_combined_flags: false,
    trailing_flags: None,
    validate: |_| true,
    buffers_output: false,
    drops_final_newline: false,
    omissions: None,
    disallowed_variables: &[],
    config_check: None,
    filtered_entries: &[],
};
const SAFE_GIT: Rule = Rule { global_flags: &[Valued("-C"), Switch("--no-pager")], ..SAFE };
const WIDE: Rule = Rule { scope: RtkScope::Wide, ..SAFE };
const WIDE_GIT: Rule = Rule { global_flags: SAFE_GIT.global_flags, ..WIDE };

/// Expands to the package, target and feature flags of every cargo rule, followed by `$extra`.
macro_rules! cargo_flags {
    ($extra:expr) => {
        &[
            Valued("-p"),
            Valued("--package"),
            Switch("--workspace"),
            Valued("--exclude"),
            Valued("--manifest-path"),
            Switch("--lib"),
            Switch("--bins"),
            Valued("--bin"),
            Switch("--tests"),
            Valued("--test"),
            Switch("--release"),
            Valued("--features"),
            Switch("--all-features"),
            Switch("--no-default-features"),
            Switch("--locked"),
            Switch("--offline"),
            $extra,
        ]
    };
}
const CARGO: Rule = Rule {
    flags: cargo_flags!(Switch("--all-targets")),
    validate: has_no_operands,
    buffers_output: true,
    disallowed_variables: &["CARGO_TERM_COLOR", "CARGO_TERM_VERBOSE", "CARGO_TERM_QUIET"],
    config_check: Some(ConfigCheck {
        project_files: &[".cargo/config.toml", ".cargo/config"],
        user_files: &[".cargo/config.toml", ".cargo/config"],
        keys: &["color", "verbose", "quiet", "RUST_TEST_NOCAPTURE"],
    }),
    ..SAFE
};
const LS: Rule = Rule {
    command: &["ls"],
    flags: &[Switch("-l"), Switch("-a"), Switch("-A"), Switch("-h")],
    allows_combined_flags: true,
    validate: is_single_long_listing,
    omissions: Some("owners, dates and exact sizes"),
    disallowed_variables: &["TIME_STYLE", "QUOTING_STYLE", "BLOCK_SIZE", "LS_BLOCK_SIZE", "CLICOLOR_FORCE"],
    ..SAFE
};
const RUFF: Rule = Rule {
    command: &["ruff", "check"],
    flags: &[Valued("--select"), Valued("--ignore"), Switch("--no-cache")],
    buffers_output: true,
    omissions: Some("the code and suggested fix of each finding"),
    disallowed_variables: &["RUFF_OUTPUT_FORMAT", "RUFF_OUTPUT_FILE"],
    config_check: Some(ConfigCheck {
        project_files: &["ruff.toml", ".ruff.toml", "pyproject.toml"],
        user_files: &[".config/ruff/ruff.toml", ".config/ruff/.ruff.toml", ".config/ruff/pyproject.toml"],
        keys: &["fix", "fix-only", "extend"],
    }),
    ..SAFE
};
const GO_ENV: Option<ConfigCheck> =
    Some(ConfigCheck { project_files: &[], user_files: &[".config/go/env"], keys: &["GOFLAGS"] });

/// The wide scope's rule for programs on neither list. Buffering is assumed, because their filters are untested.
pub(crate) static DEFAULT_RULE: Rule =
    Rule { name: "other", buffers_output: true, omissions: Some("lines that it classifies as noise"), ..WIDE };

/// The allowlist, with all safe rules first. The first matching rule applies.
pub static RULES: &[Rule] = &[
    Rule { name: "git-status", command: &["git", "status"], validate: has_no_operands, ..SAFE_GIT },
    // With any argument, rtk removes only git's hints.
    Rule {
        name: "git-status-filtered",
        command: &["git", "status"],
        flags: &[
            Switch("--ignored"),
            Switch("-uall"),
            Switch("-uno"),
            Switch("--untracked-files=all"),
            Switch("--untracked-files=no"),
        ],
        trailing_flags: Some(&[]),
        validate: |arguments| {
            !arguments.operands.is_empty()
                || arguments.flags.iter().any(|(flag, _)| !SAFE_GIT.global_flags.contains(flag))
        },
        drops_final_newline: true,
        ..SAFE_GIT
    },
    Rule {
        name: "git-log",
        command: &["git", "log"],
        flags: &[
            Numeric("-"),
            Numeric("-n"),
            Valued("-n"),
            Valued("--max-count"),
            Valued("--author"),
            Valued("--since"),
            Switch("--no-merges"),
            Switch("--first-parent"),
            Switch("--reverse"),
        ],
        trailing_flags: Some(&[]),
        validate: has_one_count,
        omissions: Some("exact dates, e-mail addresses, parents, trailers and notes"),
        ..SAFE_GIT
    },
    Rule {
        name: "ls-long",
        validate: |arguments| is_single_long_listing(arguments) && arguments.has_any_switch(&["-a", "-A"]),
        ..LS
    },
    // Without `-a` or `-A`, rtk removes these names, and prints `(empty)` if no other entry remains.
    Rule {
        name: "ls-long-visible",
        flags: &[Switch("-l"), Switch("-h")],
        filtered_entries: &[
            "__pycache__",
            "build",
            "coverage",
            "dist",
            "env",
            "node_modules",
            "target",
            "Thumbs.db",
            "venv",
        ],
        ..LS
    },
    Rule {
        name: "wc",
        command: &["wc"],
        flags: &[Switch("-l"), Switch("-w"), Switch("-c")],
        validate: has_unambiguous_wc_operands,
        ..SAFE
    },
    Rule { name: "cargo-build", command: &["cargo", "build"], ..CARGO },
    Rule { name: "cargo-check", command: &["cargo", "check"], ..CARGO },
    Rule {
        name: "cargo-clippy",
        command: &["cargo", "clippy"],
        trailing_flags: Some(&[Valued("-D"), Valued("-W"), Valued("-A")]),
        omissions: Some("the code and suggested fix of each warning"),
        ..CARGO
    },
    Rule {
        name: "cargo-test",
        command: &["cargo", "test"],
        flags: cargo_flags!(Switch("--no-fail-fast")),
        trailing_flags: Some(&[Switch("--exact"), Valued("--skip"), Valued("--test-threads")]),
        validate: |_| true,
        omissions: Some("compiler warnings and the names of tests that did not fail"),
        disallowed_variables: &["CARGO_TERM_COLOR", "CARGO_TERM_VERBOSE", "CARGO_TERM_QUIET", "RUST_TEST_NOCAPTURE"],
        ..CARGO
    },
    // rtk adds `-q`. With a second `-q` from `addopts`, it reports a passing run as "No tests collected".
    Rule {
        name: "pytest",
        min_version: &VERSION_1_1,
        command: &["pytest"],
        flags: &[
            Switch("-q"),
            Switch("-x"),
            Valued("-k"),
            Valued("-m"),
            Valued("--maxfail"),
            Valued("--deselect"),
            Valued("--ignore"),
            Switch("--tb=short"),
            Switch("--no-header"),
        ],
        buffers_output: true,
        omissions: Some("warnings, captured output, plugins' reports and why a run stopped early"),
        disallowed_variables: &["PYTEST_ADDOPTS", "PY_COLORS", "FORCE_COLOR"],
        config_check: Some(ConfigCheck {
            project_files: &[
                "pytest.toml",
                ".pytest.toml",
                "pytest.ini",
                ".pytest.ini",
                "pyproject.toml",
                "tox.ini",
                "setup.cfg",
            ],
            user_files: &[],
            keys: &["addopts", "log_cli", "verbosity_test_cases"],
        }),
        ..SAFE
    },
    Rule {
        name: "bun-test",
        min_version: &VERSION_1_1,
        command: &["bun", "test"],
        flags: &[Valued("-t"), Valued("--timeout")],
        buffers_output: true,
        omissions: Some("console output and the names of tests that did not fail"),
        disallowed_variables: &["FORCE_COLOR"],
        ..SAFE
    },
    // For a single package, go's own output is shorter than rtk's.
    Rule {
        name: "go-test",
        command: &["go", "test"],
        flags: &[Valued("-run"), Valued("-count"), Switch("-short"), Valued("-tags"), Switch("-failfast")],
        validate: |arguments| arguments.operands.iter().any(|packages| packages.text.ends_with("...")),
        buffers_output: true,
        omissions: Some("the names of packages that did not fail"),
        disallowed_variables: &["GOFLAGS"],
        config_check: GO_ENV,
        ..SAFE
    },
    Rule { name: "ruff-check", validate: has_distinct_file_names, ..RUFF },
    Rule {
        name: "mypy",
        command: &["mypy"],
        flags: &[Switch("--strict"), Switch("--ignore-missing-imports")],
        buffers_output: true,
        disallowed_variables: &["MYPY_FORCE_COLOR", "FORCE_COLOR"],
        config_check: Some(ConfigCheck {
            project_files: &["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"],
            user_files: &[".mypy.ini", ".config/mypy/config"],
            keys: &["pretty", "show_error_context", "show_error_end"],
        }),
        ..SAFE
    },
    Rule {
        name: "git-status-short",
        command: &["git", "status"],
        flags: &[
            Switch("-s"),
            Switch("--short"),
            Switch("-sb"),
            Switch("-b"),
            Switch("--branch"),
            Switch("--porcelain"),
            Switch("--ignored"),
            Switch("-u"),
            Switch("-uall"),
            Switch("-uno"),
            Valued("--untracked-files"),
        ],
        trailing_flags: Some(&[]),
        drops_final_newline: true,
        ..WIDE_GIT
    },
    Rule {
        name: "git-log-short",
        command: &["git", "log"],
        flags: &[
            Numeric("-"),
            Numeric("-n"),
            Valued("-n"),
            Valued("--max-count"),
            Switch("--oneline"),
            Switch("--stat"),
            Switch("--all"),
            Switch("--decorate"),
            Valued("--author"),
            Valued("--since"),
            Switch("--no-merges"),
        ],
        trailing_flags: Some(&[]),
        validate: |arguments| has_one_count(arguments) && arguments.has_any_switch(&["--oneline", "--stat"]),
        ..WIDE_GIT
    },
    // rtk removes carriage returns and mode changes from a patch, so only summaries are allowed.
    Rule {
        name: "git-diff-summary",
        command: &["git", "diff"],
        flags: &[
            Switch("--stat"),
            Switch("--numstat"),
            Switch("--shortstat"),
            Switch("--name-only"),
            Switch("--name-status"),
            Switch("--cached"),
            Switch("--staged"),
        ],
        trailing_flags: Some(&[]),
        validate: |arguments| {
            arguments.has_any_switch(&["--stat", "--numstat", "--shortstat", "--name-only", "--name-status"])
        },
        ..WIDE_GIT
    },
    // Without a path, rtk stages all files.
    Rule {
        name: "git-add",
        command: &["git", "add"],
        flags: &[Switch("-A"), Switch("--all"), Switch("-u")],
        validate: |arguments| arguments.has_any_switch(&["-A", "--all", "-u"]) || !arguments.operands.is_empty(),
        ..WIDE_GIT
    },
    Rule {
        name: "git-fetch",
        command: &["git", "fetch"],
        flags: &[Switch("--all"), Switch("--tags")],
        buffers_output: true,
        ..WIDE_GIT
    },
    Rule { name: "git-branch", command: &["git", "branch"], validate: has_no_operands, ..WIDE_GIT },
    Rule { name: "git-stash-list", command: &["git", "stash", "list"], ..WIDE_GIT },
    Rule { name: "git-worktree-list", command: &["git", "worktree", "list"], ..WIDE_GIT },
    Rule {
        name: "grep",
        command: &["grep"],
        flags: &[
            Switch("-r"),
            Switch("-R"),
            Switch("-n"),
            Switch("-i"),
            Switch("-E"),
            Switch("-F"),
            Switch("-w"),
            Switch("-I"),
            Switch("-a"),
            Switch("-H"),
            Valued("-A"),
            Valued("-B"),
            Valued("-C"),
            Numeric("-A"),
            Numeric("-B"),
            Numeric("-C"),
            Valued("--include"),
            Valued("--exclude"),
            Valued("--exclude-dir"),
        ],
        allows_combined_flags: true,
        validate: searches_only_utf8,
        ..WIDE
    },
    Rule {
        name: "go-test-other",
        command: &["go", "test"],
        flags: &[
            Valued("-run"),
            Valued("-count"),
            Switch("-short"),
            Valued("-tags"),
            Switch("-failfast"),
            Switch("-race"),
            Valued("-p"),
            Valued("-parallel"),
            Valued("-timeout"),
        ],
        buffers_output: true,
        disallowed_variables: &["GOFLAGS"],
        config_check: GO_ENV,
        ..WIDE
    },
    Rule {
        name: "ruff-check-directory",
        scope: RtkScope::Wide,
        omissions: Some("each file's directory, and the code and suggested fix of each finding"),
        ..RUFF
    },
    // rtk suppresses the output of `--showConfig` and `--listFiles`, and 0.52 also that of `--version`.
    Rule {
        name: "tsc",
        command: &["tsc"],
        flags: &[
            Switch("--noEmit"),
            Valued("-p"),
            Valued("--project"),
            Switch("-b"),
            Switch("--build"),
            Switch("--strict"),
        ],
        buffers_output: true,
        ..WIDE
    },
    // With `-f`, rtk drops the HTTP status. Flags that send data are excluded because they modify the server.
    Rule {
        name: "curl",
        command: &["curl"],
        flags: &[
            Switch("-s"),
            Switch("-S"),
            Switch("-L"),
            Switch("-i"),
            Switch("--silent"),
            Switch("--show-error"),
            Switch("--location"),
            Valued("-H"),
            Valued("--header"),
        ],
        allows_combined_flags: true,
        buffers_output: true,
        ..WIDE
    },
];
