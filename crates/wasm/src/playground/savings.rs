//! Replay of session files, and the token estimate.

use crate::convert::to_js;
use providers::Model;
use replay::{ReplayOptions, Scenario};
use wasm_bindgen::prelude::*;

/// Replays session files. For each file, call `openFile`, `pushChunk` for its text, `closeFile`, and `replaySlice` until it
/// returns false. If one of them throws, or the file cannot be read, call `rejectFile` with the cause.
#[wasm_bindgen]
pub struct ReplayAnalyzer(replay::ReplayAnalyzer);

#[wasm_bindgen]
impl ReplayAnalyzer {
    /// With `includes_private_details`, the report lists every session and the subjects of the largest items.
    #[wasm_bindgen(constructor)]
    pub fn new(includes_private_details: bool) -> Self {
        Self(replay::ReplayAnalyzer::new(ReplayOptions { includes_private_details, ..ReplayOptions::default() }))
    }

    /// Adds the models in `catalog_json`, a JSON array of Pi's model objects.
    #[wasm_bindgen(js_name = addModels)]
    pub fn add_models(&mut self, catalog_json: &str) -> Result<(), JsError> {
        self.0.add_models(serde_json::from_str::<Vec<Model>>(catalog_json)?);
        Ok(())
    }

    /// Starts the next file, whose size in bytes is `file_size`.
    #[wasm_bindgen(js_name = openFile)]
    pub fn open_file(&mut self, file_size: f64) -> Result<(), JsError> {
        Ok(self.0.open_file(file_size as u64)?)
    }

    /// Parses the next chunk of the open file.
    #[wasm_bindgen(js_name = pushChunk)]
    pub fn push_chunk(&mut self, chunk: &str) -> Result<(), JsError> {
        Ok(self.0.push_chunk(chunk)?)
    }

    /// Ends the open file.
    #[wasm_bindgen(js_name = closeFile)]
    pub fn close_file(&mut self) -> Result<(), JsError> {
        self.0.close_file()?;
        Ok(())
    }

    /// Abandons the open file, and lists it in the report with `cause`.
    #[wasm_bindgen(js_name = rejectFile)]
    pub fn reject_file(&mut self, cause: &str) {
        self.0.reject_file(cause);
    }

    /// Replays one slice. Returns false when the file is complete, or after the request at index `until_request`.
    #[wasm_bindgen(js_name = replaySlice)]
    pub fn replay_slice(&mut self, until_request: Option<usize>) -> bool {
        self.0.replay_slice_until(until_request.unwrap_or(usize::MAX))
    }

    /// Returns the completed fraction of the current file's replay.
    #[wasm_bindgen(js_name = getProgress)]
    pub fn get_progress(&self) -> f64 {
        self.0.get_progress()
    }

    /// Compares the messages of the request at which `replaySlice` stopped, at `deep` or `lean`, with their originals.
    #[wasm_bindgen(js_name = compareMessages, unchecked_return_type = "import('./protocol.ts').savings.MessageComparison[]")]
    pub fn compare_messages(&self, is_deep: bool) -> Result<JsValue, JsValue> {
        to_js(&self.0.compare_messages(if is_deep { Scenario::Deep } else { Scenario::Lean }))
    }

    /// Returns the report for all completed files. More files can be added afterward.
    #[wasm_bindgen(js_name = getReport, unchecked_return_type = "import('./protocol.ts').savings.SavingsReport")]
    pub fn get_report(&self) -> Result<JsValue, JsValue> {
        to_js(&self.0.create_report())
    }
}

/// Estimates the number of tokens in `text`.
#[wasm_bindgen(js_name = estimateTokens)]
pub fn estimate_tokens(text: &str) -> usize {
    transcript::estimate_tokens(text)
}
