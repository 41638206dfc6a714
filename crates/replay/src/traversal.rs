//! The order in which the entries of a session's tree are replayed.
//!
//! The traversal is depth-first and visits each entry once, with a checkpoint at each fork. Smaller subtrees come first,
//! so at most log2(entry count) checkpoints exist at a time. Subtrees without a billable entry are omitted.

use crate::pricing::get_billed_usage;
use transcript::Session;

/// One instruction of the traversal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// Replay the entry at this index.
    Visit(usize),
    PushCheckpoint,
    /// Return to the latest checkpoint and discard it.
    PopCheckpoint,
}

/// Returns the steps that replay every branch of `session`.
pub(crate) fn plan_traversal(session: &Session) -> Vec<Step> {
    // The index after the last entry is a virtual root, because a session can have several roots.
    let root = session.entries.len();
    let mut subtree_sizes = vec![0_usize; root + 1];
    let mut children = vec![Vec::new(); root + 1];
    for (index, entry) in session.entries.iter().enumerate().rev() {
        if subtree_sizes[index] > 0 || get_billed_usage(entry).is_some() {
            subtree_sizes[index] += 1;
            let parent = session.parents[index].unwrap_or(root);
            subtree_sizes[parent] += subtree_sizes[index];
            children[parent].push(index);
        }
    }

    let mut steps = Vec::new();
    let mut stack = vec![Step::Visit(root)];
    while let Some(step) = stack.pop() {
        if step != Step::Visit(root) {
            steps.push(step);
        }
        let Step::Visit(index) = step else { continue };
        children[index].sort_unstable_by_key(|&child| (subtree_sizes[child], child));
        let Some((&largest, others)) = children[index].split_last() else { continue };
        stack.push(Step::Visit(largest));
        for &child in others.iter().rev() {
            stack.extend([Step::PopCheckpoint, Step::Visit(child), Step::PushCheckpoint]);
        }
    }
    steps
}
