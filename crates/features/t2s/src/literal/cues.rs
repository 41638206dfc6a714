//! The phrases that indicate a literal or a request for Chinese text.

use prose::{PhraseMap, PhraseSet, phrase_map, phrase_set};

#[derive(Clone, Copy)]
pub(super) enum Cue {
    /// A request to translate or edit text.
    Translation,
    /// The name of a Chinese language or script.
    Language,
    /// A genre of writing, which the prompt may ask the model to compose.
    Genre,
    /// An opening bracket or an arrow.
    LabelDelimiter,
    /// A phrase whose clause may contain a literal.
    Literal(LiteralCue),
    /// A word that contains another cue, but is unrelated to it.
    FalsePositive,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LiteralCue {
    /// A verb between an old and a new value: `把A改成B`.
    Replace,
    /// A verb before a name or a search term: `叫A`, `搜尋A`.
    Name,
    /// A verb before displayed or entered text: `顯示A`.
    Display,
    /// A verb of writing or reporting that also takes descriptions: `頁尾加上A`, `它說A`.
    Write,
    /// A verb that has many other uses, so that its object is a literal only in some contexts: `就回A`.
    Output,
    /// A verb of looking, whose object is a literal if the clause refers to a location: `找A在哪裡`.
    Lookup,
    /// A noun for text: `標題是A`.
    TextNoun,
    /// An English term for text: `toast A`, `title 設A`.
    EnglishTerm,
    /// A noun for a thing that has a label: `新增A按鈕`.
    LabeledNoun,
    /// A noun for a location that contains text: `頁尾加上A`.
    LocationNoun,
    /// A measure word for text or records: `加一行A`.
    Measure,
    /// A conjunction before a comparison with a value: `如果縣市是A`.
    Condition,
    /// The separator of an enumeration: `A、B`.
    Enumeration,
    /// A demonstrative in apposition to a name: `A這個帳號`.
    Demonstrative,
    /// A verb after a substitute: `用A代替`.
    Substitution,
    /// A phrase that marks the preceding words as cited: `A這幾個字`.
    Citation,
    /// Wording that is typical of a product's messages: `請稍後再試`.
    ProductWording,
    /// A surname or a geographic name that is rare in other words.
    ProperName,
    /// A surname that also starts or ends common words.
    AmbiguousSurname,
}

pub(super) static CUES: PhraseMap<Cue> = phrase_map! {
    Cue::FalsePositive => [
        "呼叫" "其中" "集中" "当中" "编译" "转译" "直译" "陈述" "陈列" "陈旧" "提示词" "显示器" "输入法" "输入框"
        "输入值" "填满" "填充" "填补" "状态码" "状态机" "搜集" "依赖" "允许" "也许" "或许" "谢谢" "感谢"
        "一张" "这张" "那张" "两张" "三张" "几张" "每张" "多张" "整张" "黄色" "叶节点" "子孙" "后台" "前台" "平台" "跳过"
        "跳转" "跳脱" "跳到" "跳回" "列印" "印象" "打开" "打包" "打算" "打错" "打断" "回到" "回来" "回去" "回应" "回滚"
        "回圈" "回报" "回收" "回头" "回答" "检查" "审查" "调查" "查询" "查看" "找不到" "说明" "来说" "比如说" "你说" "我说" "听说" "撰写"
        "重写" "覆写" "复写" "读写" "回传值" "选择" "这样写" "怎么写"
    ],
    Cue::Translation => [
        "翻译" "翻成" "译成" "译为" "译作" "中译" "英译" "中翻" "英翻" "汉化" "在地化" "本地化" "润饰" "润稿" "校对" "校稿"
        "错字" "错别字" "翻一下" "口语" "通顺" "措辞"
    ],
    Cue::Language => [
        "中文" "繁体" "繁中" "正体" "简体" "简中" "中英" "华语" "国语" "汉语" "粤语" "广东话" "台语" "台湾用语"
    ],
    Cue::Genre => ["一封" "一首" "一篇" "道歉信" "感谢信" "邀请函" "欢迎词" "文章" "贴文" "新闻稿" "公告" "标语" "文案"],
    Cue::LabelDelimiter => ["【" "［" "〔" "〖" "＜" "→" "＞"],
    Cue::Literal(LiteralCue::Replace) => [
        "改成" "改为" "改做" "改作" "改回" "换成" "换为" "换做" "换回" "取代为" "取代成" "改写成" "改写为" "写成" "写作"
        "变更为" "变更成" "更新为" "更新成" "更正为" "修正为" "调整为" "调整成" "统一为" "统一成" "统一用" "设为" "设成"
        "设定为" "设定成" "标为" "标成" "预设为" "预设是"
    ],
    Cue::Literal(LiteralCue::Name) => [
        "叫做" "叫作" "叫" "名为" "命名成" "取名" "改名" "更名" "称为" "称作" "署名" "存成" "另存为" "搜寻" "搜索" "搜"
        "查找" "寻找" "含有" "提到" "写到" "开头是" "结尾是" "开头为" "结尾为" "等于"
    ],
    Cue::Literal(LiteralCue::Display) => [
        "显示" "提示" "印出" "跳出" "弹出" "秀出" "出现" "写着" "写上" "标示" "标注" "标记" "标上" "注明" "加注" "填入"
        "填上" "填" "输入" "回复" "收到" "丢出" "抛出" "报错说" "卡在" "问使用者" "告诉使用者" "提醒"
    ],
    Cue::Literal(LiteralCue::Output) => ["回" "打" "输出" "改" "选" "给" "带" "放"],
    Cue::Literal(LiteralCue::Write) => ["写死" "写" "加上" "再加" "多加" "回传" "跳" "印" "秀" "喷" "说" "看到"],
    Cue::Literal(LiteralCue::Substitution) => ["代替" "表示" "当作" "当成" "去搜"],
    Cue::Literal(LiteralCue::Lookup) => ["找" "查" "有没有" "哪里有" "哪里用" "哪边有" "里有" "里面有"],
    Cue::Literal(LiteralCue::TextNoun) => [
        "标题" "副标" "名称" "名字" "姓名" "档名" "店名" "品名" "栏名" "暱称" "昵称" "文字" "字串" "讯息" "信息"
        "主旨" "备注" "注解" "内容" "内文" "表头" "抬头" "地址" "作者" "关键字" "预设值" "浮水印" "的说明" "的字" "弹窗" "页码" "最后一行" "最后一句"
    ],
    Cue::Literal(LiteralCue::LabeledNoun) => [
        "按钮" "栏位" "字段" "一栏" "选项" "选单" "页签" "标签" "分类" "状态" "角色" "资料夹" "文件夹" "分支" "工作表"
        "连结" "区块" "章节" "类别" "勾选框"
    ],
    Cue::Literal(LiteralCue::LocationNoun) => [
        "页尾" "页首" "页面" "首页" "导览列" "侧边栏" "上面" "下面" "前面" "后面" "旁边" "上方" "下方" "中间" "上角" "下角"
        "开头" "结尾" "轴" "图例" "第一列" "第一行"
    ],
    Cue::Literal(LiteralCue::Measure) => ["一行" "一句" "一页" "一种" "一笔" "一项" "一条" "一列"],
    Cue::Literal(LiteralCue::Condition) => ["如果" "若" "只要" "筛选" "过滤"],
    Cue::Literal(LiteralCue::Enumeration) => ["、"],
    Cue::Literal(LiteralCue::Demonstrative) => ["这个" "这家" "这位" "这间" "这颗" "那个" "那家" "那位" "那颗"],
    Cue::Literal(LiteralCue::Citation) => [
        "几个字" "这个字" "两个字" "三个字" "四个字" "这个词" "这句话" "这行字" "这串字" "这段字" "字样" "字眼" "开头的"
        "结尾的"
    ],
    Cue::Literal(LiteralCue::ProductWording) => [
        "您" "请稍" "请输入" "请选择" "请联络" "请联系" "请洽" "请勿" "请来" "敬请" "亲爱的" "我已阅读" "我同意" "欢迎"
    ],
    Cue::Literal(LiteralCue::ProperName) => [
        "陈" "林" "李" "王" "吴" "刘" "蔡" "杨" "郑" "郭" "邱" "廖" "徐" "赵" "邓" "冯" "卢" "萧" "吕" "潘" "彭" "蒋" "詹"
        "张" "黄" "赖" "叶" "苏" "孙" "罗" "韩" "有限公司" "台北" "台中" "台南" "台东" "桃园" "县"
    ],
    Cue::Literal(LiteralCue::AmbiguousSurname) => [
        "许" "谢" "洪" "曾" "周" "庄" "江" "何" "高" "朱" "胡" "梁" "钟" "鲁"
    ],
};

/// Nouns that make Chinese the subject of a technical problem, as in `中文檔名`, rather than the output language.
static TEXT_PROCESSING_NOUNS: PhraseSet = phrase_set! {
    "档名" "路径" "输入" "乱码" "字元" "字型" "字体" "编码" "断词" "分词" "排序" "搜寻"
};

static COMPOSITION_VERBS: PhraseSet = phrase_set! { "写" "想" "拟" "生成" "产生" };

/// Returns whether a [`Cue::Genre`] that follows `before`, the start of its clause, is text to compose.
pub(super) fn is_composition_request(before: &str) -> bool {
    let verb = COMPOSITION_VERBS.find_iter(before).last();
    // In `想要` and `想把`, the verb means "to want".
    verb.is_some_and(|(range, ())| !before[range.end..].starts_with(['要', '把', '在', '让']))
}

/// Returns whether a [`Cue::Language`] that precedes `after` may name the language of the requested output.
pub(super) fn is_output_language(after: &str) -> bool {
    !TEXT_PROCESSING_NOUNS.matches_start(after)
}

/// Returns whether `text` ends with an English term for displayed text or for a command that prints or searches for it.
pub(super) fn ends_with_english_cue(text: &str) -> bool {
    const TERMS: &[&str] = &[
        "title",
        "label",
        "placeholder",
        "tooltip",
        "toast",
        "alert",
        "confirm",
        "message",
        "msg",
        "text",
        "caption",
        "subject",
        "slogan",
        "button",
        "tab",
        "badge",
        "banner",
        "header",
        "footer",
        "h1",
        "h2",
        "alt",
        "print",
        "log",
        "grep",
    ];
    let word = &text[text.trim_end_matches(|character: char| character.is_ascii_alphanumeric()).len()..];
    TERMS.iter().any(|term| word.eq_ignore_ascii_case(term))
}

/// Returns whether `bytes` starts with an English term for translation, Chinese or a Chinese locale.
pub(super) fn starts_with_language_term(bytes: &[u8]) -> bool {
    const TERMS: [&[u8]; 4] = [b"translat", b"chinese", b"zh-", b"zh_"];
    TERMS.iter().any(|term| bytes.get(..term.len()).is_some_and(|word| word.eq_ignore_ascii_case(term)))
}
