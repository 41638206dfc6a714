//! Path strings of either platform. In WebAssembly, `std::path` does not recognize Windows paths.
//!
//! No function normalizes its input, because hashes of path strings are stored.

use crate::host::SessionInfo;
use typed_path::Utf8TypedPath;

/// The characters that a terminal escapes with a backslash in a dragged path.
const SHELL_SPECIAL_CHARACTERS: &str = " !\"#$&'()*,;<=>?[]^`{|}~";

/// Appends the relative path `name` to `directory`.
pub fn join(directory: &str, name: &str) -> String {
    Utf8TypedPath::derive(directory).join(name).into_string()
}

/// Returns whether `path` starts at a root directory.
pub fn is_absolute(path: &str) -> bool {
    Utf8TypedPath::derive(path).has_root()
}

/// Returns the last component of `path`, or an empty string for a root.
pub fn get_file_name(path: &str) -> &str {
    let file_name = match Utf8TypedPath::derive(path) {
        Utf8TypedPath::Unix(path) => path.file_name(),
        Utf8TypedPath::Windows(path) => path.file_name(),
    };
    file_name.unwrap_or_default()
}

/// Returns `path` without its last component, or `None` for a root or a single component.
pub fn get_parent(path: &str) -> Option<&str> {
    let parent_length = Utf8TypedPath::derive(path).parent()?.as_str().len();
    let parent = &path[..parent_length];
    // The root of a network share is hashed without its trailing separator, unlike `/` and `C:\`.
    match parent.strip_suffix(['/', '\\']) {
        Some(share) if !share.is_empty() && !share.ends_with(':') => Some(share),
        _ => (!parent.is_empty()).then_some(parent),
    }
}

/// Makes a typed or dragged path absolute. `input` may be quoted, contain shell escapes, or start with `~`.
pub fn resolve_input(info: &SessionInfo, input: &str) -> String {
    let input = input.trim();
    let unquoted = ['"', '\''].iter().find_map(|quote| input.strip_circumfix(*quote, *quote));
    let path = match unquoted {
        Some(path) => path.to_owned(),
        None if info.is_windows => input.to_owned(),
        None => remove_shell_escapes(input),
    };
    match path.as_bytes() {
        [b'~'] => info.home_directory.clone(),
        [b'~', b'/' | b'\\', ..] => join(&info.home_directory, path[2..].trim_start_matches('/')),
        [b'.', b'/' | b'\\', ..] => join(&info.cwd, path[2..].trim_start_matches('/')),
        _ if is_absolute(&path) => path,
        _ => join(&info.cwd, &path),
    }
}

fn remove_shell_escapes(input: &str) -> String {
    let mut segments = input.split('\\');
    let mut path = segments.next().unwrap_or_default().to_owned();
    for segment in segments {
        if !segment.starts_with(|character| SHELL_SPECIAL_CHARACTERS.contains(character)) {
            path.push('\\');
        }
        path += segment;
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_quoted_escaped_and_relative_input() {
        let unix = SessionInfo { home_directory: "/home/me".into(), cwd: "/".into(), ..SessionInfo::default() };
        let windows = SessionInfo {
            home_directory: r"C:\Users\me".into(),
            cwd: r"D:\work".into(),
            is_windows: true,
            ..SessionInfo::default()
        };
        for (info, input, expected) in [
            (&unix, "~/my tools/rtk", "/home/me/my tools/rtk"),
            (&unix, r"/my\ tools/rtk ", "/my tools/rtk"),
            (&unix, r"/Tom\'s\ 專案\ \(1\)/a\b", r"/Tom's 專案 (1)/a\b"),
            (&unix, "'./a b'", "/a b"),
            (&unix, "~other", "/~other"),
            (&windows, r#""C:\Program Files\rtk.exe""#, r"C:\Program Files\rtk.exe"),
            (&windows, r"~\bin\rtk.exe", r"C:\Users\me\bin\rtk.exe"),
            (&windows, r"c:\(old)\專案", r"c:\(old)\專案"),
            (&windows, r"\\server\share\a b", r"\\server\share\a b"),
            (&windows, "rtk.exe", r"D:\work\rtk.exe"),
        ] {
            assert_eq!(resolve_input(info, input), expected);
        }
    }

    #[test]
    fn ancestors_end_at_the_root() {
        let list_ancestors =
            |path| std::iter::successors(get_parent(path), |path| get_parent(path)).collect::<Vec<_>>();
        assert_eq!(list_ancestors("/a/b/"), ["/a", "/"]);
        assert_eq!(list_ancestors(r"C:\a\b"), [r"C:\a", r"C:\"]);
        assert_eq!(list_ancestors("c:/a"), ["c:/"]);
        assert_eq!(list_ancestors(r"\\server\share\a\b"), [r"\\server\share\a", r"\\server\share"]);
        assert_eq!(list_ancestors("//server/share/a"), ["//server/share"]);
        assert_eq!(list_ancestors(r"\\?\C:\a"), [r"\\?\C:\"]);
    }
}
