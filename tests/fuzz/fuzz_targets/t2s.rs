//! Conversion is idempotent, and replaces only unprotected Han characters, one for one.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let spans = prose::find_protected_spans(text);
    assert_eq!(prose::split_by_spans(text, &spans).map(|(segment, _)| segment).collect::<String>(), text);

    let Some(converted) = t2s::convert(text) else { return };
    assert_eq!(converted.chars().count(), text.chars().count());
    for ((offset, source), target) in text.char_indices().zip(converted.chars()) {
        if source != target {
            assert!(source >= '\u{3400}' && target >= '\u{3400}', "{source:?} was converted to {target:?}");
            let is_protected = spans.iter().any(|span| (span.start..span.end).contains(&offset));
            assert!(!is_protected, "the protected character {source:?} was converted");
        }
    }
    assert_eq!(t2s::convert(&converted), None, "{text:?} was converted to {converted:?}");
});
