use super::edit::{Removal, append_facts, remove_facts};
use super::parser::parse_facts;
use crate::fact::Fact;

fn join_texts(facts: &[Fact]) -> String {
    facts.iter().map(|fact| fact.text.as_str()).collect::<Vec<_>>().join("/")
}

#[test]
fn parses_items_and_paragraphs_with_any_line_ending() {
    const FILE: &str = "\u{feff}# Memory\n\n<!-- a\n- comment -->\n\n- Use pnpm (v9) (2027-01-02, session a)\n\
        Typed below it\n\n## Staging\n\n* Port 6543,\n  not 5432\n1. Run:\n```\nmake up\n\n# seed\n```\n---\n";
    let expected = [
        "Use pnpm (v9) (2027-01-02, session a)",
        "Typed below it (written by hand)",
        "Staging: Port 6543, not 5432 (written by hand)",
        "Staging: Run: ``` make up # seed ``` (written by hand)",
    ];
    for line_ending in ["\n", "\r\n", "\r", " \t\n"] {
        let facts = parse_facts(&FILE.replace('\n', line_ending)).unwrap();
        assert_eq!(facts.iter().map(Fact::format_with_provenance).collect::<Vec<_>>(), expected, "{line_ending:?}");
    }
}

#[test]
fn labels_a_fact_with_its_headings_and_parent_items() {
    for (file, expected) in [
        (
            "# Memory\n# Staging\n## DB\n- 6543\n## Web\n- 80\n# Live\n- 443",
            "Staging: DB: 6543/Staging: Web: 80/Live: 443",
        ),
        ("- Staging\n\t- DB:\n\t\t- 6543\n\t- 80\n- Live", "Staging/Staging: DB:/Staging: DB: 6543/Staging: 80/Live"),
        ("Never:\n\n1. rebase\n2. squash\n\nUse pnpm\n- v9", "Never:/Never: rebase/Never: squash/Use pnpm/v9"),
        ("| Env | Port |\n|:--|--|\n| qa | 1 |\n| live | 2 |", "Env | Port: | qa | 1 |/Env | Port: | live | 2 |"),
        ("---\ntags:\n  - notes\n---\n- Use pnpm", "Use pnpm"),
        ("---\nUse pnpm\n\n---\n#123 is a duplicate", "Use pnpm/#123 is a duplicate"),
        ("- Use pnpm (2027-01-02, a)\n  - not in docs\n  - v9\n- b", "Use pnpm (2027-01-02, a) not in docs v9/b"),
        ("- Tools\n  - Use pnpm (2027-01-02, a)\n  - v9", "Tools/Use pnpm/Tools: v9"),
    ] {
        assert_eq!(join_texts(&parse_facts(file).unwrap()), expected);
    }
}

#[test]
fn reformatting_does_not_change_a_fact_id() {
    let parse_id = |file: &str| parse_facts(file).unwrap().remove(0).id;
    assert_eq!(parse_id("* Set max\\_size\n  to 5. (2027-01-02,\n  session a)"), parse_id("Set max_size to 5"));
    assert_ne!(parse_id("- size > 5"), parse_id("- size < 5"));
}

#[test]
fn the_id_of_an_unclosed_code_block_matches_the_released_version() {
    assert_eq!(parse_facts("~~~)(\n\n").unwrap()[0].id, "9b7f4df0fe5e49e3");
}

#[test]
fn rejects_a_later_format_version() {
    for prefix in ["", "\u{feff}", "---\ntitle: a\n---\n"] {
        assert!(parse_facts(&format!("{prefix}<!-- pi-optimizer memory, format 2 -->\n- a")).is_err());
    }
}

#[test]
fn appending_and_removing_a_fact_restores_any_file() {
    let tokens = ["- ", "a", "中", " ", "\n", "\r\n", "```", "<!--", "-->", "## ", "(2027-01-02, b)", "1. ", "(", ")"];
    let mut random = fastrand::Rng::with_seed(3);
    let mut generate_text = |max_token_count: usize| -> String {
        (0..random.usize(..max_token_count)).map(|_| tokens[random.usize(..tokens.len())]).collect()
    };
    for _ in 0..5000 {
        let original = generate_text(20) + "\n";
        let text = text::single_line(&format!("{}new{}", generate_text(4), generate_text(4)));
        let fact = Fact::new(&text, Some("2027-03-04"), "session c");
        let mut file = original.clone();
        append_facts(&mut file, std::slice::from_ref(&fact));
        assert_eq!(parse_facts(&file).unwrap().last(), Some(&fact), "{original:?}");
        assert_eq!(remove_facts(&file, |candidate| candidate.id == fact.id).unwrap(), Removal::Edited(original));
    }
}

#[test]
fn removing_a_fact_changes_no_other_fact() {
    for (file, expected) in [
        ("- Staging\n  - safe to wipe\n- TARGET\n  - host db1\n- Other\n", Err("TARGET: host db1")),
        ("- Envs\n  - TARGET\n    - host db1\n  - QA\n", Err("Envs: TARGET: host db1")),
        ("Never TARGET:\n- rebase\n- squash\n", Err("Never TARGET: rebase/Never TARGET: squash")),
        ("- Staging\n  - TARGET\n  - port 1\n", Ok("- Staging\n  - port 1\n")),
        ("- Mine\r\n- TARGET (2027-01-02, a)\r\nTyped\r\n", Ok("- Mine\r\n\r\nTyped\r\n")),
        ("Never:\n- rebase\n\nTARGET\n- squash\n", Ok("Never:\n- rebase\n\n***\n- squash\n")),
    ] {
        let actual = match remove_facts(file, |fact| fact.get_statement().contains("TARGET")).unwrap() {
            Removal::Edited(text) => Ok(text),
            Removal::Blocked(dependents) => Err(join_texts(&dependents)),
            Removal::Unchanged => panic!("no fact matched in {file:?}"),
        };
        assert_eq!(actual, expected.map(String::from).map_err(String::from));
    }
}
