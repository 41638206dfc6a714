//! The branch effects of the fake host. Projections are ignored, since they only reduce the payload size.

use super::FakeHost;
use crate::effects::{BranchPage, NOTICE_TYPE};
use serde_json::{Value, json};

impl FakeHost {
    /// Appends `entry` to the branch with an id, a parent and a timestamp, and returns the id.
    pub fn append_entry(&mut self, mut entry: Value) -> String {
        let id = format!("e{}-{}", self.branch.len(), self.last_call_id);
        entry["id"] = json!(id);
        entry["parentId"] = json!(self.branch.last().map(|parent| &parent["id"]));
        entry["timestamp"] = json!(self.now.to_string());
        self.branch.push(entry);
        id
    }

    /// Returns the data of each notice on the branch.
    pub fn notices(&self) -> Vec<&Value> {
        self.branch.iter().filter(|entry| entry["customType"] == NOTICE_TYPE).map(|entry| &entry["data"]).collect()
    }

    /// Returns the summary of each notice on the branch.
    pub fn list_summaries(&self) -> Vec<String> {
        self.notices().iter().map(|notice| notice["summary"].as_str().unwrap_or_default().to_owned()).collect()
    }

    /// Returns `None` if `effect` is not a branch effect.
    pub(super) fn perform_branch_effect(&mut self, effect: &str, input: &Value) -> Option<Value> {
        match effect {
            "AppendNotice" => {
                self.append_entry(json!({ "type": "custom", "customType": NOTICE_TYPE, "data": input }));
                Some(Value::Null)
            }
            "ReadEntries" => {
                let find_entry = |id: &Value| json!(self.branch.iter().find(|entry| entry["id"] == *id));
                Some(input["ids"].as_array()?.iter().map(find_entry).collect())
            }
            "ReadBranch" => {
                let after_index = self.branch.iter().position(|entry| entry["id"] == input["after"]);
                let filters = input["filters"].as_array()?;
                let entries = self.branch[after_index.map_or(0, |index| index + 1)..]
                    .iter()
                    .filter(|entry| filters.is_empty() || filters.iter().any(|filter| matches_filter(entry, filter)))
                    .take(input["limit"].as_u64().map_or(usize::MAX, |limit| limit as usize));
                Some(json!(BranchPage { is_from_start: after_index.is_none(), entries: entries.cloned().collect() }))
            }
            _ => None,
        }
    }
}

fn matches_filter(entry: &Value, filter: &Value) -> bool {
    let properties = [
        (&filter["entryType"], &entry["type"]),
        (&filter["customType"], &entry["customType"]),
        (&filter["role"], &entry["message"]["role"]),
        (&filter["toolName"], &entry["message"]["toolName"]),
    ];
    let has_details_key =
        |key: &str| [&entry["message"], &entry["data"], entry].iter().any(|owner| owner["details"].get(key).is_some());
    properties.iter().all(|(expected, actual)| expected.is_null() || expected == actual)
        && filter["detailsKey"].as_str().is_none_or(has_details_key)
}
