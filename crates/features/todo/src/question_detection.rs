//! Detects a reply that requests input from the user.
//!
//! A model interprets a reminder after its question as approval, whereas a missed reminder costs one extra prompt. The
//! rules therefore prefer false positives: any question, direct address, or mention of waiting or of a choice matches.

use std::sync::LazyLock;

use regex::Regex;

/// Whole words that address the user, make a polite request, or name something to wait for.
const REQUEST_WORDS: &[&str] = &[
    "you",
    "your",
    "yours",
    "please",
    "kindly",
    "await",
    "awaits",
    "awaiting",
    "waiting",
    "wait",
    "confirmation",
    "approval",
    "decision",
    "permission",
    "clarification",
    "guidance",
    "whether",
    "vous",
    "votre",
    "tu",
    "usted",
    "você",
    "bitte",
    "bescheid",
    "veuillez",
    "dime",
    "mohon",
];
/// Lowercase phrases with the same meaning, which match as substrings.
const REQUEST_PHRASES: &[&str] = &[
    "let me know",
    "tell me",
    "say the word",
    "go-ahead",
    "sign-off",
    "standing by",
    "yes or no",
    "yes/no",
    "y/n",
    "before i ",
    "i need ",
    "n't continue",
    "not continue",
    "n't proceed",
    "not proceed",
    "should i ",
    "shall i ",
    "should we ",
    "shall we ",
    "你",
    "您",
    "还是",
    "還是",
    "是否",
    "告诉我",
    "告訴我",
    "等待",
    "待确认",
    "待確認",
    "ください",
    "お願いします",
    "お待ち",
    "주세요",
    "주십시오",
    "por favor",
    "avísame",
    "me avise",
    "merci de ",
    "dites-moi",
    "dis-moi",
    "fammi sapere",
    "per favore",
    "laat me weten",
    "daj znać",
    "proszę",
    "lütfen",
    "vui lòng",
    "hãy cho",
    "silakan",
    "пожалуйста",
    "подтверди",
    "сообщите",
    "дайте знать",
    "выбери",
    "будь ласка",
    "يرجى",
    "الرجاء",
    "أخبرني",
    "لطفا",
    "בבקשה",
    "कृपया",
    "बताइए",
    "बताएं",
    "กรุณา",
    "โปรด",
];
/// Words that make a sentence a request when they start it.
const IMPERATIVE_WORDS: &[&str] = &[
    "confirm", "choose", "pick", "select", "reply", "respond", "answer", "approve", "decide", "say", "type", "enter",
    "paste", "provide", "which",
];
/// Particles that make a sentence a question when they end it.
const QUESTION_PARTICLES: &[&str] =
    &["吗", "嗎", "呢", "すか", "せんか", "ょうか", "까요", "나요", "니까", "ไหม", "ไหมครับ", "ไหมคะ", "หรือไม่"];
const NON_ASCII_QUESTION_MARKS: &[char] = &['？', '¿', '؟', '՞', '፧', '\u{37e}', '‽', '⁇', '⁈', '⁉', '﹖', '❓', '❔'];

/// Matches a fenced block or an inline code span. An unclosed delimiter does not match.
static CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)```.*?```|`[^`\n]+`").expect("the pattern is a valid constant"));

/// Returns whether the prose of `reply` contains a question or a request.
pub(crate) fn requests_user_input(reply: &str) -> bool {
    let prose = CODE.replace_all(reply, "…").to_lowercase().replace('’', "'");
    prose.lines().any(|line| has_question_mark(line) || has_request(line))
}

fn has_question_mark(line: &str) -> bool {
    // The `?` of a URL or of `a?.b` is followed by an identifier.
    let has_ascii_mark = line
        .split('?')
        .skip(1)
        .any(|remainder| !remainder.trim_prefix('.').starts_with(|c: char| c.is_ascii_alphanumeric()));
    // Greek uses the semicolon as its question mark.
    let has_greek_mark = line.contains(';') && line.contains(|c| matches!(c, '\u{370}'..='\u{3ff}'));
    has_ascii_mark || has_greek_mark || line.contains(NON_ASCII_QUESTION_MARKS)
}

fn has_request(line: &str) -> bool {
    REQUEST_PHRASES.iter().any(|phrase| line.contains(phrase))
        || split_words(line).any(|word| REQUEST_WORDS.contains(&word))
        || has_chinese_request(line)
        || line.split(['.', '!', ':', '。', '！']).any(is_request_sentence)
}

fn is_request_sentence(sentence: &str) -> bool {
    let sentence = sentence.trim_matches(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    split_words(sentence).next().is_some_and(|word| IMPERATIVE_WORDS.contains(&word))
        || QUESTION_PARTICLES.iter().any(|particle| sentence.ends_with(particle))
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

/// Detects 请 ("please") outside the noun 请求 ("request"), and the A-not-A question form, as in 好不好.
fn has_chinese_request(line: &str) -> bool {
    let characters: Vec<char> = line.chars().collect();
    let has_please = characters.array_windows().any(|&[first, second]| matches!(first, '请' | '請') && second != '求');
    let has_a_not_a = characters
        .array_windows()
        .any(|&[first, negation, last]| matches!(negation, '不' | '唔' | '没' | '沒') && first == last);
    has_please || has_a_not_a
}

#[cfg(test)]
mod tests {
    use super::requests_user_input;

    #[test]
    fn detects_questions_and_requests_in_many_languages() {
        for reply in [
            "Should the old table be dropped?",
            "Drop the table?\n\n1. Yes\n2. Keep it\n\nI have changed nothing so far.",
            "**Go on?** The rest is ready.",
            "Shall I run `make clean`?",
            "A stray ` and then: go on?",
            "```\nnever closed\nGo on?",
            "The migration is ready. Let me know when to run it.",
            "Two options remain. Choose one.",
            "I’ll wait. If you’d like, I can push.",
            "I need your API key before I can go on.",
            "I can't continue until you log in to npm.",
            "I need a decision from you on the schema.",
            "Awaiting confirmation to drop the table.",
            "Please log in to npm and then type continue.",
            "Please check the diff and respond with yes or no.",
            "The diff is ready. Respond with OK to go on.",
            "Blocked pending approval.",
            "Drop the table?...",
            "Drop the table?.",
            "你希望用方案A还是方案B。",
            "用方案A還是方案B。",
            "请先登录 npm。",
            "你想唔想我繼續",
            "这样改可不可以",
            "要删除旧表吗？",
            "要删除旧表吗",
            "继续?我先等着",
            "請確認後我再繼續。",
            "続行しますか。",
            "どちらにするか教えてください。",
            "계속할까요",
            "¿Sigo con la migración",
            "Je continue ?",
            "Bitte bestätige den Plan.",
            "Подтвердите удаление.",
            "هل أتابع؟",
            "Να συνεχίσω;",
            "Շարունակե՞մ։",
            "ดำเนินการต่อไหมครับ",
            "क्या मैं जारी रखूँ?",
        ] {
            assert!(requests_user_input(reply), "{reply}");
        }
    }

    #[test]
    fn ignores_statements_and_code() {
        for reply in [
            "",
            "The parser is done; the tests come next.",
            "See https://example.com/a?page=2 and user?.name.",
            "I used `read()?` and `a ? b : c`.",
            "```rust\nlet text = read()?;\n// why?\n```\nThat compiles.",
            "Confirmed the fix. Selection now works.",
            "The layout is done, and `await` is gone from the tuple.",
            "解析器已完成。",
            "请求已加上重试。",
            "旧表不再使用，也没有索引。",
            "テストを追加しました。",
            "Готово.",
        ] {
            assert!(!requests_user_input(reply), "{reply}");
        }
    }
}
