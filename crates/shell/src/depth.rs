//! Computes an upper bound on the grammar's recursion depth from the token stream.

/// The nesting state after the tokens visited so far.
#[derive(Default)]
pub(crate) struct DepthTracker {
    /// The closing token of each open construct, outermost first.
    closing_tokens: Vec<&'static str>,
    /// The number of consecutive `!` words. Each one recurses and has no closing token.
    negation_count: usize,
    /// The number of `coproc` words, which also recurse without a closing token.
    coprocess_count: usize,
    /// Whether the next word is an argument, and therefore not a reserved word.
    in_arguments: bool,
    /// Whether the next word names a function or coprocess, which a compound command may follow.
    expects_name: bool,
    /// Whether the next word is in a position where it can close a construct.
    can_close: bool,
}

impl DepthTracker {
    pub(crate) fn depth(&self) -> usize {
        self.closing_tokens.len() + self.negation_count + self.coprocess_count
    }

    pub(crate) fn count_open_cases(&self) -> usize {
        self.closing_tokens.iter().filter(|token| **token == "esac").count()
    }

    pub(crate) fn is_in_arithmetic(&self) -> bool {
        self.closing_tokens.ends_with(&[")", ")"])
    }

    pub(crate) fn visit_operator(&mut self, operator: &str) {
        match operator {
            "(" => self.closing_tokens.push(")"),
            ")" => _ = self.close_construct(operator),
            _ => {}
        }
        self.in_arguments = false;
        self.can_close = matches!(operator, ";" | "\n" | "&" | ")" | ";;" | ";&" | ";;&");
    }

    pub(crate) fn visit_word(&mut self, word: &str) {
        let closed_construct = (self.can_close || word == "]]") && self.close_construct(word);
        self.can_close = closed_construct;
        self.negation_count = if word == "!" { self.negation_count + 1 } else { 0 };
        self.coprocess_count += usize::from(word == "coproc");
        if self.in_arguments {
            return;
        }
        let is_name = self.expects_name;
        self.expects_name = matches!(word, "function" | "coproc");
        match word {
            "{" => self.closing_tokens.push("}"),
            "[[" => self.closing_tokens.push("]]"),
            "if" => self.closing_tokens.push("fi"),
            "case" => self.closing_tokens.push("esac"),
            "while" | "until" => self.closing_tokens.push("do"),
            "do" => {
                self.closing_tokens.push("done");
                self.can_close = false;
            }
            "then" | "else" | "elif" | "!" | "time" | "-p" | "function" | "coproc" => {}
            _ => self.in_arguments = !is_name && !closed_construct,
        }
    }

    /// Closes the innermost construct if `token` is its closing token, and returns whether it did.
    fn close_construct(&mut self, token: &str) -> bool {
        self.closing_tokens.pop_if(|expected| *expected == token).is_some()
    }
}
