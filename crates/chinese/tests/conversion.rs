//! Tests of the conversion tables.

use chinese::to_simplified;
use xxhash_rust::xxh3::xxh3_64;

#[test]
fn longest_phrase_selects_the_simplified_form() {
    let cases = [
        ("對於單元測試", "对于单元测试"),
        ("設計畫面", "设计画面"),
        ("執行計畫", "执行计划"),
        ("顯示覆蓋率", "显示覆盖率"),
        ("隨著名稱", "随着名称"),
        ("顯著", "显著"),
        ("显著", "显著"),
        ("甚麼", "什么"),
    ];
    for (input, expected) in cases {
        assert_eq!(to_simplified(input), expected);
    }
}

#[test]
fn no_character_maps_outside_the_basic_multilingual_plane() {
    let input: String = ('\u{3400}'..='\u{ffff}').collect();
    assert!(to_simplified(&input).chars().all(|character| character <= '\u{ffff}'));
}

/// Memory stores hashes of converted text. A change of this hash requires a migration of those hashes.
#[test]
fn output_matches_the_released_version() {
    let mut input: String = ('\u{3400}'..='\u{3ffff}').collect();
    for table in [include_str!("../tables/phrases.txt"), include_str!("../tables/overrides.txt")] {
        input.extend(table.lines().filter(|line| !line.starts_with('#')));
    }
    assert_eq!(xxh3_64(to_simplified(&input).as_bytes()), 2535897280228038902);
}
