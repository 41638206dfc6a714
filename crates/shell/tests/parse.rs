//! Tests of `parse` and `quote`.

use shell::{Expansion, Input, Nesting, Operator, Output, ParseError, parse, quote};
use std::assert_matches;

/// Asserts that the commands of `line`, formatted as `words > stdout`, equal `expected`.
fn assert_commands(line: &str, expected: &str) {
    let script = parse(line).unwrap_or_else(|error| panic!("{line}: {error}"));
    let commands: Vec<_> = script
        .commands
        .iter()
        .map(|command| {
            let words: Vec<_> = command.words.iter().map(|word| word.text.as_str()).collect();
            let output = match &command.stdout {
                Output::File { path, append } => format!("{}{}", if *append { "+" } else { "" }, path.text),
                other => format!("{other:?}"),
            };
            format!("{} > {output}", words.join(","))
        })
        .collect();
    assert_eq!(commands.join("; "), expected, "{line}");
}

#[test]
fn resolves_stdout() {
    assert_commands("cd x && cat f | head", "cd,x > Inherited; cat,f > Pipe; head > Inherited");
    assert_commands("a >f; b >>g 2>&1; c &>/dev/null; d >&2", "a > f; b > +g; c > Discarded; d > Inherited");
    assert_commands("a 2>e >&2; b >&3; c >&f; d >/dev/stderr", "a > e; b > Other; c > f; d > Inherited");
    assert_commands("{ a; b >f; } | c", "a > Pipe; b > f; c > Inherited");
    assert_commands("for x in $(a); do b; done >f", "a > Substitution; b > f");
    assert_commands("a \"$(b | c) `d`\"", "b > Pipe; c > Substitution; d > Substitution; a,$(b | c) `d` > Inherited");
    assert_commands(
        "diff <(a) f; b > >(c)",
        "a > Substitution; diff,<(…),f > Inherited; c > Substitution; b > Substitution",
    );
    assert_commands("a; exec >log; b", "a > Inherited; exec > log; b > log");
    assert_commands("f() { a; }; f", "a > Other; f > Inherited");
    assert_commands("[[ -n $(a) ]] && x=${y:-$(b)}", "a > Substitution; b > Substitution;  > Inherited");
    assert_commands("a # b; c\nd", "a > Inherited; d > Inherited");
    assert_commands("echo $((1 << 2)); (( x <<= 1 ))", "echo,$((1 << 2)) > Inherited");
}

#[test]
fn resolves_stderr_and_stdin() {
    let commands = parse("a 2>&1 >f | b <g |& c <<< 'd e'").unwrap().commands;
    assert_eq!(commands[0].stderr, Output::Pipe);
    assert_matches!(&commands[1].stdin, Input::File(path) if path.text == "g");
    assert_eq!(commands[1].stderr, Output::Pipe);
    assert_matches!(&commands[2].stdin, Input::Text(text) if text.text == "d e");
}

#[test]
fn parses_heredocs() {
    let commands =
        parse("cat > 'a b' <<'EOF' && ls\nif ((((((((( $x `\nEOF\ncat <<-E\n\t\"$y\"\n\tE").unwrap().commands;
    assert_matches!(&commands[0].stdin, Input::Text(body) if body.literal() == Some("if ((((((((( $x `\n"));
    assert_matches!(&commands[0].stdout, Output::File { path, append: false } if path.text == "a b");
    assert_eq!(commands[1].program(), Some("ls"));
    assert_matches!(&commands[2].stdin, Input::Text(body) if body.is_dynamic() && body.text == "\"$y\"\n");

    let commit = parse("git commit -m \"$(cat <<'EOF'\nIt's done :) ((((((((((((((((((((\nEOF\n)\" && ls").unwrap();
    assert_eq!(
        commit.commands.iter().filter_map(|command| command.program()).collect::<Vec<_>>(),
        ["cat", "git", "ls"]
    );
}

#[test]
fn reports_nesting_and_operators() {
    let script = parse("a && b | c || (d) ; while e; do f & done").unwrap();
    let commands = &script.commands;
    assert_eq!(
        commands[..3].iter().map(|command| command.operator).collect::<Vec<_>>(),
        [Operator::Sequence, Operator::And, Operator::Pipe]
    );
    assert_eq!(commands[0].nesting, Nesting::default());
    assert!(commands[3].nesting.in_subshell && commands[3].nesting.in_compound);
    assert!(commands[4].nesting.in_loop && !commands[4].nesting.in_background && commands[5].nesting.in_background);
}

#[test]
fn removes_quoting() {
    use Expansion::{Dynamic, None, Pattern, Tilde};
    for (source, text, expansion) in [
        (r#"a\ 'b "'"c\"\d$""#, r#"a b "c"\d$"#, None),
        ("'*'", "*", None),
        ("HEAD~1", "HEAD~1", None),
        ("{}", "{}", None),
        ("~/x", "~/x", Tilde),
        ("src/*.rs", "src/*.rs", Pattern),
        ("a{b,c}", "a{b,c}", Pattern),
        ("\"$x\"", "$x", Dynamic),
        (r"$'a\'b'", r"$'a\'b'", Dynamic),
    ] {
        let word = &parse(&format!("echo {source}")).unwrap().commands[0].words[1];
        assert_eq!((word.text.as_str(), word.expansion), (text, expansion), "{source}");
    }
}

#[test]
fn spans_are_byte_ranges() {
    let line = "echo 筆記 &&\\\n  A=1 git \\\n   'st'atus <<E && ls -l\né\nE\npwd";
    let script = parse(line).unwrap();
    let words = script.commands.iter().flat_map(|command| &command.words);
    let sources: Vec<_> = words.map(|word| &line[word.span.clone().unwrap()]).collect();
    assert_eq!(sources, ["echo", "筆記", "git", "'st'atus", "ls", "-l", "pwd"]);
}

#[test]
fn rejects_input_that_exceeds_parser_limits() {
    assert_eq!(parse(&"x ".repeat(500_000)), Err(ParseError::TooLong));
    assert_eq!(parse(&"x;".repeat(10_000)), Err(ParseError::TooLong));
    assert_eq!(parse(&format!("cat <<'{}'{}", "x".repeat(3000), "\n".repeat(90_000))), Err(ParseError::TooLong));
    assert_eq!(parse(&format!("$(cat <<E '\n';{}\nE\n)", "a;".repeat(50_000))), Err(ParseError::TooLong));
    for opener in [
        "$(",
        "${a:-",
        "\"$(",
        "$((",
        "(",
        "( ",
        "{ ",
        "if ",
        "while ",
        "for a in b; do ",
        "{ echo }; ",
        "f() { ",
        "<(",
        "case a in a) ",
        "coproc ",
        "function f { ",
        "$(')'",
        "a[",
        "time { ",
        "case a in a|esac) ",
    ] {
        for count in [30, 99, 1000, 10_000] {
            assert!(parse(&opener.repeat(count)).is_err(), "{count} of {opener}");
        }
    }
    assert_eq!(parse(&format!("echo {}a{}", "$(b ".repeat(50), ")".repeat(50))), Err(ParseError::TooDeep));
    assert_eq!(parse(&format!("[[ {} a ]]", "! ".repeat(3000))), Err(ParseError::TooDeep));
    for line in [
        "a 99999999999>f",
        "<<!$( \t",
        "$(a<<- &&\" $[ ]]$((",
        "a\\",
        "cat <<E; echo $(a; git status; b)\nE",
        "a 'b",
        "a |",
    ] {
        assert_eq!(parse(line), Err(ParseError::Syntax), "{line}");
    }
}

#[test]
fn nested_cases_and_substitutions_share_one_token_budget() {
    let nest_in_cases = |body: &str| format!("{}{body}{}", "case a in a) ".repeat(6), " esac".repeat(6));
    assert!(parse(&nest_in_cases("b;")).is_ok());
    assert_eq!(parse(&nest_in_cases(&"b;".repeat(1000))), Err(ParseError::TooLong));
    assert_eq!(parse(&format!("a `{}`;", "b;".repeat(1000)).repeat(50)), Err(ParseError::TooLong));
}

#[test]
fn parses_long_lines_without_deep_nesting() {
    let line = "if a; then echo for if; fi; while b; do { c; }; done; case x in y) d;; esac; [[ e ]]\n".repeat(50);
    assert_eq!(parse(&line).unwrap().commands.len(), 250);
}

#[test]
fn random_lines_never_panic_and_spans_match_their_words() {
    let fragments: Vec<_> =
        "a|git|E|筆| | | |\n|;|&&|&|(|)|{ | }|$(|${|}|$((|))|$[|]|[|`|'|\"|''|\\|\\\n|<<|<<-|<<<|<|>|2>&1|#|\
                          =|$|if |then |fi|for |do |done|case | in |esac|;;|[[ | ]]|!|*|\t|\r|9999999999|<<E\n|\nE\n"
            .split('|')
            .chain(["|"])
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut parsed_count = 0;
    for _ in 0..40_000 {
        let line: String = (0..random.usize(1..14)).map(|_| fragments[random.usize(..fragments.len())]).collect();
        let Ok(script) = parse(&line) else { continue };
        parsed_count += 1;
        for word in script.commands.iter().flat_map(|command| &command.words) {
            if let (Some(span), Some(text)) = (&word.span, word.literal())
                && let Ok(reparsed) = parse(&format!("x {}", &line[span.clone()]))
            {
                assert_eq!(reparsed.commands.last().unwrap().words[1].text, text, "{line:?}");
            }
        }
    }
    assert!(parsed_count > 1000);
}

#[test]
fn quoted_text_round_trips() {
    let alphabet: Vec<_> = "a '\"\\$`*~\n;#é=".chars().collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let text: String = (0..random.usize(..8)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        assert_eq!(parse(&quote(&text)).unwrap().commands[0].words[0].literal(), Some(text.as_str()));
    }
}
