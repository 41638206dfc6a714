//! Recognizes the lines that precede program output: shell prompts and the user's introductions.

use crate::line::Line;
use crate::log::CHINESE_LOG_LEVELS;
use crate::scan::{starts_with_byte, take_ascii_prefix, take_prefix};
use crate::{PhraseSet, phrase_set, sentence};

static OUTPUT_NOUNS: PhraseSet = phrase_set! {
    "訊息" "讯息" "信息" "輸出" "输出" "輸出結果" "输出结果" "執行結果" "执行结果" "日誌" "日志" "報錯" "报错" "程式碼"
    "程式码" "代碼" "代码" "個錯誤" "个错误" "印出"
};

/// Returns whether `body` introduces pasted output or code, as `日誌如下：` does.
pub(super) fn introduces_output(body: &str) -> bool {
    let Some(introduction) = body.strip_suffix(['：', ':']) else { return false };
    let without_copula = ["如下", "是", "為", "为"].iter().find_map(|copula| introduction.strip_suffix(copula));
    let subject = without_copula.unwrap_or(introduction).trim_ascii_end();
    OUTPUT_NOUNS.matches_end(subject)
        || subject.ends_with("log")
        || subject.ends_with("Log")
        // A log level introduces output in `錯誤如下：`, but is only a heading in `錯誤：`.
        || without_copula.is_some_and(|subject| CHINESE_LOG_LEVELS.matches_end(subject))
}

/// Returns whether `line` starts with the prompt of a shell or an interpreter.
pub(super) fn has_shell_prompt(line: &Line) -> bool {
    let body = line.body;
    if body.starts_with(">>> ") {
        return true;
    }
    if let Some(command) = ["$ ", "% ", "❯ ", "➜ "].iter().find_map(|symbol| body.strip_prefix(symbol)) {
        return is_command_line(command);
    }
    line.contains_any("$#>%") && starts_with_byte(body, u8::is_ascii) && has_named_prompt(body)
}

/// Distinguishes a command from a sentence about the preceding symbol. A program's name is ASCII or a path.
fn is_command_line(text: &str) -> bool {
    starts_with_byte(text, u8::is_ascii)
        || text.bytes().any(|byte| byte.is_ascii_graphic())
            && !sentence::is_sentence(take_prefix(text, |byte| !byte.is_ascii()))
}

/// Matches `PS C:\>`, `user@host:~$` and `mysql>`, with an optional `(venv)` prefix.
#[inline(never)]
fn has_named_prompt(body: &str) -> bool {
    let environment = body.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    let body = environment.map_or(body, |(_, rest)| rest);
    let first_word = take_prefix(body, |byte| byte != b' ');

    let is_windows_prompt = body.starts_with("PS ") || first_word.get(1..3) == Some(":\\");
    if is_windows_prompt && body.contains('>') {
        return true;
    }
    let has_host_name = take_ascii_prefix(first_word).contains('@');
    if has_host_name && ["$ ", "# ", " % "].iter().any(|symbol| body.contains(symbol)) {
        return true;
    }
    let Some(program) = first_word.strip_suffix(['>', '$']).or(first_word.strip_suffix("=#")) else { return false };
    starts_with_byte(program, u8::is_ascii_lowercase)
        && program.is_ascii()
        && !program.contains('<')
        && !program.ends_with('-')
}
