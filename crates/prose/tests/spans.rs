//! Table-driven tests of the scanner. In each case, `⟦` and `⟧` mark the expected spans.

use prose::{PhraseMap, Reason, find_protected_spans, phrase_map, split_by_spans};

/// Asserts that each case has exactly the marked spans, and that all of them have `expected_reason`.
#[track_caller]
fn check_spans(expected_reason: Option<Reason>, cases: &[&str]) {
    for expected in cases {
        let input = expected.replace(['⟦', '⟧'], "");
        let mut actual = String::new();
        for (segment, reason) in split_by_spans(&input, &find_protected_spans(&input)) {
            if reason.is_some() {
                assert_eq!(reason, expected_reason, "{segment:?} in {input:?}");
                actual.extend(["⟦", segment, "⟧"]);
            } else {
                actual.push_str(segment);
            }
        }
        assert_eq!(actual, *expected);
    }
}

#[test]
fn prose_that_resembles_syntax_has_no_spans() {
    let cases = [
        "",
        "import 的順序有問題",
        "速度是10MB/秒，支援CI/CD流程",
        "x = 1 的時候會出錯",
        "- 第一項\n    - 巢狀項目",
        "$ 符號要跳脫",
        "$ 記號代表變數",
        "% 運算子的優先順序",
        "chmod 755 之後還是不能執行",
        "WARN 等級的訊息太多",
    ];
    check_spans(None, &cases);
}

#[test]
fn protects_attached_files() {
    check_spans(Some(Reason::File), &["⟦<file name=\"a.md\">\n說明\n</file>\n⟧請總結"]);
}

#[test]
fn protects_fenced_blocks() {
    let cases = [
        "請看\n⟦```js\n註解\n```⟧\n結論",
        "⟦~~~\n沒有結尾\n\n繼續⟧",
        "⟦> ```\n> 引用\n> ```⟧\n\n結論",
        "⟦````md\n```\n內層\n```\n````⟧\n結論",
    ];
    check_spans(Some(Reason::Fence), &cases);
}

#[test]
fn protects_indented_code() {
    check_spans(Some(Reason::IndentedCode), &["請看\n\n⟦    第一行\n\t第二行⟧\n\n結論"]);
}

#[test]
fn protects_code_spans() {
    check_spans(Some(Reason::InlineCode), &["把⟦`設定`⟧和⟦``a`b``⟧刪掉", "單獨的 ` 不影響⟦`設定`⟧"]);
}

#[test]
fn protects_unfenced_code() {
    let cases = [
        "請看\n⟦const 標題 = 1;⟧\n哪裡錯了",
        "請看\n⟦name: 訂單\nitems:\n- 蘋果⟧",
        "把⟦<b>粗體</b>⟧拿掉",
        "SELECT 後面接 FROM ⟦訂單⟧ 可以嗎",
    ];
    check_spans(Some(Reason::Code), &cases);
}

#[test]
fn protects_multiline_constructs_up_to_their_closing_delimiter() {
    let cases = [
        "⟦/* 註解\n\n這是說明。\n*/⟧\n哪裡錯了",
        "⟦cat <<EOF\n這是內容。\nEOF⟧\n哪裡錯了",
        "⟦@startuml\n這是備註。\n@enduml⟧\n哪裡錯了",
        "⟦\\begin{abstract}\n這是摘要。\n\\end{abstract}⟧\n哪裡錯了",
        "⟦=begin\n這是註解。\n=end⟧\n哪裡錯了",
    ];
    check_spans(Some(Reason::Code), &cases);
}

#[test]
fn protects_program_output() {
    let cases = [
        "⟦2026-03-01 10:22:01 ERROR 連線失敗⟧\n這是什麼問題",
        "日誌如下：\n⟦服務啟動⟧\n\n請分析",
        "⟦src/a.ts:12: 型別不符⟧",
        "⟦✓ 應該計算總價 (3ms)⟧",
    ];
    check_spans(Some(Reason::Log), &cases);
}

#[test]
fn protects_diffs() {
    check_spans(Some(Reason::Diff), &["⟦@@ -1 +1 @@\n-確認\n+確定⟧\n為什麼", "請看\n⟦-確認\n+確定⟧"]);
}

#[test]
fn protects_tables() {
    check_spans(Some(Reason::Table), &["⟦編號,名稱\n1,蘋果⟧\n請匯入", "⟦| 編號 | 名稱 |\n|---|---|⟧", "⟦├── 說明⟧"]);
}

#[test]
fn protects_commands_and_arguments() {
    let cases = [
        "⟦$ grep 錯誤 app.log⟧",
        "⟦$ 部署.sh --all⟧",
        "⟦/審查⟧ 錯誤處理",
        "先 cd ⟦專案⟧ 再執行",
        "執行 chmod +x ⟦腳本⟧ 之後",
        "執行 chown -R www ⟦網站⟧ 之後",
        "執行 cp a.txt ⟦備份⟧ 之後",
    ];
    check_spans(Some(Reason::Command), &cases);
}

#[test]
fn protects_paths() {
    let cases = ["請看 ⟦docs/說明.md⟧ 的內容", "打開 ⟦~/我的 專案/說明.md⟧ 看看", "打開 ⟦報告（最終版）.docx⟧"];
    check_spans(Some(Reason::Path), &cases);
}

#[test]
fn protects_urls() {
    check_spans(Some(Reason::Url), &["請看 ⟦https://example.com/說明⟧ 這頁", "請看[說明]⟦(#安裝)⟧"]);
}

#[test]
fn protects_mentions() {
    check_spans(Some(Reason::Mention), &["請問 ⟦@設計師⟧ 的意見"]);
}

#[test]
fn protects_names() {
    check_spans(Some(Reason::Name), &["把 ⟦訂單_編號⟧ 刪掉", "把 ⟦備份⟧ 資料夾刪掉", "⟦Rename 訂單 to 購物車⟧"]);
}

#[test]
fn protects_quotations() {
    check_spans(Some(Reason::Quote), &["按⟦「儲存『全部』」⟧之後", "把⟦\"設定\"⟧和⟦”選項”⟧刪掉", "按⟦【確認】⟧"]);
}

#[test]
fn protects_character_variants() {
    check_spans(Some(Reason::Cluster), &["這個⟦龍\u{fe00}⟧字", "這個⟦⿰車馬⟧字"]);
}

#[test]
fn phrase_map_returns_leftmost_longest_matches() {
    static PHRASES: PhraseMap<u8> = phrase_map! { 1 => ["回"], 2 => ["回傳值"], 3 => ["回傳" "傳"], };
    let matches: Vec<_> = PHRASES.find_iter("a回傳𠮷回傳值回").collect();
    assert_eq!(matches, [(1..7, 3), (11..20, 2), (20..23, 1)]);
    assert!(PHRASES.contains("回傳") && !PHRASES.contains("回傳了"));
}
