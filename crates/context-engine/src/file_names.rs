//! Extracts file names from hidden text. A marker lists them so that the model can decide whether to expand it.

use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

const MAX_LISTED_NAMES: usize = 16;
const MAX_STEM_BYTES: usize = 80;
const MIN_STEM_BYTES: usize = 2;
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "c", "cc", "cjs", "cpp", "cs", "css", "go", "h", "hpp", "html", "java", "js", "json", "jsx", "kt", "md", "mjs",
    "php", "py", "rb", "rs", "scss", "sh", "sql", "svelte", "swift", "toml", "ts", "tsx", "txt", "vue", "xml", "yaml",
    "yml",
];

/// The file names that are already visible to the model.
#[derive(Default)]
pub(crate) struct FileNameSet<'a>(FxHashSet<&'a str>);

impl<'a> FileNameSet<'a> {
    /// Adds the file names in `text`, which the model receives.
    pub(crate) fn add_visible(&mut self, text: &'a str) {
        self.0.extend(find_file_names(text));
    }

    /// Adds the file names in `texts` and formats the new ones as `, naming a.rs b.rs`, or as an empty string.
    pub(crate) fn format_new(&mut self, texts: impl IntoIterator<Item = &'a str>) -> String {
        let new_names = texts.into_iter().flat_map(find_file_names).filter(|name| self.0.insert(name));
        let names: Vec<_> = new_names.take(MAX_LISTED_NAMES).collect();
        if names.is_empty() { String::new() } else { format!(", naming {}", names.join(" ")) }
    }
}

/// An index into a [`FileNameTable`].
pub(crate) type FileNameId = usize;

/// Interns the file names of a branch, so that planning a batch compares indexes instead of scanning text again.
#[derive(Clone, Default)]
pub(crate) struct FileNameTable {
    names: Vec<Rc<str>>,
    id_by_name: FxHashMap<Rc<str>, FileNameId>,
}

impl FileNameTable {
    /// Returns the names, indexed by id.
    pub(crate) fn names(&self) -> &[Rc<str>] {
        &self.names
    }

    /// Returns the id of each of `names`, and adds those that are new.
    pub(crate) fn intern_names<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Vec<FileNameId> {
        names.map(|name| self.intern_name(name)).collect()
    }

    fn intern_name(&mut self, name: &str) -> FileNameId {
        if let Some(&id) = self.id_by_name.get(name) {
            return id;
        }
        let name: Rc<str> = name.into();
        self.id_by_name.insert(name.clone(), self.names.len());
        self.names.push(name);
        self.names.len() - 1
    }
}

/// Returns the base names in `text` that have a source file extension.
pub fn find_file_names(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'.', bytes).filter_map(move |dot_offset| {
        let extension_length = bytes[dot_offset + 1..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let end = dot_offset + 1 + extension_length;
        if !EXTENSIONS.contains(&&text[dot_offset + 1..end]) {
            return None;
        }
        let is_stem_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        let stem_length = bytes[..dot_offset].iter().rev().take(MAX_STEM_BYTES).take_while(is_stem_byte).count();
        (stem_length >= MIN_STEM_BYTES).then(|| text[dot_offset - stem_length..end].trim_start_matches('-'))
    })
}
