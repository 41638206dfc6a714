//! Recognizes an unquoted Chinese name by the adjacent words: `cd 專案`, `FROM 訂單`, `把 備份 資料夾刪掉`.

use phf::{Set, phf_set};

use super::word::{has_extension, take_leading_word};
use crate::keywords::{SHELL_COMMANDS, SQL_KEYWORDS};
use crate::scan::{
    ends_with_han, limit_lookahead, limit_lookbehind, starts_with_han, take_ascii_prefix, take_prefix, take_suffix,
};
use crate::span::{Reason, Span};
use crate::{PhraseSet, phrase_set, sentence};

const MAX_NAME_BYTES: usize = 60;
const MAX_KEYWORD_BYTES: usize = 24;
/// The maximum distance between a name and the command, query keyword or file name that identifies it.
const MAX_CONTEXT_BYTES: usize = 200;

/// Commands whose first operand is a path or a pattern.
static COMMANDS_WITH_OPERAND: Set<&str> = phf_set! {
    "cd", "ls", "cat", "cp", "mv", "rm", "mkdir", "rmdir", "touch", "echo", "grep", "rg",
};

/// Commands whose second operand is a path.
static COMMANDS_WITH_TWO_OPERANDS: Set<&str> = phf_set! { "cp", "mv", "ln", "scp", "chmod", "chown", "chgrp" };

/// Subcommands whose operand is a name.
static SUBCOMMANDS: Set<&str> = phf_set! {
    "add", "checkout", "switch", "branch", "merge", "rebase", "tag", "origin", "run", "logs", "exec", "restart",
};

/// Nouns for things that have names.
static CATEGORY_NOUNS: PhraseSet = phrase_set! {
    "資料夾" "资料夹" "文件夾" "文件夹" "目錄" "目录" "路徑" "路径" "分支" "欄位" "栏位" "字段" "變數" "变数" "變量"
    "变量" "常數" "常数" "函式" "函數" "函数" "類別" "类别" "資料表" "资料表" "工作表" "按鈕" "按钮" "字串" "標籤" "标签"
    "關鍵字" "关键字" "底下"
};

static DEMONSTRATIVES: PhraseSet = phrase_set! { "這個" "这个" "那個" "那个" };

static NAMING_VERBS: PhraseSet = phrase_set! { "名為" "名为" "叫做" "叫" "搜尋" "搜寻" "搜索" };

static REPLACEMENT_VERBS: PhraseSet = phrase_set! {
    "改成" "改為" "改为" "換成" "换成" "替換成" "替换成" "替換為" "替换为" "取代為" "取代为" "取代成"
};

/// Returns the span of the word at `start`, which follows a space, if it is a name.
///
/// `follows_argument` is whether the previous word is a command argument.
#[inline(never)]
pub(super) fn find_bare_name(text: &str, start: usize, follows_argument: bool) -> Option<Span> {
    let before = &text[..start - 1];
    let previous_word = take_suffix(limit_lookbehind(before, MAX_KEYWORD_BYTES), |byte| byte.is_ascii_graphic());
    let syntax_reason =
        if follows_argument { Some(Reason::Command) } else { classify_operand(text, start, previous_word) };
    let follows_chinese = ends_with_han(before) || before.ends_with(sentence::is_punctuation);
    let follows_keyword = matches!(previous_word, "const" | "let" | "var" | "if" | "int");
    if syntax_reason.is_none() && !follows_chinese && !follows_keyword {
        return None;
    }

    let word = take_leading_word(limit_lookahead(&text[start..], MAX_NAME_BYTES + char::MAX_LEN_UTF8));
    if word.len() > MAX_NAME_BYTES || word.is_ascii() {
        return None;
    }
    let end = start + word.len();
    let after = limit_lookahead(text[end..].strip_prefix(' ').unwrap_or_default(), MAX_CONTEXT_BYTES);
    let precedes_file_name = || has_extension(take_leading_word(after));
    let reason = if is_operator(take_prefix(limit_lookahead(after, 4), |byte| byte.is_ascii_punctuation())) {
        Reason::Code
    } else if let Some(reason) = syntax_reason {
        // A search pattern or a commit message is an argument even if it reads as a sentence.
        let is_pattern =
            reason == Reason::Command && precedes_file_name() && !sentence::ends_with_name_introducer(word);
        let is_commit_message = matches!(previous_word, "-m" | "-am") && !sentence::starts_with_connective(word);
        if is_pattern || is_commit_message {
            return Some(Span { start, end, reason });
        }
        reason
    } else if follows_chinese && is_used_as_name(before, word, after) {
        if word.contains('/') || precedes_file_name() { Reason::Path } else { Reason::Name }
    } else {
        return None;
    };
    (!sentence::is_sentence(word)).then_some(Span { start, end, reason })
}

fn is_operator(word: &str) -> bool {
    matches!(word, "=" | "==" | "===" | "!=" | "!==" | "+=" | "-=" | ":=" | ">=" | "<=" | "&&" | "||")
}

/// Returns a reason if the ASCII `previous_word` makes the word at `start` an operand of a command or an expression.
fn classify_operand(text: &str, start: usize, previous_word: &str) -> Option<Reason> {
    if previous_word.is_empty() {
        return None;
    }
    if expects_argument(&text[..start - 1], previous_word, &text[start..]) {
        return Some(Reason::Command);
    }
    let is_code = is_operator(previous_word)
        || SQL_KEYWORDS.contains(previous_word)
        || is_in_lowercase_query(text, start, previous_word);
    is_code.then_some(Reason::Code)
}

/// Lowercase SQL keywords are common English words, so a query must have both `select` and `from`.
fn is_in_lowercase_query(text: &str, start: usize, previous_word: &str) -> bool {
    if !matches!(previous_word, "select" | "from" | "where" | "join" | "by") {
        return false;
    }
    let before = limit_lookbehind(&text[..start], MAX_CONTEXT_BYTES);
    let context = limit_lookahead(&text[start - before.len()..], 2 * MAX_CONTEXT_BYTES);
    before.contains("select ") && context.contains(" from ")
}

/// Returns whether `before`, which ends with `previous_word`, is a command whose next argument starts `after`.
fn expects_argument(before: &str, previous_word: &str, after: &str) -> bool {
    if COMMANDS_WITH_OPERAND.contains(previous_word) {
        return true;
    }
    let context = limit_lookbehind(before, MAX_CONTEXT_BYTES);
    let command_line = take_suffix(context, |byte| byte == b' ' || byte.is_ascii_graphic());
    if command_line.trim_ascii_start().len() == previous_word.len() {
        return false;
    }
    let mut operands = command_line.rsplit(' ').skip(1).filter(|word| !word.starts_with('-'));
    if operands.next().is_some_and(|program| COMMANDS_WITH_TWO_OPERANDS.contains(program)) {
        return true;
    }
    let follows_flag =
        previous_word.len() > 1 && previous_word.starts_with('-') && !previous_word.ends_with(['-', '>']);
    // After a script name, only trailing whitespace distinguishes an argument from the rest of the sentence.
    let follows_script = has_extension(previous_word) && {
        let argument = take_leading_word(limit_lookahead(after, MAX_NAME_BYTES));
        after.as_bytes().get(argument.len()).is_none_or(u8::is_ascii_whitespace)
    };
    (follows_flag || follows_script || SUBCOMMANDS.contains(previous_word))
        && command_line.split(' ').any(|word| SHELL_COMMANDS.contains(word))
}

/// Returns whether the space-delimited `word` between `before` and `after` is a name.
fn is_used_as_name(before: &str, word: &str, after: &str) -> bool {
    CATEGORY_NOUNS.matches_start(DEMONSTRATIVES.strip_prefix(after).unwrap_or(after))
        || CATEGORY_NOUNS.matches_end(before) && !after.is_empty()
        || NAMING_VERBS.matches_end(before)
        || is_replacement_operand(before, after)
        || has_identifier_syntax(word)
        || starts_file_name(word, after)
}

/// Matches either operand of `舊名 改成 新名`.
fn is_replacement_operand(before: &str, after: &str) -> bool {
    const MAX_VERB_BYTES: usize = 12;
    let next_word = take_prefix(limit_lookahead(after, MAX_VERB_BYTES), |byte| byte != b' ');
    let previous_word = limit_lookbehind(before, MAX_VERB_BYTES).rsplit_once(' ').map_or("", |(_, word)| word);
    REPLACEMENT_VERBS.contains(next_word) || REPLACEMENT_VERBS.contains(previous_word)
}

/// Matches `get訂單` and `訂單.總額`.
fn has_identifier_syntax(word: &str) -> bool {
    matches!(take_ascii_prefix(word), "get" | "set" | "is" | "on" | "has" | "handle" | "test" | "use")
        || word.split_once('.').is_some_and(|(object, member)| ends_with_han(object) && starts_with_han(member))
}

/// Matches the first word of `會議 記錄.md` and of `截圖 2026-03-01 下午3.22.01.png`.
fn starts_file_name(word: &str, after: &str) -> bool {
    let after_date = after.trim_start_matches(|character| matches!(character, '0'..='9' | '-' | ' '));
    starts_with_han(after_date)
        && has_extension(take_leading_word(after_date))
        && !sentence::ends_with_name_introducer(word)
        && !has_extension(word)
}
