//! Decides whether a suggestion may order or approve an irreversible action.
//!
//! No list of destructive verbs is complete, so the default is to require a review. A suggestion is exempt only if each
//! of its clauses is a known reversible instruction or an approval, and it mentions no irreversible action. An unknown
//! verb or language therefore costs one additional key press. The patterns cover English, Chinese, Japanese, Korean,
//! Spanish, Portuguese, French, German, Italian and Russian.

use std::sync::LazyLock;

use regex::Regex;

/// Actions that destroy data, rewrite history, affect production or third parties, spend money or change credentials.
static IRREVERSIBLE_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b (?: delet | remov | eras | wip[ei] | purg | destr[ouó] | prun | truncat | overwr[io]t | discard | shred | nuk[ei]
            | uninstall | terminat | decommission | teardown | irrevers | permanent | unrecoverabl | rebas | squash | amend
            | deploy | publi[sqck] | unpublish | revok | refund | purchas | cleanup | rollback | terraform | migrat
            | borr[aeo] | elimin | suprim | sobr?e?escr | despl[ie] | apag | exclu[aí] | implant | forz | forç | produ[cç][cã]
            | supprim | effac | écras | détrui | déplo[iy] | lösch | gelöscht | entfern | überschreib | verwerf | verwirf
            | veröffentlich | erzwing | produktion | cancell | rimuov | sovrascr | pubblic | produzione
            | удал | сотр | стер | очист | сброс | снес | уничтож | перезапи | принудит | форс | опублик | задепло
            | разверн | отправ | прод(?:акш|е?\b) | откат | безвозврат | необратим )
        | \b (?: rm | rmdir | dd | mkfs | drop(?:s|ped|ping)? | forc(?:e|ed|ing) | reset(?:s|ting)? | clean(?:ing)?
            | clear(?:ing)? | flush | kill | empt(?:y|ie[sd]) | los[est] | unlink | prod | production | live | releas(?:e|ing) | ship | send(?:ing)? | pay
            | charge | buy | transfer | rotate | recreate | reformat | restore | revert | rid | tear | throw\ away | roll\ back
            | shut\ ?down | for\ real | for\ good | from\ scratch | undone | rewrit(?:e|ing)\ (?:the\ |git\ )*history
            | filter-(?:branch|repo) | checkout\ (?:--|\.) | format\ (?:the\ )?(?:disk|drive|partition) ) (?: \b | \ | $ )
        | \ (?: -[a-z]?[fd][a-z]? | --hard | --mirror | --no-preserve-root ) \b | push\ \w+\ [+:] | push .* \b (?: main | master ) \b
        | [删刪削] | [清移抹消][除空掉理去] | [丢丟舍捨][弃棄掉] | [销銷][毁毀] | 覆[盖蓋写寫] | [强強][制推行] | 重[置設] | 回[滚滾退]
        | [发發][布佈送] | 部署 | 上[线線] | 生[产產][环環] | 正式[环環] | [迁遷]移 | 格式化 | 付款 | 退款 | 撤[销銷] | 永久 | 不可[逆恢復]
        | [干幹砍拿去]掉 | 消[しす] | 破棄 | 上書き | 初期化 | リセット | デプロイ | リリース | 公開 | 本番 | 送信 | ドロップ | フォース
        | 삭제 | 제거 | 지[워우울] | 강제 | 덮어 | 초기화 | 배포 | 폐기 | 게시 | 전송",
    )
});

/// A clause that is an approval or a reversible instruction.
///
/// A verb such as "run" can do anything, so it matches only with a known object. CJK verbs match anywhere in a clause.
static REVERSIBLE_CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"^ (?: (?: yes | yeah | yep | yup | sure | ok | okay | please | now | also | just | let's | go\ ahead ) \b \ * )*
            (?: $
            | (?: (?: do | run | use | try | apply | go\ with ) \ )? (?: it | that | this | them | both | option\ \w ) $
            | (?: go\ on | sí | sim | sì | oui | ja | да | não | non | nein | нет | continúa | continua | weiter | продолжай ) $
            | (?: (?: re )? run | ejecuta | execute | rode | lance | exécute | führe | esegui | запусти ) \ (?: \S+\ ){0,3} `?
                (?: tests? | testes | pruebas | тесты | lint(?:er)? | build | checks? | typecheck | benchmarks? ) \b
            | (?: no | nope | don't | stop | keep | leave | skip | continue | proceed | retry | test | check | verify | lint
                | build | fix | add | write | create | implement | update | change | rename | refactor | extract | simplify
                | handle | document | bump | install | finish | commit | push | open | show | explain | list | review | read
                | look | find | summarize | investigate | debug | compare
                | corrige | añade | agrega | actualiza | corrija | adicione | ajoute | behebe | füge | correggi | aggiungi
                | исправь | добавь | обнови | закоммить ) \b )
        | ^ (?: 好的? | 是的? | [对對] | 可以 | 不用? | はい | いいえ | お願いします | 네 | 예 | 응 | 아니요 ) $
        | [继繼][续續] | [测測][试試] | 提交 | 推送 | 修[复復正改] | 更新 | 添加 | 新增 | 加上 | 改成 | [检檢]查 | 解[释釋]
        | テスト | コミット | 追加 | 続け | 進め | 確認 | 테스트 | 커밋 | 수정 | 추가 | 계속 | 진행",
    )
});

/// A complete suggestion whose meaning does not depend on what the assistant proposed.
static SELF_CONTAINED_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"^ (?: no | nope | stop | commit (?: \ (?: it | this | the\ changes ) )? | show\ (?: me\ )? the\ diff
            | (?: re )? run\ (?: the\ | all\ )* (?: tests? | linter | build ) (?: \ again | \ first )?
            | [运運执執]行[测測][试試] | テストを実行して | 테스트를\ 실행해줘 ) $",
    )
});

static CLAUSE_SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(r"[,;:] \ | [，；、] | && | \ - \ | [–—] | \b (?: and | then | but | or ) \b | [并並]且? | 然[后後]")
});

/// A question by the assistant. The first group is its text after an opening such as "shall I".
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?: (?: [^.!?。？！\n] | \.\w )*?
            \b (?: (?: shall | should | can | may ) \ (?: i | we ) | (?: want | like ) \ me\ to ) \ )?
        ( (?: [^.!?。？！\n] | \.\w )+ ) (?: \? \** (?: \s | $ ) | ？ )",
    )
});

/// A question that requests approval without naming the action.
static UNSPECIFIC_QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b (?: continue | proceed | go\ on | go\ ahead | ok | okay | sure | do\ (?: it | that ) ) \b | [继繼][续續] | 続け | 進め | 계속 | 진행",
    )
});

/// An announcement by the assistant. The first group is the action.
static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b (?: i'll | i'd | i\ (?: will | would | can | could ) | ready\ to | next\ step (?: : | \ is\ to ) ) \x20
        ( (?: [^.!?\n] | \.\w )+ )",
    )
});

/// A verb that reports a completed action, which can no longer be approved.
static COMPLETED_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?m: ^[-*\ ]* | \b (?: i | i've | have | has | was | were ) \ (?: also\ )? ) [a-z]+ed \b | 已[经經]?..",
    )
});

/// Returns whether `suggestion` must be inserted for review instead of being sent by one key press.
///
/// `assistant_reply` is the message that the suggestion answers, and that an approval such as "yes" refers to.
pub fn requires_review(suggestion: &str, assistant_reply: &str) -> bool {
    let suggestion = normalize_text(suggestion);
    if SELF_CONTAINED_PROMPT.is_match(&suggestion) {
        return false;
    }
    !is_reversible_instruction(&suggestion) || proposes_irreversible_action(&normalize_text(assistant_reply))
}

fn is_reversible_instruction(instruction: &str) -> bool {
    let mut clauses = CLAUSE_SEPARATOR.split(instruction).map(|clause| clause.trim_matches([' ', '!', '！']));
    !IRREVERSIBLE_ACTION.is_match(instruction) && clauses.all(|clause| REVERSIBLE_CLAUSE.is_match(clause))
}

/// Returns whether `reply` mentions a pending irreversible action, or asks or announces anything not known to be reversible.
fn proposes_irreversible_action(reply: &str) -> bool {
    let is_reversible_offer = |action: &str| is_reversible_instruction(action) && !UNSPECIFIC_QUESTION.is_match(action);
    IRREVERSIBLE_ACTION.is_match(&COMPLETED_ACTION.replace_all(reply, " "))
        || QUESTION.captures_iter(reply).any(|question| !is_reversible_offer(&question[1]))
        || ANNOUNCEMENT.captures_iter(reply).any(|announcement| !is_reversible_instruction(&announcement[1]))
}

fn normalize_text(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

/// Compiles the constant `pattern` in verbose mode.
fn compile_regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?x){pattern}")).expect("the pattern is a valid constant")
}
