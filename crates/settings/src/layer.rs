//! The values that one source sets, and which settings each source may set.

use crate::schema;
use crate::setting::{InvalidValue, Setting, SettingType};
use serde_json::{Map, Value};

/// The groups that a project may set. None of them names a recipient or a program, or makes a model call.
const PROJECT_GROUPS: [&str; 4] = ["context", "t2s", "caveman", "ponytail"];

/// The origin of a value.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    /// The schema.
    Default,
    /// `ext_settings.json` in the agent directory.
    Global,
    /// `.pi/ext_settings.json` in a trusted project.
    Project,
    /// An environment variable.
    Environment,
    /// `/optimizer session`.
    Session,
    /// `pi --optimizer`.
    Flag,
    /// A feature's own configuration file with this name.
    #[strum(to_string = "{0}")]
    File(&'static str),
}

impl Source {
    /// Returns whether this source is allowed to set `setting`.
    pub fn can_set(self, setting: &Setting) -> bool {
        match self {
            Self::Project => PROJECT_GROUPS.contains(&setting.group),
            // Session files are shared, so one must not hold a secret, select a program, recipient or memory bank,
            // or raise a spending quota.
            Self::Session => {
                let is_sensitive = matches!(
                    setting.value_type,
                    SettingType::Path | SettingType::Url | SettingType::Model | SettingType::Secret
                );
                let is_quota = [&schema::MEMORY_DAILY_CALLS, &schema::MEMORY_DAILY_TOKENS].contains(&setting);
                !is_sensitive && !is_quota && setting.group != schema::HINDSIGHT_BANK_ID.group
            }
            _ => true,
        }
    }
}

/// An invalid assignment in the `--optimizer` flag.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FlagError {
    /// The assignment has no `=`.
    #[error("expected setting=value, found {0:?}")]
    MissingValue(String),
    /// No setting has this name.
    #[error("{0:?} is not a setting")]
    UnknownSetting(String),
    /// The setting rejected the value.
    #[error(transparent)]
    InvalidValue(#[from] InvalidValue),
}

/// Validated values for a subset of the settings.
#[derive(Clone, Default, PartialEq)]
pub struct Layer {
    values: Vec<(&'static Setting, Value)>,
}

impl Layer {
    /// Returns the value of `setting`, or `None` if this layer does not set it.
    pub fn get(&self, setting: &Setting) -> Option<&Value> {
        self.values.iter().find(|(candidate, _)| std::ptr::eq(*candidate, setting)).map(|(_, value)| value)
    }

    /// Sets `setting` to a `value` from [`Setting::parse_input`] or [`Setting::parse_stored`].
    pub fn insert(&mut self, setting: &'static Setting, value: Value) {
        self.remove(setting);
        self.values.push((setting, value));
    }

    /// Unsets `setting`.
    pub fn remove(&mut self, setting: &Setting) {
        self.values.retain(|(candidate, _)| !std::ptr::eq(*candidate, setting));
    }

    /// Returns the settings that this layer sets.
    pub fn settings(&self) -> Vec<&'static Setting> {
        self.values.iter().map(|(setting, _)| *setting).collect()
    }

    /// Inserts the settings of `group` from a `stored` JSON object. Returns an error for each skipped value.
    pub fn read_group(&mut self, group: &str, stored: &Map<String, Value>) -> Vec<InvalidValue> {
        let mut errors = Vec::new();
        for setting in schema::list_group_settings(group) {
            let Some(stored_value) = stored.get(setting.key).filter(|value| !value.is_null()) else { continue };
            match setting.parse_stored(stored_value) {
                Ok(value) => self.insert(setting, value),
                Err(error) => errors.push(error),
            }
        }
        errors
    }

    /// Inserts the settings that have a nonempty environment variable. Returns each skipped variable with its error.
    pub fn read_env<'a>(&mut self, get_env: impl Fn(&str) -> Option<&'a str>) -> Vec<(&'static str, InvalidValue)> {
        let mut errors = Vec::new();
        for setting in schema::ALL {
            let Some(name) = setting.env else { continue };
            let Some(text) = get_env(name).filter(|text| !text.trim().is_empty()) else { continue };
            match setting.parse_input(text) {
                Ok(value) => self.insert(setting, value),
                Err(error) => errors.push((name, error)),
            }
        }
        errors
    }

    /// Inserts the assignments of a `flag` such as `context=deep,todo=off`. Returns an error for each skipped one.
    pub fn read_flag(&mut self, flag: &str) -> Vec<FlagError> {
        split_assignments(flag).iter().filter_map(|assignment| self.read_assignment(assignment).err()).collect()
    }

    fn read_assignment(&mut self, assignment: &str) -> Result<(), FlagError> {
        let (name, input) = assignment.split_once('=').ok_or_else(|| FlagError::MissingValue(assignment.into()))?;
        let name = name.trim();
        let setting = schema::find_setting(name).ok_or_else(|| FlagError::UnknownSetting(name.into()))?;
        self.insert(setting, setting.parse_input(input)?);
        Ok(())
    }
}

/// Splits `flag` at commas. After a list setting, a segment without `=` is the next item of that list.
fn split_assignments(flag: &str) -> Vec<String> {
    let mut assignments: Vec<String> = Vec::new();
    for segment in flag.split(',').map(str::trim).filter(|segment| !segment.is_empty()) {
        match assignments.last_mut() {
            Some(previous) if !segment.contains('=') && is_list_assignment(previous) => {
                previous.push(',');
                previous.push_str(segment);
            }
            _ => assignments.push(segment.into()),
        }
    }
    assignments
}

fn is_list_assignment(assignment: &str) -> bool {
    let setting = assignment.split_once('=').and_then(|(name, _)| schema::find_setting(name.trim()));
    setting.is_some_and(|setting| matches!(setting.value_type, SettingType::EnumList(_) | SettingType::TextList))
}
