//! Query expansion with the standard abbreviations of programming. The table does not affect stored terms.

use super::term::TermSet;
use super::tokenizer::hash_stem;

#[rustfmt::skip]
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("addr", "address"), ("admin", "administrator"), ("app", "application"), ("arg", "argument"),
    ("async", "asynchronous"), ("attr", "attribute"), ("cert", "certificate"), ("cfg", "configuration"),
    ("cmd", "command"), ("conn", "connection"), ("cred", "credential"), ("ctx", "context"), ("dep", "dependency"),
    ("dev", "development"), ("dir", "directory"), ("doc", "documentation"), ("err", "error"), ("func", "function"),
    ("i18n", "internationalization"), ("impl", "implementation"), ("info", "information"),
    ("infra", "infrastructure"), ("init", "initialize"), ("js", "javascript"), ("k8s", "kubernetes"),
    ("lib", "library"), ("max", "maximum"), ("min", "minimum"), ("msg", "message"), ("param", "parameter"),
    ("perf", "performance"), ("pkg", "package"), ("postgres", "postgresql"), ("prod", "production"),
    ("py", "python"), ("ref", "reference"), ("req", "request"), ("spec", "specification"), ("src", "source"),
    ("sync", "synchronize"), ("tmp", "temporary"), ("ts", "typescript"), ("util", "utility"), ("var", "variable"),
];

/// Returns `query` with the full form of each abbreviation in it, and the abbreviation of each full form.
pub(super) fn expand_abbreviations(query: &TermSet) -> TermSet {
    let mut terms: Vec<_> = query.iter().collect();
    for (abbreviation, full_form) in ABBREVIATIONS {
        let forms = [abbreviation, full_form].map(|form| hash_stem(form.as_bytes()));
        if forms.iter().any(|&form| query.contains(form)) {
            terms.extend(forms);
        }
    }
    terms.into_iter().collect()
}
