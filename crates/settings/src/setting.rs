//! The definition of one setting, and validation of its values.

use serde_json::Value;
use url::Url;

/// The type of a setting's value.
#[derive(Debug, PartialEq)]
pub enum SettingType {
    /// `on` or `off`.
    Boolean,
    /// One of the given names.
    Enum(&'static [&'static str]),
    /// Any number of the given names: an array in JSON, comma-separated as input.
    EnumList(&'static [&'static str]),
    /// A whole number in an inclusive range.
    Integer {
        /// The lower bound.
        min: u32,
        /// The upper bound.
        max: u32,
    },
    /// One line of text.
    Text,
    /// Any number of strings: an array in JSON, comma-separated as input. The items of all layers accumulate.
    TextList,
    /// A file system path.
    Path,
    /// An HTTP or HTTPS URL.
    Url,
    /// `provider/modelId`.
    Model,
    /// Text that is never displayed, even in an error.
    Secret,
}

/// One row of the schema.
#[derive(Debug, PartialEq)]
pub struct Setting {
    /// The top-level key in `ext_settings.json`.
    pub group: &'static str,
    /// The key within `group`.
    pub key: &'static str,
    /// The values that are valid.
    pub value_type: SettingType,
    /// The default value, in input syntax.
    pub default: &'static str,
    /// The title in menus.
    pub label: &'static str,
    /// The help text in menus and on the reference page.
    pub description: &'static str,
    /// The name after `/optimizer`. A setting that has one is also a row in the menu.
    pub short_name: Option<&'static str>,
    /// The environment variable that overrides the files.
    pub env: Option<&'static str>,
}

/// A value that a setting does not accept.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InvalidValue {
    /// The input is invalid.
    #[error("{} takes {}, not {input:?}", setting.name(), setting.describe_values())]
    Input {
        /// The setting.
        setting: &'static Setting,
        /// The rejected input.
        input: String,
    },
    /// The input is invalid, and is omitted because it may contain a password.
    #[error("{} takes {}", .0.name(), .0.describe_values())]
    SensitiveInput(&'static Setting),
    /// The stored JSON value must be a string.
    #[error("{} takes {}, in quotes", .0.name(), .0.describe_values())]
    NotAString(&'static Setting),
}

impl Setting {
    /// Returns `group.key`, which `/optimizer` accepts for every setting.
    pub fn id(&self) -> String {
        format!("{}.{}", self.group, self.key)
    }

    /// Returns the name that messages use: the short name, or else the id.
    pub fn name(&self) -> String {
        self.short_name.map_or_else(|| self.id(), str::to_owned)
    }

    /// Returns the valid values of a boolean or enum setting, or an empty slice for other types.
    pub fn choices(&self) -> &'static [&'static str] {
        match self.value_type {
            SettingType::Boolean => &["off", "on"],
            SettingType::Enum(choices) => choices,
            _ => &[],
        }
    }

    /// Describes the valid values as a noun phrase.
    pub fn describe_values(&self) -> String {
        match self.value_type {
            SettingType::Boolean | SettingType::Enum(_) => self.choices().join(" | "),
            SettingType::EnumList(choices) => format!("a list of {}", choices.join(", ")),
            SettingType::Integer { min, max } => format!("a whole number from {min} to {max}"),
            SettingType::Text | SettingType::Secret => "one line of text".into(),
            SettingType::TextList => "a comma-separated list".into(),
            SettingType::Path => "a path".into(),
            SettingType::Url => "an http:// or https:// address".into(),
            SettingType::Model => "provider/modelId".into(),
        }
    }

    /// Parses user `input` into the JSON value that is stored.
    pub fn parse_input(&'static self, input: &str) -> Result<Value, InvalidValue> {
        let text = input.trim();
        let value = match self.value_type {
            _ if text.contains(char::is_control) => None,
            SettingType::Boolean => parse_boolean(text).map(Value::from),
            SettingType::Enum(choices) => parse_choice(choices, text).map(Value::from),
            SettingType::EnumList(choices) => text.split(',').map(|item| parse_choice(choices, item.trim())).collect(),
            SettingType::Integer { min, max } => {
                parse_integer(text).filter(|number| (min..=max).contains(number)).map(Value::from)
            }
            SettingType::TextList => Some(split_list(text).into()),
            // The URL is stored unnormalized, because the name of an outbox directory is a hash of it.
            SettingType::Url => is_http_url(text).then(|| text.into()),
            SettingType::Text | SettingType::Path | SettingType::Model | SettingType::Secret => Some(text.into()),
        };
        value.ok_or_else(|| match self.value_type {
            SettingType::Secret | SettingType::Url => InvalidValue::SensitiveInput(self),
            _ => InvalidValue::Input { setting: self, input: input.into() },
        })
    }

    /// Validates a value from a file, where users also write `"on"` for `true` and `"5000"` for `5000`.
    pub fn parse_stored(&'static self, stored: &Value) -> Result<Value, InvalidValue> {
        match (&self.value_type, stored) {
            (_, Value::String(text)) => self.parse_input(text),
            (SettingType::EnumList(_), Value::Array(_)) => self.parse_input(&format_input(stored)),
            (SettingType::TextList, Value::Array(items)) if items.iter().all(Value::is_string) => Ok(stored.clone()),
            (SettingType::Boolean | SettingType::Enum(_) | SettingType::Integer { .. }, _) => {
                self.parse_input(&stored.to_string())
            }
            _ => Err(InvalidValue::NotAString(self)),
        }
    }

    /// Returns the default in stored form.
    pub fn default_value(&'static self) -> Value {
        match self.value_type {
            // Skips the URL parser, which would otherwise be compiled at every start.
            SettingType::Url => self.default.into(),
            _ => self.parse_input(self.default).expect("every default in the schema is valid"),
        }
    }
}

/// Formats `value` in the syntax that [`Setting::parse_input`] reads.
pub fn format_input(value: &Value) -> String {
    match value {
        Value::Bool(true) => "on".into(),
        Value::Bool(false) => "off".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(format_input).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn parse_boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "on" | "true" | "yes" | "1" => Some(true),
        "off" | "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Also accepts a boolean, where it identifies exactly one of `choices`.
fn parse_choice(choices: &'static [&'static str], text: &str) -> Option<&'static str> {
    if let Some(choice) = choices.iter().find(|choice| choice.eq_ignore_ascii_case(text)) {
        return Some(choice);
    }
    match (choices, parse_boolean(text)?) {
        (["off", ..], false) => Some("off"),
        (["off", enabled], true) => Some(enabled),
        _ => None,
    }
}

/// Accepts `5000`, `5000.0` and `5k`.
fn parse_integer(text: &str) -> Option<u32> {
    match text.strip_suffix(['k', 'K']) {
        Some(thousands) => thousands.parse::<u32>().ok()?.checked_mul(1000),
        None => text.strip_suffix(".0").unwrap_or(text).parse().ok(),
    }
}

/// Splits `text` at commas outside braces, so that the glob `*.{c,h}` remains one item.
fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character: char| {
        match character {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        character == ',' && depth <= 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn is_http_url(text: &str) -> bool {
    let has_http_scheme = Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    // `Url` also repairs `http:host` and spaces, but the text is used as it is.
    has_http_scheme && text.contains("://") && !text.contains(' ')
}
