//! For each kind of cue, the condition under which its clause contains a literal.

use chinese::is_han;
use prose::{PhraseSet, phrase_set, sentence};

use super::clause::{Clause, Extent};
use super::cues::{CUES, Cue, LiteralCue};
use super::operand::{COLONS, Operand, ends_with_technical_term, strip_all_prefixes};

/// Adverbs and locatives between a noun and its verb.
static ADVERBS: PhraseSet = phrase_set! {
    "就" "要" "都" "请" "先" "则" "也" "只" "再" "统一" "一律" "分别" "依序" "预设" "固定" "直接" "应该" "可以" "帮我" "里" "格式"
};

/// Verbs that assign a value to the directly preceding noun.
static COPULAS: PhraseSet = phrase_set! { "是" "为" "用" "变成" "包含" "包括" "含" "改用" };

/// Verbs that put text at a location which the clause has named.
static PLACEMENT_VERBS: PhraseSet = phrase_set! {
    "加上" "加入" "补上" "放上" "接上" "新增" "加" "补" "放" "接" "标" "写" "打" "改" "设" "给" "带"
};

static CREATION_VERBS: PhraseSet = phrase_set! {
    "新增" "增加" "加上" "加入" "建立" "补上" "插入" "加" "多" "开" "放" "做" "建" "补" "写" "塞"
};

static QUANTIFIERS: PhraseSet = phrase_set! { "一个" "一颗" "两个" "两颗" "三个" "几个" "个" "一" "新的" "新" };

/// Words after which a verb states what a program or its user does in some situation.
static SITUATION_ENDINGS: PhraseSet = phrase_set! {
    "就" "时" "时候" "的话" "后" "要" "则" "会" "才" "再" "都" "一直" "直接" "使用者" "用户" "机器人" "终端机" "画面" "预设"
};

static LOCATION_WORDS: PhraseSet = phrase_set! { "哪" "地方" "出处" "里" "档案" "资料库" "专案" };

/// Words that introduce an enumeration of values.
static ENUMERATION_INTRODUCERS: PhraseSet =
    phrase_set! { "：" "是" "有" "放" "加" "分成" "分为" "包含" "包括" "新增" "列" };

/// Nouns for things that are identified by a name.
static NAMED_ENTITIES: PhraseSet = phrase_set! {
    "帐号" "店" "公司" "客户" "会员" "使用者" "人" "商品" "按钮" "栏位" "选项" "分类" "标签" "状态" "角色" "字串" "名字"
    "名称" "关键字" "资料夹" "工作表" "讯息"
};

static PERSON_NOUNS: PhraseSet = phrase_set! {
    "客户" "会员" "使用者" "用户" "员工" "学生" "同事" "作者" "联络人" "收件人" "负责人"
};

/// Titles, and the 著 of an author's credit, which conversion turns into the particle 着.
static NAME_SUFFIXES: PhraseSet = phrase_set! { "先生" "小姐" "经理" "老师" "医师" "着" };

/// Rejects frequent cues by the adjacent words alone, which avoids the search for their clause.
pub(super) fn may_have_literal(kind: LiteralCue, before: &str, after: &str) -> bool {
    match kind {
        LiteralCue::Demonstrative => NAMED_ENTITIES.matches_start(after),
        LiteralCue::Measure => CREATION_VERBS.matches_end(before),
        _ => true,
    }
}

/// Returns the extent of the literal in `clause`, whose cue is of this `kind`, or `None` if it has no literal.
pub(super) fn find_literal_extent(clause: &Clause, kind: LiteralCue) -> Option<Extent> {
    match kind {
        LiteralCue::Replace => match_replacement(clause),
        LiteralCue::Name => Some(Operand::parse_object(clause.after)?.select_extent(Extent::Clause)),
        // `顯示一個對話框` describes the output, whereas `顯示一個A的對話框` may quote it.
        LiteralCue::Display if clause.after.starts_with("一个") && !clause.after.contains('的') => None,
        LiteralCue::Display => Some(Operand::parse_literal(clause.after)?.select_extent(Extent::Sentence)),
        // In `讀/寫`, the verb is one of two alternatives.
        LiteralCue::Write if clause.before.ends_with('/') => None,
        LiteralCue::Write => match_weak_object(clause.after),
        LiteralCue::Output => match_output(clause),
        LiteralCue::Lookup => is_text_lookup(clause).then_some(Extent::Clause),
        LiteralCue::TextNoun => match_value(clause).or_else(|| match_placement(clause)),
        LiteralCue::LabeledNoun => {
            match_value(clause).or_else(|| match_placement(clause)).or_else(|| match_creation(clause))
        }
        LiteralCue::EnglishTerm => match_value(clause).or_else(|| match_weak_object(clause.after.trim_prefix("一下"))),
        LiteralCue::LocationNoun => match_placement(clause),
        LiteralCue::Measure => Some(Operand::parse_object(clause.after)?.select_extent(Extent::Sentence)),
        LiteralCue::Condition => compares_with_value(clause).then_some(Extent::Clause),
        LiteralCue::Enumeration => enumerates_values(clause).then_some(Extent::Clause),
        LiteralCue::Demonstrative => follows_name(clause).then_some(Extent::Clause),
        LiteralCue::Substitution => follows_substitute(clause).then_some(Extent::Clause),
        LiteralCue::Citation => clause.before.trim_end().ends_with(is_han).then_some(Extent::Clause),
        LiteralCue::ProductWording => Some(Extent::Message),
        LiteralCue::ProperName => Some(Extent::Clause),
        LiteralCue::AmbiguousSurname => is_personal_name(clause).then_some(Extent::Clause),
    }
}

fn match_replacement(clause: &Clause) -> Option<Extent> {
    let replacement = Operand::parse(clause.after)?;
    let mut preceding_cues = CUES.find_iter(clause.before);
    let replaces_text = preceding_cues.any(|(_, cue)| matches!(cue, Cue::Genre | Cue::Literal(LiteralCue::TextNoun)));
    if replaces_text || replacement.follows_colon {
        return Some(replacement.select_extent(Extent::Sentence));
    }
    let is_description = !replacement.text.starts_with(is_han)
        || replacement.describes_behavior()
        || ends_with_technical_term(clause.before);
    (!is_description).then_some(Extent::Clause)
}

/// Matches `失敗時回A`, `把A改B`, and `選A的人`.
fn match_output(clause: &Clause) -> Option<Extent> {
    let before = clause.before.trim_end();
    let has_context = match clause.cue_text() {
        "改" => before.contains(['把', '将']) && !before.ends_with('修'),
        "选" => clause.after.contains('的'),
        _ => SITUATION_ENDINGS.matches_end(before),
    };
    if has_context { match_weak_object(clause.after) } else { None }
}

/// Matches `text`, which follows a weak cue, unless it has any sign of a description.
fn match_weak_object(text: &str) -> Option<Extent> {
    let object = Operand::parse_after_short_verb(text).filter(|object| !object.may_be_description())?;
    Some(object.select_extent(Extent::Sentence))
}

/// Matches `用A代替`.
fn follows_substitute(clause: &Clause) -> bool {
    let substitute =
        clause.before.rsplit_once(['用', '以']).and_then(|(_, substitute)| Operand::parse_literal(substitute));
    substitute.is_some_and(|substitute| !substitute.may_be_description())
}

fn is_text_lookup(clause: &Clause) -> bool {
    let refers_to_location =
        [clause.before, clause.cue_text(), clause.after].iter().any(|text| LOCATION_WORDS.matches_anywhere(text));
    refers_to_location && Operand::parse_literal(clause.after.trim_prefix("一下").trim_prefix('出')).is_some()
}

/// Matches a noun followed by its value, as in `標題是A`, `選項：A` and `檔名有A的`, or by an enumeration.
fn match_value(clause: &Clause) -> Option<Extent> {
    let after_copula = COPULAS.strip_prefix(strip_all_prefixes(&ADVERBS, clause.after).trim_start());
    if after_copula.is_some() || clause.after.starts_with(COLONS) {
        return Some(Operand::parse_object(after_copula.unwrap_or(clause.after))?.select_extent(Extent::Sentence));
    }
    if let Some((value, _)) = clause.after.strip_prefix('有').and_then(|rest| rest.split_once('的')) {
        return Operand::parse_literal(value).map(|_| Extent::Clause);
    }
    let has_enumeration = clause.after.contains('、') || clause.get_next_clause().contains('、');
    (has_enumeration && !clause.after.starts_with('、')).then_some(Extent::Sentence)
}

/// Matches a noun followed by a verb that puts text there, as in `頁尾加上A`.
fn match_placement(clause: &Clause) -> Option<Extent> {
    let (verb, ()) = PLACEMENT_VERBS.find(clause.after)?;
    let operand = strip_all_prefixes(&QUANTIFIERS, &clause.after[verb.end..]);
    let operand = Operand::parse_after_short_verb(operand).filter(|operand| !operand.describes_behavior())?;
    Some(operand.select_extent(Extent::Sentence))
}

/// Matches a creation verb with a label before or after the noun: `新增一個A按鈕`, `加一個角色A`.
fn match_creation(clause: &Clause) -> Option<Extent> {
    let (verb, ()) = CREATION_VERBS.find(clause.before)?;
    let modifier = strip_all_prefixes(&QUANTIFIERS, &clause.before[verb.end..]);
    // A verb of one character is often part of another word, unless a quantifier follows it.
    if clause.before[verb.clone()].chars().count() == 1 && !QUANTIFIERS.matches_start(&clause.before[verb.end..]) {
        return None;
    }
    let has_label = match modifier.trim() {
        "" => Operand::parse_object(clause.after).is_some(),
        _ => modifier.ends_with(is_han),
    };
    has_label.then_some(Extent::Clause)
}

fn compares_with_value(clause: &Clause) -> bool {
    let Some((subject, value)) = clause.after.split_once(['是', '为']) else { return false };
    !subject.is_empty() && Operand::parse_literal(value).is_some()
}

fn enumerates_values(clause: &Clause) -> bool {
    let is_introduced = clause.before.contains(':') || ENUMERATION_INTRODUCERS.matches_anywhere(clause.before);
    is_introduced && !ends_with_technical_term(clause.before)
}

/// Matches `A這個帳號`, but not `刪除這個帳號`.
fn follows_name(clause: &Clause) -> bool {
    clause.before.ends_with(is_han) && !sentence::ends_with_name_introducer(clause.before)
}

/// Returns whether the cue follows a noun for a person, or precedes a given name and a title.
fn is_personal_name(clause: &Clause) -> bool {
    let mut suffix_offsets = clause.after.char_indices().take(3).map(|(offset, _)| offset);
    PERSON_NOUNS.matches_end(clause.before.trim_end())
        || suffix_offsets.any(|offset| NAME_SUFFIXES.matches_start(&clause.after[offset..]))
}
