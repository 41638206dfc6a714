//! Heuristics that distinguish a Chinese sentence from an identifier, a value or a program's message.
//!
//! Every list contains both scripts, so that converted text has the same spans as the original.

use phf::{Set, phf_set};

use crate::scan::{starts_with_byte, take_prefix};
use crate::{PhraseSet, phrase_set};

static QUESTION_MARKERS: PhraseSet = phrase_set! {
    "？" "嗎" "吗" "呢" "什麼" "什么" "甚麼" "為何" "为何" "為啥" "为啥" "怎" "如何" "哪" "幫我" "帮我" "幫忙" "帮忙"
    "請問" "请问" "麻煩" "麻烦" "謝謝" "谢谢" "點解" "点解" "咩"
};

/// Pronouns, references to the conversation, and modal words.
static CONVERSATIONAL_WORDS: PhraseSet = phrase_set! {
    "我" "你" "這" "这" "吧" "上面" "以上" "下面" "以下" "如下" "應該" "应该" "好像" "卻" "却"
};

static SENTENCE_OPENERS: PhraseSet = phrase_set! {
    "請" "请" "然後" "然后" "結果" "结果" "接著" "接着" "但" "可是" "不過" "不过" "之後" "之后" "所以" "而且" "另外"
    "把" "先" "再" "還" "还" "又" "一直" "就" "都"
};

/// Words that continue a sentence after a technical term, as in `import 的順序` and `npm install 失敗`.
static CONNECTIVES: PhraseSet = phrase_set! {
    "的" "是" "和" "跟" "與" "与" "或" "及" "之" "時" "时" "會" "会" "要" "也" "都" "就" "還" "还" "又" "在" "裡" "裏"
    "里" "後" "后" "前" "中" "很" "太" "不" "沒" "没" "有" "這" "这" "那" "可以" "能" "應該" "应该" "一直" "一下" "來"
    "来" "去" "把" "被" "到" "再" "才" "改" "換" "换" "用" "看" "跑" "試" "试" "找" "然後" "然后" "而" "但" "並" "并"
    "請" "请" "需要" "已經" "已经" "好像" "底下" "下" "上" "即可" "等" "失敗" "失败" "出錯" "出错" "報錯" "报错" "出現"
    "出现" "發生" "发生" "衝突" "冲突" "無法" "无法" "指令" "命令" "參數" "参数" "選項" "选项" "語法" "语法" "語句"
    "语句" "查詢" "查询" "子句" "條件" "条件" "搜尋" "搜寻" "執行" "执行" "級別" "级别" "為" "为" "從" "从" "以" "嘅"
    "唔" "咗"
};

/// Nouns whose first character is a connective or a sentence opener.
static CONNECTIVE_EXCEPTIONS: PhraseSet = phrase_set! {
    "會員" "会员" "會議" "会议" "會計" "会计" "時間" "时间" "時區" "时区" "後端" "后端" "後台" "后台" "前端" "前台"
    "有效" "要求" "請求" "请求" "到期" "還原" "还原" "是否" "中文" "來源" "来源" "用戶" "用户" "上傳" "上传" "下載"
    "下载" "下單" "下单" "等級" "等级" "看板" "試算" "试算" "不良" "能源" "改版" "執行檔" "执行档"
};

/// Particles, conjunctions, pronouns and quantifiers.
static FUNCTION_WORDS: PhraseSet = phrase_set! {
    "的" "了" "是" "這" "这" "那" "把" "很" "太" "我" "你" "們" "们" "沒" "没" "就" "都" "也" "和" "跟" "或" "但" "而"
    "被" "讓" "让" "裡" "裏" "里" "之" "不" "在" "吧" "到" "嘅" "咗" "唔" "喺" "啲"
    "所有" "全部" "一個" "一个" "一些" "每個" "每个" "幾個" "几个" "任何" "其他"
};

/// Verbs and prepositions that precede a name without being part of it, as in `請修改main.rs`.
static NAME_INTRODUCERS: PhraseSet = phrase_set! {
    "的" "把" "在" "是" "和" "跟" "與" "与" "或" "及" "到" "從" "从" "用" "看" "改" "個" "个" "將" "将" "給" "给" "為"
    "为" "成" "於" "于" "了" "下" "讀" "读" "跑" "寫" "写" "有" "讓" "让" "對" "对" "請" "请" "打開" "打开" "開啟" "开启"
    "讀取" "读取" "檢查" "检查" "執行" "执行" "更新" "刪除" "删除" "參考" "参考" "新增" "建立" "重構" "重构" "呼叫"
    "編輯" "编辑" "加上" "加入" "支援" "安裝" "安装"
};

/// Demonstratives that refer to a snippet later in the prompt.
static SNIPPET_REFERENCES: PhraseSet = phrase_set! {
    "這段" "这段" "這句" "这句" "這行" "这行" "這張" "这张" "這串" "这串"
};

static ENGLISH_FUNCTION_WORDS: Set<&str> = phf_set! {
    "the", "The", "a", "an", "I", "to", "into", "is", "are", "does", "should", "in", "for", "from", "with", "when",
    "of", "Why", "What", "How", "Please", "Can",
};

/// Returns whether `character` is full-width sentence punctuation.
pub(crate) fn is_punctuation(character: char) -> bool {
    matches!(character, '，' | '。' | '？' | '！' | '、' | '；' | '：')
}

/// Returns whether `text` contains a question or a polite request.
#[inline(never)]
pub fn is_question(text: &str) -> bool {
    QUESTION_MARKERS.matches_anywhere(text) || text.ends_with('?') && !text.is_ascii()
}

/// Returns whether `text` reads as the user's message to the model rather than as program output.
#[inline(never)]
pub(crate) fn is_conversational(text: &str) -> bool {
    let starts_with_opener = SENTENCE_OPENERS.matches_start(text) && !CONNECTIVE_EXCEPTIONS.matches_start(text);
    starts_with_opener || CONVERSATIONAL_WORDS.matches_anywhere(text) || is_question(text)
}

/// Returns whether `text` continues a sentence about the preceding term.
pub(crate) fn starts_with_connective(text: &str) -> bool {
    CONNECTIVES.matches_start(text) && !CONNECTIVE_EXCEPTIONS.matches_start(text)
}

/// Returns whether `text` has syntax that no identifier has: punctuation, a question, or a connective after a space.
#[inline(never)]
pub(crate) fn has_sentence_syntax(text: &str) -> bool {
    text.contains(is_punctuation) || text.split(' ').skip(1).any(starts_with_connective) || is_question(text)
}

/// Returns whether any heuristic classifies `text` as a sentence.
#[inline(never)]
pub fn is_sentence(text: &str) -> bool {
    FUNCTION_WORDS.matches_anywhere(text)
        || has_sentence_syntax(text)
        || is_conversational(text)
        || starts_with_connective(text)
}

pub(crate) fn refers_to_snippet(text: &str) -> bool {
    SNIPPET_REFERENCES.matches_anywhere(text)
}

/// Returns whether `text` ends with a verb or a preposition that precedes a name.
pub fn ends_with_name_introducer(text: &str) -> bool {
    NAME_INTRODUCERS.matches_end(text)
}

/// Returns whether `text` is an English sentence that only cites Chinese terms, as in `Rename 訂單 to 購物車`.
#[inline(never)]
pub(crate) fn is_english_sentence(text: &str) -> bool {
    let mut english_word_count = 0;
    let mut chinese_word_count = 0;
    let mut has_function_word = false;
    let mut follows_function_word = false;
    let mut ends_with_chinese_clause = false;
    for (index, word) in text.trim_suffix('?').split(' ').filter(|word| !word.is_empty()).enumerate() {
        if word.is_ascii() {
            // A lowercase first word may be a keyword, as in `for 迴圈`.
            let may_be_keyword = index == 0 && !starts_with_byte(word, u8::is_ascii_uppercase);
            follows_function_word = !may_be_keyword && ENGLISH_FUNCTION_WORDS.contains(word);
            has_function_word |= follows_function_word;
            ends_with_chinese_clause = false;
            english_word_count += 1;
            continue;
        }
        let starts_clause = SENTENCE_OPENERS.matches_start(word) || starts_with_connective(word);
        if has_sentence_syntax(word) || starts_clause && !follows_function_word {
            return false;
        }
        ends_with_chinese_clause =
            if follows_function_word { CONVERSATIONAL_WORDS.matches_anywhere(word) } else { is_sentence(word) };
        follows_function_word = false;
        chinese_word_count += 1;
    }
    has_function_word && english_word_count >= chinese_word_count && !ends_with_chinese_clause
}

/// Returns whether `text` starts with an English request to translate or explain the text that follows.
#[inline(never)]
pub(crate) fn is_english_translation_request(text: &str) -> bool {
    let request = take_prefix(text, |byte| byte.is_ascii() && byte != b'\n' && byte != b'\r').trim_ascii_end();
    let lowercase = request.to_ascii_lowercase();
    request.ends_with([':', '?']) && (lowercase.contains("translate") || lowercase.contains(" mean"))
}
