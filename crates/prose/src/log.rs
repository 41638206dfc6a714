//! Recognizes lines of program output.

use phf::{Set, phf_set};

use crate::line::Line;
use crate::scan::{
    contains_any, ends_with_byte, is_identifier_byte, starts_with_byte, starts_with_template, take_ascii_prefix,
    take_prefix, take_suffix,
};
use crate::{PhraseSet, phrase_set, sentence};

static LOG_LEVELS: Set<&str> = phf_set! {
    "ERROR", "ERR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "CRITICAL", "SEVERE", "NOTICE", "PANIC",
    "PASS", "PASSED", "FAIL", "FAILED", "SKIP", "SKIPPED",
};

static ERROR_LABELS: Set<&str> = phf_set! {
    "error", "warning", "warn", "fatal", "Fatal", "panic", "Panic", "exception", "Uncaught", "Unhandled", "Traceback",
    "Caused", "panicked", "Failed", "failed", "hint", "remote",
};

static TEST_STATUSES: Set<&str> = phf_set! {
    "pass", "fail", "skip", "todo", "ok", "ignored", "skipped", "PASSED", "FAILED", "FAIL", "SKIPPED", "ERROR",
};

const TEST_STATUS_SYMBOLS: [char; 14] = ['✓', '✔', '✗', '✕', '✖', '✘', '×', '√', '⎯', '›', '▶', '○', '↓', '﹣'];

pub(crate) static CHINESE_LOG_LEVELS: PhraseSet = phrase_set! {
    "錯誤" "错误" "警告" "致命錯誤" "致命错误" "嚴重錯誤" "严重错误" "嚴重" "严重" "資訊" "资讯" "除錯" "除错" "偵錯"
    "侦错" "例外" "異常" "异常"
};

/// Prefixes of the unlabeled messages that git, PowerShell and cmd.exe print in Chinese locales.
static LOCALIZED_MESSAGES: PhraseSet = phrase_set! {
    "位於分支" "位于分支" "您的分支" "尚未暫存以備" "尚未暂存以备" "要提交的變更" "要提交的变更" "未追蹤的檔案"
    "未追踪的档案" "不是內部或外部" "不是内部或外部" "系統找不到指定" "系统找不到指定" "存取被拒。"
};

/// The first characters of connectives that also start error messages, such as 無法 and 找不到.
static MESSAGE_OPENERS: PhraseSet = phrase_set! {
    "無" "无" "找" "不" "沒" "没" "請" "请" "執" "执" "查" "發" "发" "參" "参"
};

/// Nouns that make a preceding log level the topic of a sentence, as in `DEBUG 訊息`.
static LOGGING_NOUNS: PhraseSet = phrase_set! { "等級" "等级" "層級" "层级" "模式" "訊息" "讯息" "日誌" "日志" };

/// Returns whether `word` is an exception type, an error label or a log level.
#[inline(never)]
pub(crate) fn is_error_label(word: &str) -> bool {
    ["Error", "Exception", "Warning"].iter().any(|suffix| word.ends_with(suffix))
        || ERROR_LABELS.contains(word)
        || LOG_LEVELS.contains(word)
}

/// Returns whether `line` is program output, regardless of the surrounding lines.
pub(crate) fn is_log_line(line: &Line) -> bool {
    if line.contains_any(":") && starts_with_source_location(line.body) {
        return true;
    }
    match take_ascii_prefix(line.body) {
        "" => is_localized_log_line(line),
        prefix => has_log_prefix(line, prefix),
    }
}

/// Classifies a line that starts with a non-ASCII character.
fn is_localized_log_line(line: &Line) -> bool {
    let body = line.body;
    let is_powershell_location = (body.starts_with("位於 ") || body.starts_with("位于 "))
        && line.contains_any(":")
        && ends_with_byte(body, u8::is_ascii_digit);
    let is_jest_failure = body.starts_with('●') && body.contains('›');
    let bracketed_tag = body.strip_prefix('【').and_then(|rest| rest.split('】').next());
    is_powershell_location
        || is_jest_failure
        || is_test_result(body)
        || bracketed_tag.is_some_and(|tag| LOG_LEVELS.contains(tag))
        || (LOCALIZED_MESSAGES.matches_start(body) || has_chinese_level_label(body)) && !sentence::is_question(body)
}

fn has_chinese_level_label(body: &str) -> bool {
    if !CHINESE_LOG_LEVELS.matches_start(body) {
        return false;
    }
    let label = body.split([':', '：']).next().unwrap_or(body);
    CHINESE_LOG_LEVELS.contains(label) && body.len() > label.len() + '：'.len_utf8()
}

/// Classifies a line by `prefix`, its non-empty ASCII prefix.
#[inline(never)]
fn has_log_prefix(line: &Line, prefix: &str) -> bool {
    let body = line.body;
    let message = &body[prefix.len()..];
    if has_log_tag(body) || has_tool_prefix(body) || LOCALIZED_MESSAGES.matches_start(message) {
        return true;
    }
    if (body.starts_with('(') || ends_with_byte(body, u8::is_ascii_alphabetic)) && is_test_result(body) {
        return true;
    }
    if line.contains_any(":") {
        if has_error_label(prefix) || is_powershell_error(prefix, message) {
            return true;
        }
        if has_timestamp(prefix) && (prefix.split_ascii_whitespace().count() > 2 || !is_user_comment(message)) {
            return true;
        }
    }
    let mut words = prefix.split(|character: char| !character.is_ascii_alphabetic());
    let has_level = words.any(|word| LOG_LEVELS.contains(word)) && !is_about_log_levels(message);
    (has_level || is_listing_row(line, prefix)) && !is_user_comment(message)
}

/// Returns whether `message` is the user's comment on the preceding ASCII text.
fn is_user_comment(message: &str) -> bool {
    sentence::starts_with_connective(message) && !MESSAGE_OPENERS.matches_start(message)
        || sentence::is_question(message)
}

fn is_about_log_levels(message: &str) -> bool {
    LOGGING_NOUNS.matches_start(message) || message.starts_with(sentence::is_punctuation) && !message.starts_with('：')
}

/// Matches only the test runner's markers, because a test name is often a sentence, such as 應該計算總價.
#[inline(never)]
fn is_test_result(body: &str) -> bool {
    if body.starts_with(TEST_STATUS_SYMBOLS) && (ends_with_duration(body) || !sentence::is_question(body)) {
        return true;
    }
    let parenthesized = body.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    if parenthesized.is_some_and(|(status, _)| TEST_STATUSES.contains(status)) {
        return true;
    }
    let last_word = take_suffix(body, |byte| byte.is_ascii_alphabetic());
    body[..body.len() - last_word.len()].ends_with(' ')
        && TEST_STATUSES.contains(last_word)
        && [" ... ", "::", " > "].iter().any(|separator| body.contains(separator))
}

fn ends_with_duration(body: &str) -> bool {
    let before_unit = body.trim_suffix([')', ']']).strip_suffix("ms");
    before_unit.is_some_and(|text| ends_with_byte(text.trim_ascii_end(), u8::is_ascii_digit))
}

/// Matches `[vite]`, `[WARN]`, `[12:00]` and `[錯誤]`, but not a link, a checkbox or an issue title's `[Bug]`.
#[inline(never)]
fn has_log_tag(body: &str) -> bool {
    let Some((tag, rest)) = body.strip_prefix('[').and_then(|rest| rest.split_once(']')) else { return false };
    if rest.starts_with('(') {
        return false;
    }
    is_error_label(tag.trim_ascii())
        || CHINESE_LOG_LEVELS.contains(tag)
        || matches!(tag, "Info" | "Debug" | "Warn" | "OK")
        || is_logger_name(tag) && !rest.starts_with('[') && !sentence::is_question(rest)
}

fn is_logger_name(tag: &str) -> bool {
    if tag.len() <= 2 || !tag.is_ascii() || tag.starts_with('^') {
        return false;
    }
    let is_camel_case =
        tag.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) && tag.bytes().any(|byte| byte.is_ascii_lowercase());
    is_camel_case || starts_with_byte(tag, u8::is_ascii_lowercase) || contains_any(tag, ":./-_")
}

/// Matches stack frames and the line prefixes of rustc, pytest, npm, TAP, `go test` and logcat.
#[inline(never)]
fn has_tool_prefix(body: &str) -> bool {
    const PREFIXES: [&str; 8] =
        ["File \"", "--> ", "E   ", "Uncaught (", "npm error ", "npm warn ", "not ok ", "=== RUN"];
    let is_stack_frame = body.starts_with("at ") && contains_any(body, "(:");
    let is_logcat = matches!(body.as_bytes(), [b'V' | b'D' | b'I' | b'W' | b'E' | b'F', b'/', ..])
        && take_ascii_prefix(body).contains(": ");
    is_stack_frame
        || is_logcat
        || PREFIXES.iter().any(|prefix| body.starts_with(prefix))
        || starts_with_template(body.as_bytes(), "ok 9")
}

/// Matches `src/a.ts:12:` as compilers and grep print it. In `src/a.ts:12 這行`, the user is referring to a line.
#[inline(never)]
fn starts_with_source_location(body: &str) -> bool {
    let first_word = take_prefix(body, |byte| byte != b' ');
    let Some((path, rest)) = first_word.split_once(':') else { return false };
    let position = take_prefix(rest, |byte| byte.is_ascii_digit() || byte == b':');
    if position.len() < 2 || !contains_any(path, "./") || path.contains(sentence::is_punctuation) {
        return false;
    }
    position.ends_with(':')
        || position.matches(':').count() == 1 && starts_with_byte(&rest[position.len()..], u8::is_ascii_alphabetic)
}

#[inline(never)]
fn has_error_label(prefix: &str) -> bool {
    let label = prefix.split_once(": ").map(|(label, _)| label).or(prefix.strip_suffix(':'));
    label.is_some_and(|label| label.split(|character: char| !character.is_ascii_alphanumeric()).any(is_error_label))
}

/// Matches `Get-Item : ...` and `npm : ...`, which have a space on both sides of the colon.
#[inline(never)]
fn is_powershell_error(prefix: &str, message: &str) -> bool {
    let Some((command, _)) = prefix.split_once(" : ") else { return false };
    !command.contains(' ')
        && (contains_any(command, "-.") || starts_with_byte(command, u8::is_ascii_lowercase))
        && !sentence::is_conversational(message)
}

#[inline(never)]
fn has_timestamp(prefix: &str) -> bool {
    const TEMPLATES: [&str; 4] = ["9:99:99", "9-99 99:99", "9/99 99:99", "9T99:99"];
    let bytes = prefix.as_bytes();
    let mut digit_offsets = (0..bytes.len()).filter(|&offset| bytes[offset].is_ascii_digit());
    digit_offsets.any(|offset| TEMPLATES.iter().any(|template| starts_with_template(&bytes[offset..], template)))
}

/// Matches a row of `git log`, `git status` or `ls -l`, or a numbered source line.
#[inline(never)]
fn is_listing_row(line: &Line, prefix: &str) -> bool {
    let prefix = prefix.trim_start_matches(['|', '*', ' ']);
    let first_field = take_prefix(prefix, |byte| is_identifier_byte(byte) || b"-?@".contains(&byte));
    let rest = &prefix[first_field.len()..];
    let last_field = prefix.strip_suffix(' ').map_or("", |fields| take_suffix(fields, |byte| byte != b' '));

    let is_number = !first_field.is_empty() && first_field.bytes().all(|byte| byte.is_ascii_digit());
    let is_git_status = match first_field {
        "??" | "M" | "MM" | "AM" | "UU" => true,
        "A" | "D" | "R" => rest.starts_with("  ") || line.indent == 1,
        _ => false,
    };
    is_number && rest.trim_ascii_start().starts_with('|')
        || is_commit_hash(last_field)
        || rest.starts_with(' ') && (is_git_status || is_commit_hash(first_field) || is_file_mode(first_field))
}

fn is_file_mode(field: &str) -> bool {
    field.len() >= 10 && field.bytes().all(|byte| b"-dlrwxst@".contains(&byte)) && field.contains('r')
}

#[inline(never)]
fn is_commit_hash(field: &str) -> bool {
    field.len() >= 7
        && field.bytes().all(|byte| byte.is_ascii_hexdigit())
        && field.bytes().any(|byte| byte.is_ascii_digit())
        && field.bytes().any(|byte| byte.is_ascii_alphabetic())
}
