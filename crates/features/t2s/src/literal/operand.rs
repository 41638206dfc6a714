//! Distinguishes an operand that is literal text from one that describes code, data or behavior.

use chinese::is_han;
use prose::{PhraseSet, phrase_set, sentence};

use super::clause::Extent;

pub(super) const COLONS: [char; 2] = ['：', ':'];
const OPENING_QUOTES: [char; 10] = ['「', '『', '“', '”', '‘', '《', '【', '"', '\'', '`'];

/// Words after which the cue is a noun or has no object, as in `顯示的順序` and `搜尋功能`.
static NON_OBJECT_WORDS: PhraseSet = phrase_set! {
    "的" "得" "在" "时" "后" "之" "出来" "起来" "和" "跟" "与" "或" "及" "也" "都" "很" "太" "会不会" "是否" "不是" "吗"
    "呢" "什么" "哪" "怎" "多少" "这" "那" "上面" "下面" "功能" "效能" "速度" "逻辑" "方式" "顺序" "引擎" "框" "页" "结果"
    "条件" "验证" "我" "你" "他" "它" "如下" "来的" "、" "／"
};

/// Words that start like one of `NON_OBJECT_WORDS`, and that start a label or a message.
static OBJECT_WORDS: PhraseSet = phrase_set! {
    "时间" "时段" "后台" "在线" "在职" "得分" "验证码" "验证失败" "验证成功" "我的" "我们" "我已" "我同意" "你好" "你的"
    "你已" "这里还" "这里没" "页面"
};

/// Verb complements and the second characters of compound verbs, as in `放到`, `加密` and `寫法`.
static VERB_COMPLEMENTS: PhraseSet = phrase_set! {
    "到" "进" "入" "出" "来" "去" "开" "大" "宽" "法" "错" "坏" "好" "完" "掉" "动" "速" "密" "总" "载" "强" "不了" "不到" "不出" "不下" "过" "用"
    "写" "善" "变" "一下" "着" "死" "回" "准" "每" "一个字" "收" "口" "受" "否"
};

/// Words that describe output instead of quoting it, if the operand consists only of them.
static GENERIC_WORDS: PhraseSet = phrase_set! {
    "错误" "警告" "讯息" "问题" "异常" "例外" "冲突" "资料" "内容" "进度" "清单" "列表" "图片" "画面" "视窗" "对话框"
    "提示" "通知" "正常" "不正常" "不正确" "不对" "不出来" "乱码" "数量" "一个" "一些" "所有" "全部" "任何" "详细"
    "完整" "正确" "搜寻" "对应" "友善" "重复" "以下" "首页" "档案" "的" "了" "："
};

/// Programming and layout terms. An operand that ends with one is a description.
static TECHNICAL_TERMS: PhraseSet = phrase_set! {
    "函式" "函数" "方法" "变数" "常数" "参数" "型别" "泛型" "整数" "浮点数" "介面" "模组" "元件" "回圈" "递回" "阵列"
    "物件" "写法" "做法" "语法" "架构" "逻辑" "演算法" "同步" "平行" "并行" "批次" "串流" "快取" "索引" "伫列" "执行绪"
    "唯读" "颜色" "红色" "蓝色" "绿色" "灰色" "黑色" "深色" "浅色"
    "字型" "粗体" "置中" "对齐" "圆角" "宽度" "高度" "间距" "响应式" "必填" "选填" "测试" "注解"
    "程式" "程式码" "脚本" "功能" "机制" "检查" "判断" "限制" "原因" "问题" "风险" "图示" "动画" "广告" "报告" "格式" "文件" "日志" "端点" "套件" "处理" "支援" "资料库"
};

/// Words that end a status message.
static MESSAGE_ENDINGS: PhraseSet =
    phrase_set! { "失败" "成功" "完成" "完毕" "中断" "不正确" "有误" "无效" "不存在" "不足" "过期" };

/// Words that start the description of a behavior, as in `改成用快取`.
static BEHAVIOR_OPENERS: PhraseSet = phrase_set! {
    "用" "使用" "透过" "由" "从" "在" "以" "依" "按照" "根据" "可以" "能" "不要" "不用" "不会" "每" "先" "只" "直接"
    "比较" "更" "支援" "呼叫" "回传" "一个" "一次" "两个" "这" "那" "跟" "和" "像" "什么" "怎"
};

/// Labels that start like one of `BEHAVIOR_OPENERS`.
static LABEL_WORDS: PhraseSet = phrase_set! { "用户" "使用者" "使用说明" "在线" "每日" "每月" "更多" "更新" };

/// The text after a verb or a copula.
pub(super) struct Operand<'a> {
    pub(super) text: &'a str,
    pub(super) follows_colon: bool,
}

impl<'a> Operand<'a> {
    /// Returns `None` if `text` is empty or starts with a quotation, which already delimits the literal.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let after_colon = text.strip_prefix(COLONS);
        let text = after_colon.unwrap_or(text).trim();
        let is_unquoted = !text.is_empty() && !text.starts_with(OPENING_QUOTES);
        is_unquoted.then_some(Self { text, follows_colon: after_colon.is_some() })
    }

    /// Like [`Self::parse`], but also returns `None` if `text` is not a direct object, or is only generic words.
    pub(super) fn parse_object(text: &'a str) -> Option<Self> {
        let object = Self::parse(text.trim_prefix(['为', '成']))?;
        let has_non_object_word =
            NON_OBJECT_WORDS.matches_start(object.text) && !OBJECT_WORDS.matches_start(object.text);
        let is_object = !has_non_object_word && !object.text.starts_with(['/', '\\']);
        let is_generic = strip_all_prefixes(&GENERIC_WORDS, object.text).is_empty();
        (object.follows_colon || is_object && !is_generic).then_some(object)
    }

    /// Like [`Self::parse_object`], but also returns `None` for a description.
    pub(super) fn parse_literal(text: &'a str) -> Option<Self> {
        Self::parse_object(text).filter(|object| object.follows_colon || !ends_with_technical_term(object.text))
    }

    /// Like [`Self::parse_literal`], for `text` that follows a verb of one character, which may start a compound.
    pub(super) fn parse_after_short_verb(text: &'a str) -> Option<Self> {
        if VERB_COMPLEMENTS.matches_start(text) {
            return None;
        }
        Self::parse_literal(text.trim_prefix('了'))
    }

    pub(super) fn describes_behavior(&self) -> bool {
        BEHAVIOR_OPENERS.matches_start(self.text) && !LABEL_WORDS.matches_start(self.text)
            || TECHNICAL_TERMS.matches_start(self.text)
            || ends_with_technical_term(self.text)
    }

    /// Returns whether the operand has any sign of a description. Weak cues require this stricter test.
    pub(super) fn may_be_description(&self) -> bool {
        if self.follows_colon || MESSAGE_ENDINGS.matches_end(self.text) {
            return false;
        }
        !self.text.starts_with(is_han)
            || self.describes_behavior()
            || TECHNICAL_TERMS.matches_anywhere(self.text)
            || sentence::is_question(self.text)
    }

    /// Returns `default`, unless a colon marks the rest of the line as the operand.
    pub(super) fn select_extent(&self, default: Extent) -> Extent {
        if self.follows_colon { Extent::Line } else { default }
    }
}

pub(super) fn ends_with_technical_term(text: &str) -> bool {
    TECHNICAL_TERMS.matches_end(text.trim_end_matches([' ', '的', '吧', '了', '吗']))
}

pub(super) fn strip_all_prefixes<'a>(prefixes: &PhraseSet, mut text: &'a str) -> &'a str {
    while let Some(rest) = prefixes.strip_prefix(text.trim_start()) {
        text = rest;
    }
    text
}
