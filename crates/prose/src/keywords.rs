//! Keyword sets that both scanners use.

use phf::{Set, phf_set};

pub(crate) static SQL_KEYWORDS: Set<&str> = phf_set! {
    "SELECT", "FROM", "WHERE", "JOIN", "ON", "AND", "OR", "INSERT", "INTO", "VALUES", "UPDATE", "SET", "DELETE",
    "CREATE", "ALTER", "DROP", "TABLE", "INDEX", "ORDER", "GROUP", "BY", "HAVING", "AS", "LIMIT", "LIKE", "COLUMN",
    "DISTINCT",
};

pub(crate) static SHELL_COMMANDS: Set<&str> = phf_set! {
    "git", "gh", "npm", "npx", "pnpm", "yarn", "node", "python", "python3", "pytest", "pip", "cargo", "go", "make",
    "docker", "kubectl", "curl", "wget", "ssh", "scp", "tar", "zip", "unzip", "sudo", "bash", "sh", "cd", "ls", "cat",
    "cp", "mv", "rm", "mkdir", "rmdir", "touch", "chmod", "echo", "printf", "grep", "rg", "find", "sed", "awk", "head",
    "tail", "du", "chown", "ln", "wc", "systemctl", "bun", "uv", "helm",
};
