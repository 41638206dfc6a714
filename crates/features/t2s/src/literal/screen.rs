//! Recognizes lines that were pasted from a screen or a document. Pi does not mark pasted text.

use std::ops::Range;

use chinese::is_han;
use prose::{PhraseSet, Span, phrase_set, sentence};

use super::clause::is_instruction;
use crate::reason::ProtectionReason;

/// The minimum number of consecutive labels that are treated as a pasted menu or form.
const MIN_MENU_LINE_COUNT: usize = 3;
const MAX_MENU_LINE_BYTES: usize = 30;
/// A longer line is a paragraph, which does not introduce or refer to pasted text as a whole.
const MAX_REFERENCE_BYTES: usize = 150;

/// Words for displayed text and for the act of displaying or supplying it.
static TEXT_WORDS: PhraseSet = phrase_set! {
    "画面" "萤幕" "视窗" "显示" "出现" "跳出" "弹出" "看到" "收到" "回了" "回复" "回我" "写着" "写上" "提示" "讯息" "通知"
    "内容" "内文" "文字" "文案" "标题" "名称" "名单" "选项" "选单" "栏位" "按钮" "标签" "分类" "状态" "公告" "范本" "模板"
    "改成" "改为" "换成" "写" "说" "贴" "放" "跳" "喷" "加到" "加进" "写进" "长这样" "这句"
};

/// Verbs whose object is on the next line if they end a line.
static TRANSITIVE_VERBS: PhraseSet =
    phrase_set! { "显示" "出现" "跳出" "看到" "收到" "回了" "写着" "改成" "改为" "换成" "这个" "写" "说" "是" };

static FORWARD_REFERENCES: PhraseSet = phrase_set! { "下面" "以下" "如下" "底下" "下列" "这些" "这样" "这段" "这几" };

static BACKWARD_REFERENCES: PhraseSet = phrase_set! {
    "上面这" "上面那" "上面是" "上面的" "以上是" "这是" "什么意思" "这个错误" "这个讯息" "这则" "这个提示"
    "这个警告" "这个画面" "这句" "这段文字" "这段话" "这行" "这些字" "截图" "是这样" "会这样" "这要" "这该" "这怎么"
    "这个怎么" "出现这" "跳出这" "跳这" "显示这" "看到这"
};

static STATUS_WORDS: PhraseSet = phrase_set! {
    "失败" "成功" "不存在" "不足" "无法" "无效" "找不到" "查无" "已过期" "已被" "中断" "逾时" "正在" "尚未" "尚无"
};

struct Line<'a> {
    range: Range<usize>,
    /// The trimmed text, or an empty string if the line ends in a syntax span.
    text: &'a str,
    starts_paragraph: bool,
}

/// Returns the unsorted spans of the pasted lines of `text`. Only lines that end in `prose_ranges` are examined.
pub(super) fn find_screen_text(text: &str, prose_ranges: &[Range<usize>]) -> Vec<Span<ProtectionReason>> {
    if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
        return Vec::new();
    }
    let mut lines = split_lines(text);
    for line in &mut lines {
        let range_index = prose_ranges.partition_point(|range| range.end < line.range.end);
        if prose_ranges.get(range_index).is_none_or(|range| range.start >= line.range.end) {
            line.text = "";
        }
    }
    let mut blocks: Vec<&[Line]> = lines
        .chunk_by(|previous, line| is_menu_item(previous.text) && is_menu_item(line.text))
        .filter(|block| block.len() >= MIN_MENU_LINE_COUNT)
        .collect();
    if let Some(index) = lines.iter().position(|line| introduces_text(line.text)) {
        blocks.push(trim_final_instruction(&lines[index + 1..]));
    }
    if let Some(index) = lines.iter().rposition(|line| refers_to_previous_text(line.text)) {
        // Text before a code block or a log is not what the line refers to.
        blocks.extend(lines[..index].rsplit(|line| line.text.is_empty()).next());
    }
    for (index, line) in lines.iter().enumerate() {
        // Before a code block or a log, such a line is the user's summary of it.
        let precedes_syntax = lines.get(index + 1).is_some_and(|next| next.text.is_empty());
        if !precedes_syntax && is_status_message(line.text) {
            blocks.push(std::slice::from_ref(line));
        }
    }
    blocks.into_iter().filter_map(create_span).collect()
}

fn create_span(lines: &[Line]) -> Option<Span<ProtectionReason>> {
    Some(Span { start: lines.first()?.range.start, end: lines.last()?.range.end, reason: ProtectionReason::Screen })
}

/// Returns the non-blank lines of `text`.
fn split_lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut starts_paragraph = true;
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        let is_inside_crlf = start == end && text[..end].ends_with('\r') && text[end..].starts_with('\n');
        let trimmed = text[start..end].trim_start_matches('\u{feff}').trim();
        if !trimmed.is_empty() {
            lines.push(Line { range: start..end, text: trimmed, starts_paragraph });
            starts_paragraph = false;
        } else if !is_inside_crlf {
            starts_paragraph = true;
        }
        start = end + 1;
    }
    lines
}

/// Matches a line such as `存檔失敗：磁碟空間不足`, which has no pronoun or question.
fn is_status_message(line: &str) -> bool {
    line.len() <= MAX_REFERENCE_BYTES
        && line.starts_with(is_han)
        && STATUS_WORDS.matches_anywhere(line)
        && !line.contains(['我', '你', '这'])
        && !sentence::is_question(line)
        && !is_instruction(line)
}

fn is_menu_item(line: &str) -> bool {
    (1..=MAX_MENU_LINE_BYTES).contains(&line.len()) && line.chars().all(is_han) && !sentence::is_sentence(line)
}

/// Returns whether the last sentence of `line` announces text, as `機器人回了下面這些` and `選項如下：` do.
fn introduces_text(line: &str) -> bool {
    let ending = &line[line.ceil_char_boundary(line.len().saturating_sub(MAX_REFERENCE_BYTES))..];
    let last_sentence = ending.trim_suffix('。').rsplit('。').next().unwrap_or(ending);
    let is_incomplete = line.ends_with(['：', ':']) || TRANSITIVE_VERBS.matches_end(line);
    let refers_forward = FORWARD_REFERENCES.matches_anywhere(last_sentence) && !last_sentence.contains('吗');
    (is_incomplete || refers_forward) && TEXT_WORDS.matches_anywhere(last_sentence)
}

fn refers_to_previous_text(line: &str) -> bool {
    BACKWARD_REFERENCES.matches_anywhere(&line[..line.floor_char_boundary(MAX_REFERENCE_BYTES)])
}

/// Returns the span of the text before the space at `offset`, if the words after the space refer to that text.
pub(super) fn find_referenced_text(text: &str, offset: usize) -> Option<Span<ProtectionReason>> {
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(MAX_REFERENCE_BYTES))..offset];
    let after = text[offset..].strip_prefix(' ')?;
    let comment = after[..after.floor_char_boundary(MAX_REFERENCE_BYTES)].split([' ', '\n', '\r']).next()?;
    let pasted = before.rsplit(['\n', '\r', '\u{feff}']).next()?;
    let is_referenced = refers_to_previous_text(comment) && !is_instruction(pasted) && !pasted.contains('这');
    is_referenced.then_some(Span { start: offset - pasted.len(), end: offset, reason: ProtectionReason::Screen })
}

/// Removes the last of several `lines` if it is the user's instruction about the others.
fn trim_final_instruction<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    match lines.split_last() {
        Some((last, rest)) if !rest.is_empty() && last.starts_paragraph && is_instruction(last.text) => rest,
        _ => lines,
    }
}
