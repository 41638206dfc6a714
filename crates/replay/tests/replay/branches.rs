//! Sessions with several branches.

use crate::recorder::*;
use context_engine::TOOL_TOKENS;
use replay::{ReplayAnalyzer, SavingsReport};
use serde_json::{Value, json};

#[test]
fn each_branch_is_billed_with_its_own_context() {
    let mut session = Recorder::new("m");
    let fork = session.add_turns(1).branch.clone();
    for _ in 0..2 {
        session.branch = fork.clone();
        session.add_prompt("Read it.");
        session.add_read("alpha");
        session.add_turns(1);
    }
    let SavingsReport { bill, sessions, .. } = session.replay_session();
    assert_eq!(bill.requests, 5);
    assert_within(bill.usd.off, session.spent_usd, 0.0);
    // The second read cannot refer to the first, which is on the other branch.
    let timeline = &sessions[0].timeline;
    assert!(timeline.off.iter().zip(&timeline.lean).all(|(off, lean)| off + TOOL_TOKENS as usize == *lean));
}

#[test]
fn a_side_branch_does_not_affect_the_main_branch() {
    let list_main_sizes = |has_side_branch: bool| {
        let mut session = Recorder::new(CLAUDE);
        session.add_prompt("Read these.");
        session.add_read("alpha");
        session.add_read("beta");
        let fork = session.add_turns(1).branch.clone();
        if has_side_branch {
            // This branch evicts both reads, and then expands one.
            session.add_turns(30).add_edit("alpha", "alpha_7 = compute(7, ");
        }
        session.branch = fork;
        let mut sizes = session.add_turns(60).replay_session().sessions.remove(0).timeline.deep;
        sizes.split_off(sizes.len() - 60)
    };
    assert_eq!(list_main_sizes(true), list_main_sizes(false));
}

/// Counts the calls of `replay_slice`, each of which does a fixed amount of work.
fn count_slices(session: &Recorder) -> usize {
    let mut analyzer = ReplayAnalyzer::default();
    load_file(&mut analyzer, &session.to_text());
    std::iter::repeat_with(|| analyzer.replay_slice()).take_while(|&has_remaining_work| has_remaining_work).count()
}

#[test]
fn branches_take_no_more_work_than_a_linear_session_with_the_same_entries() {
    let mut linear = Recorder::new("m");
    let mut branched = Recorder::new("m");
    for turn in 0..60 {
        let fork = branched.branch.clone();
        linear.add_turns(1);
        branched.add_turns(1).branch = fork;
        for session in [&mut linear, &mut branched] {
            session.add_prompt("Read it.");
            session.add_read(&format!("file{turn}"));
        }
    }
    assert!(count_slices(&branched) <= count_slices(&linear) + 1);
    assert_within(branched.replay_session().bill.usd.recorded, branched.spent_usd, 0.0);
}

#[test]
fn randomly_corrupted_sessions_give_consistent_figures() {
    let mut original = record_stale_reads(CLAUDE);
    for path in ["alpha", "gamma", "beta"] {
        original.add_read(path);
    }
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        let mut session = original.clone();
        for _ in 0..12 {
            let index = random.usize(1..session.lines.len());
            let other_index = random.usize(1..session.lines.len());
            let other_id = json!(format!("e{other_index}"));
            let line = &mut session.lines[index];
            match random.u8(..7) {
                0 => line["parentId"] = other_id,
                1 => line["id"] = other_id,
                2 => line["message"]["usage"] = Value::Null,
                3 => line["message"]["stopReason"] = json!("aborted"),
                4 => {
                    line["type"] = json!("compaction");
                    line["firstKeptEntryId"] = other_id;
                }
                5 => {
                    line["type"] = json!("context_edit");
                    line["targetId"] = other_id;
                }
                _ => session.lines.swap(index, other_index),
            }
        }
        let SavingsReport { bill, kinds, sessions, .. } = session.replay_session();
        assert_within(kinds.iter().map(|kind| kind.cost.deep).sum(), bill.cost.deep, 0.01);
        assert_within(bill.cost.off, bill.cost.recorded, 0.0);
        assert_eq!(sessions[0].timeline.deep.len(), bill.requests);
    }
}
