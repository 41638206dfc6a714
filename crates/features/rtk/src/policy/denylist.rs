//! The commands that the wide scope does not rewrite, among those that match no allowlist rule.

use shell::Word;

use super::allowlist::RULES;
use super::skip_reason::SkipReason;

/// Programs that are rewritten only under an allowlist rule, for any subcommand.
const ALLOWLIST_ONLY_PROGRAMS: &[&str] = &["git", "ruff"];
/// Shell builtins, which rtk cannot execute.
const BUILTINS: &[&str] = &[
    ":", ".", "[", "alias", "builtin", "cd", "declare", "echo", "eval", "exec", "exit", "export", "false", "local",
    "popd", "printf", "pushd", "pwd", "read", "return", "set", "shift", "shopt", "source", "test", "trap", "true",
    "type", "ulimit", "umask", "unset", "wait",
];
/// Programs with too little output to justify spawning `rtk rewrite`.
const LOW_OUTPUT_PROGRAMS: &[&str] = &["date", "ln", "mkdir", "sleep", "touch", "which"];

/// Service clients. Their mutating subcommands are too many to list, so they require one of `READ_ONLY_VERBS`.
const SERVICE_CLIENTS: &[&str] = &["gh", "glab", "az", "kubectl", "oc", "docker", "podman", "pulumi"];
const READ_ONLY_VERBS: &[&str] = &[
    "list", "ls", "view", "get", "describe", "show", "status", "checks", "search", "ps", "images", "inspect",
    "history", "top", "validate", "build", "explain",
];
/// After this many operands, a word such as `list` is more likely to be a name than a subcommand.
const MAX_SUBCOMMAND_DEPTH: usize = 3;
const CONTAINER_CLIENTS: &[&str] = &["docker", "podman", "kubectl", "oc"];

/// Package managers. A package script may never exit, so its name must contain one of `TERMINATING_SCRIPTS`.
const SCRIPT_RUNNERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];
const TERMINATING_SCRIPTS: &[&str] = &["build", "compile", "bundle", "test", "tests", "check", "typecheck", "types"];

/// Commands that are skipped for the same reason.
struct Category {
    reason: SkipReason,
    programs: &'static [&'static str],
    /// Operands, or components of one: `delete` matches `gh repo delete` and `npm run db:delete`.
    keywords: &'static [&'static str],
    flag_prefixes: &'static [&'static str],
}

static CATEGORIES: &[Category] = &[
    Category {
        reason: SkipReason::Destructive,
        programs: &[
            "rm",
            "rmdir",
            "mv",
            "cp",
            "dd",
            "shred",
            "truncate",
            "chmod",
            "chown",
            "kill",
            "pkill",
            "killall",
            "sudo",
            "doas",
            "su",
            "ssh",
            "scp",
            "sftp",
            "rsync",
            "gt",
            "sops",
            "iptables",
            "systemctl",
        ],
        keywords: &[
            "rm",
            "rmi",
            "rb",
            "mv",
            "cp",
            "sync",
            "del",
            "delete",
            "remove",
            "uninstall",
            "prune",
            "purge",
            "clean",
            "destroy",
            "drop",
            "truncate",
            "terminate",
            "kill",
            "stop",
            "down",
            "reset",
            "push",
            "publish",
            "unpublish",
            "deploy",
            "release",
            "upload",
            "apply",
            "merge",
            "commit",
            "create",
            "close",
            "reopen",
            "edit",
            "comment",
            "review",
            "put",
            "post",
            "patch",
            "update",
            "upgrade",
            "insert",
            "alter",
            "migrate",
            "rollback",
            "rollout",
            "scale",
            "restart",
            "exec",
            "api",
        ],
        flag_prefixes: &["--delete", "--force"],
    },
    Category {
        reason: SkipReason::Lint,
        programs: &["eslint", "biome", "prettier", "black"],
        keywords: &["lint", "eslint", "biome", "prettier", "format", "fmt"],
        flag_prefixes: &["--fix", "--write", "--autocorrect", "--auto-correct"],
    },
    Category {
        reason: SkipReason::Search,
        programs: &["find", "tree", "rg", "egrep", "fgrep"],
        keywords: &[],
        flag_prefixes: &[],
    },
    Category {
        reason: SkipReason::Patch,
        // `rtk diff` also fails on directories and treats Latin-1 as binary.
        programs: &["diff"],
        keywords: &["diff"],
        flag_prefixes: &[],
    },
    Category {
        reason: SkipReason::FileRead,
        programs: &["cat", "head", "tail", "sed", "awk", "stat"],
        keywords: &[],
        flag_prefixes: &[],
    },
    Category {
        reason: SkipReason::FalseSummary,
        programs: &["vitest", "jest", "make", "gmake", "just", "task", "mise"],
        keywords: &["vitest", "jest"],
        flag_prefixes: &[],
    },
    Category {
        reason: SkipReason::WrongProgram,
        programs: &["python", "python3", "node", "bash", "sh", "zsh"],
        // Under `npx` or `pnpm`, these programs would bypass the flag checks of their allowlist rules.
        keywords: &["pytest", "mypy", "ruff", "tsc"],
        flag_prefixes: &[],
    },
    Category {
        reason: SkipReason::Truncated,
        // `rtk-differential.test.ts` checks this list against the filters built into the rtk binary.
        programs: &[
            "ansible-playbook",
            "aws",
            "basedpyright",
            "brew",
            "bundle",
            "composer",
            "df",
            "dotnet",
            "du",
            "fail2ban-client",
            "g++",
            "gcc",
            "gcloud",
            "hadolint",
            "helm",
            "java",
            "jira",
            "jj",
            "jq",
            "liquibase",
            "markdownlint",
            "mix",
            "nx",
            "oxlint",
            "pio",
            "poetry",
            "pre-commit",
            "ps",
            "psql",
            "quarto",
            "shellcheck",
            "shopify",
            "skopeo",
            "swift",
            "terraform",
            "tofu",
            "trunk",
            "turbo",
            "ty",
            "uv",
            "xcodebuild",
            "yadm",
            "yamllint",
        ],
        // rtk replaces container logs with counts of errors and warnings.
        keywords: &["logs", "nx", "bootRun"],
        flag_prefixes: &[],
    },
    Category {
        reason: SkipReason::RequestedOutput,
        programs: &[],
        keywords: &["help", "version"],
        flag_prefixes: &[
            "--help",
            "--version",
            "-V",
            "-v",
            "--verbose",
            "--debug",
            "--list",
            "--show",
            "--print",
            "--dry-run",
            "--nocapture",
            "--no-capture",
            "--coverage",
            "--reporter",
            "--json",
            "--format",
            "--output",
            "-o",
            "-O",
        ],
    },
    Category {
        reason: SkipReason::LongRunning,
        programs: &["ping"],
        keywords: &["dev", "serve", "server", "start", "watch", "preview", "up"],
        flag_prefixes: &["--watch", "--follow", "-f", "-w"],
    },
];

/// Returns the reason to skip a command that matches no allowlist rule, or `None` to let rtk decide.
pub(crate) fn find_skip_reason(program: &str, arguments: &[Word]) -> Option<SkipReason> {
    let is_excluded =
        [ALLOWLIST_ONLY_PROGRAMS, BUILTINS, LOW_OUTPUT_PROGRAMS].iter().any(|list| list.contains(&program));
    if is_excluded || program.contains(['/', '\\']) || has_allowlist_rule(program, arguments) {
        return Some(SkipReason::NoRule);
    }
    if let Some(category) = CATEGORIES.iter().find(|category| category.programs.contains(&program)) {
        return Some(category.reason);
    }
    if program == "rubocop" && has_flag_prefix(arguments, &["-a", "-A", "-x"]) {
        return Some(SkipReason::Lint);
    }
    for category in CATEGORIES {
        if has_keyword(arguments, category.keywords) || has_flag_prefix(arguments, category.flag_prefixes) {
            return Some(category.reason);
        }
    }
    if SERVICE_CLIENTS.contains(&program) && !is_read_only_request(program, arguments) {
        return Some(SkipReason::Destructive);
    }
    let runs_script = SCRIPT_RUNNERS.contains(&program) && has_argument(arguments, "run");
    (runs_script && !has_keyword(arguments, TERMINATING_SCRIPTS)).then_some(SkipReason::LongRunning)
}

/// Returns whether a rule exists for this program and subcommand, which means that the rule rejected the arguments.
fn has_allowlist_rule(program: &str, arguments: &[Word]) -> bool {
    RULES
        .iter()
        .filter_map(|rule| rule.command.split_first())
        .any(|(name, subcommand)| *name == program && subcommand.iter().all(|word| has_argument(arguments, word)))
}

fn is_read_only_request(program: &str, arguments: &[Word]) -> bool {
    let starts_container = CONTAINER_CLIENTS.contains(&program) && has_argument(arguments, "run");
    let mut subcommand = iter_operands(arguments).take(MAX_SUBCOMMAND_DEPTH);
    !starts_container && subcommand.any(|word| contains_keyword(word, READ_ONLY_VERBS))
}

fn iter_operands(arguments: &[Word]) -> impl Iterator<Item = &str> {
    arguments.iter().map(|argument| argument.text.as_str()).filter(|text| !text.starts_with('-'))
}

fn has_argument(arguments: &[Word], expected: &str) -> bool {
    arguments.iter().any(|argument| argument.text == expected)
}

fn has_flag_prefix(arguments: &[Word], prefixes: &[&str]) -> bool {
    arguments.iter().any(|argument| prefixes.iter().any(|prefix| argument.text.starts_with(prefix)))
}

fn has_keyword(arguments: &[Word], keywords: &[&str]) -> bool {
    iter_operands(arguments).any(|operand| contains_keyword(operand, keywords))
}

fn contains_keyword(operand: &str, keywords: &[&str]) -> bool {
    let mut components = operand.split([' ', '\n', ':', '-', '_', '@', ';']);
    components.any(|component| keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(component)))
}
