//! The texts of the memory feature.

/// Introduces recalled facts as hints.
pub const HINT: &str = text!("memory-hint");
/// The description of the `retain` tool.
pub const RETAIN: &str = text!("memory-retain");
/// The description of the `recall` tool.
pub const RECALL: &str = text!("memory-recall");
/// The description of the `reflect` tool.
pub const REFLECT: &str = text!("memory-reflect");
/// Introduces the facts that the local `reflect` returns.
pub const REFLECT_RESULT_HEADER: &str = text!("memory-reflect-result");
/// The system prompt that summarizes a session into facts.
pub const SUMMARIZE: &str = text!("memory-summarize");
/// The system prompt that finds obsolete facts.
pub const CONSOLIDATE: &str = text!("memory-consolidate");
/// The `context` of a conversation that is sent to Hindsight.
pub const TRANSCRIPT_CONTEXT: &str = text!("memory-transcript-context");
