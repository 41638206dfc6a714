//! Parses the arguments of `/todo`, in which a task is referenced by its text, its number or a substring.

use crate::error::ListError;
use crate::list::{TodoList, to_comparison_key};
use crate::markdown::parse_list_item;
use crate::operation::{Operation, OperationKind, TaskArgument};

const COLONS: &[char] = &[':', '：'];
const SPACE: &[char] = &[' '];

/// The kinds of reference that a prefix of the input may be.
#[derive(Clone, Copy)]
enum MatchMode {
    FullText,
    Number,
    /// A substring of a task's text, a phase, or a number.
    Partial,
}

/// Parses the `input` of `/todo <kind> <input>`. `append` takes one task per line, and `block` an optional reason.
pub(crate) fn parse_operation(list: &TodoList, kind: OperationKind, input: &str) -> Result<Operation, ListError> {
    match kind {
        OperationKind::Append => Ok(Operation { tasks: parse_new_tasks(input), ..Operation::new(kind) }),
        OperationKind::Block => {
            let (reference, reason) = split_block_reason(list, input);
            Ok(Operation { block_reason: reason.into(), ..resolve_reference(list, kind, reference)? })
        }
        _ => resolve_reference(list, kind, input),
    }
}

fn parse_new_tasks(input: &str) -> Vec<TaskArgument> {
    let mut tasks = Vec::new();
    for line in input.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        let text = parse_list_item(line).map_or(line, |item| item.text);
        tasks.push(TaskArgument::new("", strip_quotes(text)));
    }
    tasks
}

/// Returns an operation that targets the task or phase that `reference` identifies.
fn resolve_reference(list: &TodoList, kind: OperationKind, reference: &str) -> Result<Operation, ListError> {
    let key = to_comparison_key(strip_quotes(reference));
    if key.is_empty() {
        return Err(ListError::MissingReference { operation: kind.name() });
    }
    let index = if let Some(index) = find_by_full_text(list, reference) {
        index
    } else if let Some(number) = parse_task_number(&key) {
        number.checked_sub(1).filter(|index| *index < list.tasks.len()).ok_or(ListError::NumberOutOfRange(number))?
    } else if list.has_named_phases()
        && let Some(task) = list.tasks.iter().find(|task| to_comparison_key(&task.phase) == key)
    {
        return Ok(Operation { phase: task.phase.clone(), ..Operation::new(kind) });
    } else {
        match list.find_indexes(|task| to_comparison_key(&task.text).contains(&key))[..] {
            [] => return Err(ListError::NoMatch(key)),
            [index] => index,
            _ => return Err(ListError::AmbiguousMatch(key)),
        }
    };
    Ok(Operation { tasks: vec![TaskArgument::new("", &list.tasks[index].text)], ..Operation::new(kind) })
}

/// Splits `input` into a reference and a reason.
///
/// A task's text can contain colons or start with a number, so the longest prefix that is a reference is used.
fn split_block_reason<'a>(list: &TodoList, input: &'a str) -> (&'a str, &'a str) {
    let strategies = [
        (COLONS, MatchMode::FullText),
        (COLONS, MatchMode::Partial),
        (SPACE, MatchMode::FullText),
        (SPACE, MatchMode::Number),
    ];
    for (separators, mode) in strategies {
        if is_reference(list, input, mode) {
            break;
        }
        for (offset, separator) in input.rmatch_indices(separators) {
            if is_reference(list, &input[..offset], mode) {
                return (&input[..offset], &input[offset + separator.len()..]);
            }
        }
    }
    (input, "")
}

fn is_reference(list: &TodoList, input: &str, mode: MatchMode) -> bool {
    let key = to_comparison_key(strip_quotes(input));
    match mode {
        MatchMode::FullText => find_by_full_text(list, input).is_some(),
        MatchMode::Number => parse_task_number(&key).is_some(),
        MatchMode::Partial => {
            let mut tasks = list.tasks.iter();
            parse_task_number(&key).is_some()
                || tasks
                    .any(|task| to_comparison_key(&task.text).contains(&key) || to_comparison_key(&task.phase) == key)
        }
    }
}

fn find_by_full_text(list: &TodoList, input: &str) -> Option<usize> {
    list.find_by_text(input).or_else(|| list.find_by_text(strip_quotes(input)))
}

fn parse_task_number(input: &str) -> Option<usize> {
    input.trim_start_matches('#').parse().ok()
}

fn strip_quotes(input: &str) -> &str {
    let input = input.trim();
    for (opening, closing) in [('"', '"'), ('\'', '\''), ('“', '”')] {
        if let Some(content) = input.strip_circumfix(opening, closing)
            && !content.contains(closing)
        {
            return content;
        }
    }
    input
}
