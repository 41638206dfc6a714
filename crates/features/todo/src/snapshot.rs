//! The stored form of the list. `phases` has the same shape as in oh-my-pi's sessions.

use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnError, VecSkipError, serde_as};

use crate::list::{Status, Task, TodoList, sanitize_text};

const FORMAT_VERSION: u64 = 1;

#[serde_as]
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Snapshot {
    #[serde(default)]
    version: u64,
    /// Orders snapshots. Pi saves a tool result when its batch ends, which can be after a later edit by the user.
    #[serde(default)]
    pub(crate) revision: u64,
    #[serde_as(deserialize_as = "VecSkipError<_>")]
    phases: Vec<StoredPhase>,
}

#[serde_as]
#[derive(Clone, Deserialize, Serialize)]
struct StoredPhase {
    #[serde(default)]
    name: String,
    #[serde_as(deserialize_as = "VecSkipError<_>")]
    tasks: Vec<StoredTask>,
}

#[serde_as]
#[derive(Clone, Deserialize, Serialize)]
struct StoredTask {
    content: String,
    #[serde_as(deserialize_as = "DefaultOnError")]
    #[serde(default)]
    status: Status,
    #[serde_as(deserialize_as = "DefaultOnError")]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    blocker: String,
}

impl From<&Task> for StoredTask {
    fn from(task: &Task) -> Self {
        Self { content: task.text.clone(), status: task.status, blocker: task.block_reason.clone() }
    }
}

impl Snapshot {
    pub(crate) fn new(list: &TodoList, revision: u64) -> Self {
        let phases = list
            .tasks
            .chunk_by(|task, next_task| task.phase == next_task.phase)
            .map(|tasks| StoredPhase { name: tasks[0].phase.clone(), tasks: tasks.iter().map(Into::into).collect() })
            .collect();
        Self { version: FORMAT_VERSION, revision, phases }
    }

    pub(crate) fn is_supported(&self) -> bool {
        self.version <= FORMAT_VERSION
    }

    /// Returns the stored list, omitting any task that violates an invariant.
    pub(crate) fn to_list(&self) -> TodoList {
        let mut list = TodoList::default();
        for phase in &self.phases {
            for task in &phase.tasks {
                if let Ok(index) = list.insert_task(&phase.name, &task.content, task.status) {
                    list.tasks[index].block_reason = sanitize_text(&task.blocker);
                }
            }
        }
        list.restore_invariants();
        list
    }
}
