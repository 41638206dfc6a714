//! A rewrite inserts rtk before top-level commands with inherited stdout, and changes nothing else.
#![no_main]

use rtk::policy::{ExecutionContext, check_line, insert_binary, iter_candidates};
use settings::RtkScope;
use shell::{Command, Nesting, Output};

const BINARY_PATH: &str = "/fuzzed/rtk";

fn contains_binary(command: &&Command) -> bool {
    command.words.iter().any(|word| word.text == BINARY_PATH)
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    if line.contains(BINARY_PATH) {
        return;
    }
    for scope in [RtkScope::Safe, RtkScope::Wide] {
        let execution = ExecutionContext::new(scope);
        let checks = check_line(line, &execution);
        let Some(rewritten_line) = insert_binary(line, BINARY_PATH, &checks) else { continue };
        assert_eq!(rewritten_line.replace(&format!("{BINARY_PATH} "), ""), line);

        let original = shell::parse(line).expect("a line with a candidate parses");
        let rewritten = shell::parse(&rewritten_line).expect("the rewritten line parses");
        assert_eq!(rewritten.commands.len(), original.commands.len());
        let rtk_commands: Vec<_> = rewritten.commands.iter().filter(contains_binary).collect();
        assert_eq!(rtk_commands.len(), iter_candidates(&checks).count(), "{rewritten_line:?}");
        for command in rtk_commands {
            assert_eq!(command.stdout, Output::Inherited);
            assert_eq!(command.nesting, Nesting::default());
        }
        assert_eq!(
            iter_candidates(&check_line(&rewritten_line, &execution)).count(),
            0,
            "the rewrite is not idempotent"
        );
    }
});
