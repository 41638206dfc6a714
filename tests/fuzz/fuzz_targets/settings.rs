//! A write changes one value and nothing else, and an invalid file is never overwritten.
#![no_main]

use serde_json::Value;
use settings::file::{parse_settings, set_value};
use settings::{Source, schema};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let settings: Vec<_> = schema::list_groups().flat_map(schema::list_group_settings).collect();
    let setting = settings[text.len() % settings.len()];
    let input = setting.choices().last().unwrap_or(&setting.default);
    let value = setting.parse_input(input).unwrap_or_else(|_| setting.default_value());
    let original = parse_settings(text, Source::Global);
    let Ok(written) = set_value(text, setting, &value) else { return };
    assert!(original.is_ok(), "an invalid file was overwritten");

    let parsed = parse_settings(&written, Source::Global).expect("the written file is valid");
    assert_eq!(parsed.layer.get(setting).cloned().unwrap_or_else(|| setting.default_value()), value);
    assert_eq!(set_value(&written, setting, &value).expect("the written file is valid"), written);
    if let Ok(mut expected) = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')) {
        expected[setting.group][setting.key] = value;
        assert_eq!(serde_json::from_str::<Value>(&written).expect("the written file is JSON"), expected);
    }
});
