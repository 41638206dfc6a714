//! `restore`, rollback and recovery from an interrupted batch.

use crate::session::{RESERVE_TOKENS, Session, create_source};
use context_engine::{BatchReason, RestoreError};

#[test]
fn restored_call_splits_its_digest_and_stays() {
    let mut session = Session::without_automatic_eviction();
    session.read_files(12);
    session.run_prune();
    session.run_restore(Some("c3_0"));
    let line_counts: Vec<_> = session.list_digests().iter().map(|digest| digest.lines().count() - 1).collect();
    assert_eq!(line_counts, [3, 2]);
    session.is_deep = true;
    session.read_files(40);
    session.run_prune();
    assert!(session.get_context_text().contains(&create_source("file3", 80)));
}

#[test]
fn full_restore_is_undone_only_by_prune() {
    let mut session = Session::new();
    session.read_files(30);
    session.run_restore(None);
    assert_eq!(session.engine.list_hidden_calls().count(), 0);
    session.read_files(40);
    assert!(session.get_context_text().contains(&create_source("file3", 80)));
    session.run_prune();
    assert!(!session.get_context_text().contains(&create_source("file3", 80)));
}

#[test]
fn restore_reports_why_it_changes_nothing() {
    let mut session = Session::new();
    session.read_files(60);
    session.compact_before("c2_0");
    session.model.context_window = (RESERVE_TOKENS + 30_000) as f64;
    let get_error = |id| session.engine.plan_restore(id, &session.get_request_context()).unwrap_err();
    assert_eq!(get_error(Some("x")), RestoreError::UnknownId("x".into()));
    assert_eq!(get_error(Some("c0_0")), RestoreError::Compacted("c0_0".into()));
    assert_eq!(get_error(Some("c59_0")), RestoreError::NothingHidden);
    assert!(matches!(get_error(None), RestoreError::ExceedsWindow { max_tokens: 30_000, .. }));
}

#[test]
fn rollback_reverts_only_the_refused_batch_and_only_once() {
    let mut session = Session::new();
    session.read_files(40);
    assert!(session.engine.plan_rollback(&session.get_request_context()).is_none());
    let accepted_messages = session.project_messages();
    session.run_prune();
    session.save_batch(session.engine.plan_rollback(&session.get_request_context()).unwrap());
    assert_eq!(session.project_messages(), accepted_messages);
    assert!(session.engine.plan_rollback(&session.get_request_context()).is_none());
    session.read_files(40);
    assert_eq!(session.list_batch_reasons().last(), Some(&BatchReason::Rollback));
}

#[test]
fn batch_interrupted_at_any_edit_is_completed() {
    let create_session = || {
        let mut session = Session::without_automatic_eviction();
        session.read_files(10);
        session
    };
    let mut complete = create_session();
    complete.run_prune();
    let (_, batch) = &complete.batches[0];
    for edit_count in 0..batch.edits.len() {
        let mut session = create_session();
        session.save_partial_batch(batch, edit_count);
        session.is_deep = true;
        session.evict_if_due();
        assert_eq!(session.list_batch_reasons(), [BatchReason::Interrupted]);
        assert_eq!(session.project_messages(), complete.project_messages(), "after {edit_count} edits");
    }
}
