//! Flattens the syntax tree into simple commands, applying the enclosing pipes and redirects to each stream.

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem, CompoundCommand, ExtendedTestExpr, IoFileRedirectKind, IoFileRedirectTarget,
    IoRedirect,
};

use crate::command::{Assignment, Command, Input, Nesting, Operator, Output, Script};
use crate::error::ParseError;
use crate::limits::{MAX_DEPTH, MAX_TOKENS, parse_within_limits};
use crate::streams::{Redirect, STDIN, STDOUT, Streams};
use crate::word::{Expansion, Quoting, Word, parse_word};

type Result<T = ()> = std::result::Result<T, ParseError>;

/// Parses `line` into its simple commands.
pub fn parse(line: &str) -> Result<Script> {
    let has_multibyte_characters = !line.is_ascii();
    let mut walker = Walker {
        line,
        byte_offsets: has_multibyte_characters.then(|| line.char_indices().map(|(offset, _)| offset).collect()),
        script: Script::default(),
        substitution_depth: 0,
        token_budget: MAX_TOKENS,
        shell_streams: Streams::default(),
    };
    walker.visit_source(line, &WalkContext::default())?;
    Ok(walker.script)
}

/// The state that a syntax node inherits from its ancestors.
#[derive(Clone, Default)]
struct WalkContext {
    streams: Streams,
    nesting: Nesting,
}

impl WalkContext {
    fn enter_substitution(&self) -> Self {
        Self {
            streams: Streams { stdin: Input::Other, stdout: Output::Substitution, stderr: self.streams.stderr.clone() },
            nesting: Nesting { in_substitution: true, in_subshell: true, ..self.nesting },
        }
    }

    fn enter_background(&mut self) {
        self.nesting.in_background = true;
        self.nesting.in_subshell = true;
    }
}

struct Walker<'a> {
    line: &'a str,
    /// The byte offset of each character, because brush-parser counts characters. `None` if `line` is ASCII.
    byte_offsets: Option<Vec<usize>>,
    script: Script,
    substitution_depth: usize,
    token_budget: usize,
    /// The streams of the shell process, which `exec` can redirect.
    shell_streams: Streams,
}

impl Walker<'_> {
    fn visit_source(&mut self, source: &str, context: &WalkContext) -> Result {
        let program = parse_within_limits(source, &mut self.token_budget)?;
        program.complete_commands.iter().try_for_each(|list| self.visit_list(list, context))
    }

    fn visit_list(&mut self, list: &ast::CompoundList, context: &WalkContext) -> Result {
        for ast::CompoundListItem(and_or_list, separator) in &list.0 {
            let mut context = context.clone();
            if matches!(separator, ast::SeparatorOperator::Async) {
                context.enter_background();
            }
            self.visit_pipeline(&and_or_list.first, Operator::Sequence, &context)?;
            for item in &and_or_list.additional {
                match item {
                    ast::AndOr::And(pipeline) => self.visit_pipeline(pipeline, Operator::And, &context)?,
                    ast::AndOr::Or(pipeline) => self.visit_pipeline(pipeline, Operator::Or, &context)?,
                }
            }
        }
        Ok(())
    }

    fn visit_pipeline(&mut self, pipeline: &ast::Pipeline, mut operator: Operator, context: &WalkContext) -> Result {
        for (index, command) in pipeline.seq.iter().enumerate() {
            let mut context = context.clone();
            context.nesting.in_subshell |= pipeline.seq.len() > 1;
            if index > 0 {
                context.streams.stdin = Input::Pipe;
                operator = Operator::Pipe;
            }
            if index + 1 < pipeline.seq.len() {
                context.streams.stdout = Output::Pipe;
            }
            self.visit_command(command, operator, context)?;
        }
        Ok(())
    }

    fn visit_command(&mut self, command: &ast::Command, operator: Operator, mut context: WalkContext) -> Result {
        match command {
            ast::Command::Simple(simple) => self.visit_simple_command(simple, operator, context),
            ast::Command::Compound(compound, redirects) => self.visit_compound(compound, redirects.as_ref(), context),
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                self.script.functions.push(fname.value.clone());
                context.nesting.in_function = true;
                context.streams.apply_redirect(&Redirect::OutputAndError(Output::Other));
                self.visit_compound(&body.0, body.1.as_ref(), context)
            }
            ast::Command::ExtendedTest(test, _) => self.visit_test(&test.expr, &context),
        }
    }

    fn visit_compound(
        &mut self,
        compound: &CompoundCommand,
        redirects: Option<&ast::RedirectList>,
        mut context: WalkContext,
    ) -> Result {
        for redirect in redirects.into_iter().flat_map(|list| &list.0) {
            self.visit_redirect(redirect, &mut context)?;
        }
        context.nesting.in_compound = true;
        let mut lists = Vec::new();
        match compound {
            CompoundCommand::Arithmetic(arithmetic) => {
                self.visit_text(&arithmetic.expr.value, Quoting::Unquoted, &context)?;
            }
            CompoundCommand::BraceGroup(group) => lists.push(&group.list),
            CompoundCommand::Subshell(subshell) => {
                context.nesting.in_subshell = true;
                lists.push(&subshell.list);
            }
            CompoundCommand::ForClause(clause) => {
                for value in clause.values.iter().flatten() {
                    self.visit_word(value, &context)?;
                }
                context.nesting.in_loop = true;
                lists.push(&clause.body.list);
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                context.nesting.in_loop = true;
                lists.push(&clause.body.list);
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                context.nesting.in_loop = true;
                lists.extend([&clause.0, &clause.1.list]);
            }
            CompoundCommand::CaseClause(clause) => {
                self.visit_word(&clause.value, &context)?;
                lists.extend(clause.cases.iter().filter_map(|case| case.cmd.as_ref()));
            }
            CompoundCommand::IfClause(clause) => {
                lists.extend([&clause.condition, &clause.then]);
                for branch in clause.elses.iter().flatten() {
                    lists.extend(&branch.condition);
                    lists.push(&branch.body);
                }
            }
            CompoundCommand::Coprocess(coprocess) => {
                context.enter_background();
                context.streams.stdin = Input::Other;
                context.streams.stdout = Output::Other;
                return self.visit_command(&coprocess.body, Operator::Sequence, context);
            }
        }
        lists.into_iter().try_for_each(|list| self.visit_list(list, &context))
    }

    /// Visits the operands of `[[ … ]]`. Iterative, because the length of an `&&` chain is not bounded by `MAX_DEPTH`.
    fn visit_test(&mut self, test: &ExtendedTestExpr, context: &WalkContext) -> Result {
        let mut stack = vec![test];
        while let Some(test) = stack.pop() {
            match test {
                ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                    stack.push(right);
                    stack.push(left);
                }
                ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => stack.push(inner),
                ExtendedTestExpr::UnaryTest(_, operand) => {
                    self.visit_word(operand, context)?;
                }
                ExtendedTestExpr::BinaryTest(_, left, right) => {
                    self.visit_word(left, context)?;
                    self.visit_word(right, context)?;
                }
            }
        }
        Ok(())
    }

    fn visit_simple_command(
        &mut self,
        command: &ast::SimpleCommand,
        operator: Operator,
        mut context: WalkContext,
    ) -> Result {
        use CommandPrefixOrSuffixItem as Item;
        let mut assignments = Vec::new();
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, word) => {
                    assignments.push(self.visit_assignment(assignment, word, &context)?);
                }
                Item::IoRedirect(redirect) => redirects.push(self.visit_redirect(redirect, &mut context)?),
                Item::Word(_) | Item::ProcessSubstitution(..) => return Err(ParseError::Syntax),
            }
        }
        if let Some(program) = &command.word_or_name {
            words.push(self.visit_word(program, &context)?);
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.visit_word(word, &context)?),
                Item::IoRedirect(redirect) => redirects.push(self.visit_redirect(redirect, &mut context)?),
                Item::ProcessSubstitution(_, subshell) => {
                    self.visit_list(&subshell.list, &context.enter_substitution())?;
                    words.push(Word { text: "<(…)".to_owned(), expansion: Expansion::Dynamic, span: None });
                }
            }
        }
        if matches!(words.as_slice(), [program] if program.text == "exec") {
            for redirect in &redirects {
                self.shell_streams.apply_redirect(redirect);
            }
        }
        context.streams.inherit_outputs(&self.shell_streams);
        let WalkContext { streams: Streams { stdin, stdout, stderr }, nesting } = context;
        self.script.commands.push(Command { assignments, words, stdin, stdout, stderr, nesting, operator });
        Ok(())
    }

    fn visit_assignment(
        &mut self,
        assignment: &ast::Assignment,
        word: &ast::Word,
        context: &WalkContext,
    ) -> Result<Assignment> {
        let (ast::AssignmentName::VariableName(name) | ast::AssignmentName::ArrayElementName(name, _)) =
            &assignment.name;
        let value = word.value.split_once('=').map_or("", |(_, value)| value);
        Ok(Assignment { name: name.clone(), value: self.visit_text(value, Quoting::Unquoted, context)? })
    }

    /// Resolves `redirect`, applies it to `context` and returns it.
    fn visit_redirect(&mut self, redirect: &IoRedirect, context: &mut WalkContext) -> Result<Redirect> {
        let resolved = match redirect {
            IoRedirect::HereString(descriptor, word) => {
                let source = Input::Text(self.visit_word(word, context)?);
                Redirect::Input { descriptor: descriptor.unwrap_or(STDIN), source }
            }
            IoRedirect::HereDocument(descriptor, heredoc) => {
                let body = if heredoc.requires_expansion {
                    self.visit_text(&heredoc.doc.value, Quoting::Heredoc, context)?
                } else {
                    Word { text: heredoc.doc.value.clone(), expansion: Expansion::None, span: None }
                };
                Redirect::Input { descriptor: descriptor.unwrap_or(STDIN), source: Input::Text(body) }
            }
            IoRedirect::OutputAndError(path, append) => {
                Redirect::OutputAndError(context.streams.resolve_path(self.visit_word(path, context)?, *append))
            }
            IoRedirect::File(descriptor, kind, target) => {
                let is_input = matches!(kind, IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput)
                    || matches!(kind, IoFileRedirectKind::ReadAndWrite) && descriptor.unwrap_or(STDIN) == STDIN;
                if is_input {
                    let source = self.visit_input_target(target, context)?;
                    Redirect::Input { descriptor: descriptor.unwrap_or(STDIN), source }
                } else {
                    let append = matches!(kind, IoFileRedirectKind::Append);
                    self.visit_output_target(descriptor.unwrap_or(STDOUT), target, append, context)?
                }
            }
        };
        context.streams.apply_redirect(&resolved);
        Ok(resolved)
    }

    fn visit_input_target(&mut self, target: &IoFileRedirectTarget, context: &WalkContext) -> Result<Input> {
        match target {
            IoFileRedirectTarget::Filename(path) => Ok(Input::File(self.visit_word(path, context)?)),
            IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                self.visit_list(&subshell.list, &context.enter_substitution())?;
                Ok(Input::Other)
            }
            IoFileRedirectTarget::Fd(_) | IoFileRedirectTarget::Duplicate(_) => Ok(Input::Other),
        }
    }

    fn visit_output_target(
        &mut self,
        descriptor: i32,
        target: &IoFileRedirectTarget,
        append: bool,
        context: &WalkContext,
    ) -> Result<Redirect> {
        let streams = &context.streams;
        let target = match target {
            IoFileRedirectTarget::Filename(path) => streams.resolve_path(self.visit_word(path, context)?, append),
            IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                self.visit_list(&subshell.list, &context.enter_substitution())?;
                Output::Substitution
            }
            // Only `|&` produces this variant, and its descriptor is always stdout.
            IoFileRedirectTarget::Fd(_) => streams.stdout.clone(),
            IoFileRedirectTarget::Duplicate(name) => {
                let name = self.visit_word(name, context)?;
                match streams.resolve_descriptor(&name.text) {
                    Some(target) => target,
                    None => return Ok(Redirect::OutputAndError(streams.resolve_path(name, false))),
                }
            }
        };
        Ok(Redirect::Output { descriptor, target })
    }

    fn visit_word(&mut self, word: &ast::Word, context: &WalkContext) -> Result<Word> {
        let span = self.find_span(word);
        Ok(Word { span, ..self.visit_text(&word.value, Quoting::Unquoted, context)? })
    }

    /// Returns the byte range of `word` in the line. The range is computed from the end position and verified against
    /// the text, because brush-parser's start positions are incorrect after a line continuation.
    fn find_span(&self, word: &ast::Word) -> Option<std::ops::Range<usize>> {
        if self.substitution_depth > 0 {
            return None;
        }
        let end_index = word.loc.as_ref()?.end.index;
        let end = match &self.byte_offsets {
            Some(offsets) => offsets.get(end_index).copied().unwrap_or(self.line.len()),
            None => end_index,
        };
        let prefix = self.line.get(..end)?.strip_suffix(&word.value)?;
        Some(prefix.len()..end)
    }

    /// Parses `source` as a word and visits its command substitutions.
    fn visit_text(&mut self, source: &str, quoting: Quoting, context: &WalkContext) -> Result<Word> {
        let mut substitutions = Vec::new();
        let word = parse_word(source, quoting, &mut substitutions)?;
        for substitution in substitutions {
            if self.substitution_depth == MAX_DEPTH {
                return Err(ParseError::TooDeep);
            }
            self.substitution_depth += 1;
            self.visit_source(&substitution, &context.enter_substitution())?;
            self.substitution_depth -= 1;
        }
        Ok(word)
    }
}
