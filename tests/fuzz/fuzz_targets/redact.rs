//! Redaction is idempotent, and changes text only by inserting marks.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let redactor = redact::Redactor::default();
    let output = redactor.redact(input);
    assert!(output == input || output.contains(redact::MARK));
    assert_eq!(redactor.redact(&output), output, "input: {input:?}");
});
