//! The layer of each source, and the settings that they resolve to.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use settings::{Layer, Settings, Source, schema};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct SettingsStore {
    layers: RefCell<Layers>,
    effective: RefCell<Rc<Settings>>,
}

/// In order of increasing precedence.
#[derive(Default)]
pub(super) struct Layers {
    pub(super) global: Layer,
    pub(super) project: Layer,
    pub(super) environment: Layer,
    pub(super) session: Layer,
    pub(super) flag: Layer,
}

/// The stored record of `/optimizer session`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SessionOverride {
    /// `group.key`.
    pub(super) id: String,
    /// The value, or null to remove the override.
    pub(super) value: Value,
    /// When it was set. It replaces the flag of a process that started earlier.
    pub(super) time_ms: i64,
}

impl Layers {
    pub(super) fn apply_override(&mut self, record: &SessionOverride, process_start_ms: i64) {
        let Some(setting) = schema::find_setting(&record.id) else { return };
        if record.time_ms >= process_start_ms {
            self.flag.remove(setting);
        }
        self.session.remove(setting);
        // The record is validated again, because the session file may come from another user.
        if !record.value.is_null()
            && Source::Session.can_set(setting)
            && let Ok(value) = setting.parse_stored(&record.value)
        {
            self.session.insert(setting, value);
        }
    }
}

impl SettingsStore {
    pub(super) fn get_effective(&self) -> Rc<Settings> {
        self.effective.borrow().clone()
    }

    /// Applies `edit` to the layers, and returns the previous effective settings.
    pub(super) fn edit_layers(&self, edit: impl FnOnce(&mut Layers)) -> Rc<Settings> {
        let mut layers = self.layers.borrow_mut();
        edit(&mut layers);
        let settings = Settings::new(vec![
            (Source::Global, layers.global.clone()),
            (Source::Project, layers.project.clone()),
            (Source::Environment, layers.environment.clone()),
            (Source::Session, layers.session.clone()),
            (Source::Flag, layers.flag.clone()),
        ]);
        self.effective.replace(Rc::new(settings))
    }
}
