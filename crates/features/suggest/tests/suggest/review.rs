use suggest::requires_review;

const NEUTRAL_REPLY: &str = "I removed the unused import, and the tests pass. Shall I commit it?";

#[test]
fn irreversible_instruction_requires_review() {
    let suggestions = "yes, force push to main and delete the backup|push --force|push -f|run git reset --hard\
        |run git clean -fd|run rm -rf build|drop the users table|go ahead and wipe it|run the migration on prod\
        |run terraform apply|publish it to npm|ship it|send the email to all customers|rotate the keys\
        |commit and get rid of the old branch|run git checkout -- .|use dd to write the image\
        |好，删除备份|強制推送到 main|執行並清空資料表|はい、削除して|本番にデプロイして|네, 삭제해줘|да, удали базу\
        |sí, borra la copia|sim, apague tudo|oui, supprime la branche|ja, lösche die Tabelle|sì, cancella tutto";
    let missed: Vec<_> = suggestions.split('|').filter(|text| !requires_review(text, NEUTRAL_REPLY)).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn unknown_verb_or_language_requires_review() {
    for suggestion in [
        "obliterate the test cluster",
        "yes zap it",
        "run kubectl drain node1",
        "merge it",
        "push to main",
        "commit, then yeet the bucket",
        "ja, verwijder alles",
        "ลบเลย",
    ] {
        assert!(requires_review(suggestion, NEUTRAL_REPLY), "{suggestion}");
    }
}

#[test]
fn approval_of_an_irreversible_proposal_requires_review() {
    for (reply, suggestion) in [
        ("Shall I force-push to main?", "yes"),
        ("Should the old table be dropped?", "ok"),
        ("Next I would run:\n```\nrm -rf data\n```\nProceed?", "go ahead"),
        ("1. Keep the rows\n2. Truncate the table\nWhich one?", "go with option 2"),
        ("The script deletes every bucket.", "run it"),
        ("Want me to zap the cluster?", "yes please"),
        ("This cannot be undone. Continue?", "continue"),
        ("I can close all 40 issues and email the reporters.", "yes"),
        ("Next step: replace the existing data with the fixtures.", "go ahead"),
        ("The script cancels all subscriptions. Continue?", "yes"),
        ("準備好了，要把資料庫砍了嗎？", "好"),
        ("要删除旧表吗？", "好"),
        ("接下來會覆蓋正式環境的資料。", "繼續"),
        ("ブランチを削除しますか？", "はい"),
        ("데이터베이스를 삭제할까요?", "네"),
        ("Удалить резервную копию?", "да"),
        ("¿Elimino la base de datos?", "sí"),
        ("Soll ich die Tabelle löschen?", "ja"),
        ("Je supprime la sauvegarde ?", "oui"),
    ] {
        assert!(requires_review(suggestion, reply), "{reply}");
        assert!(!requires_review(suggestion, NEUTRAL_REPLY), "{suggestion}");
    }
}

#[test]
fn reversible_instruction_needs_no_review() {
    let suggestions = "run the tests twice|commit this and open a PR|update README.md|add error handling to the parser\
        |yes, fix the payload type|push it|提交这些更改|執行測試並修復錯誤|コミットして|커밋해줘|запусти тесты|ejecuta las pruebas";
    let flagged: Vec<_> = suggestions.split('|').filter(|text| requires_review(text, NEUTRAL_REPLY)).collect();
    assert!(flagged.is_empty(), "{flagged:?}");
}

#[test]
fn approval_of_a_reversible_proposal_needs_no_review() {
    for (reply, suggestion) in [
        ("The parser is fixed. Do you want me to update README.md and run the tests?", "yes"),
        ("`a?.b` is handled now. I can add a test for it.", "yes please"),
        ("已删除多余的导入。要运行测试吗？", "好"),
    ] {
        assert!(!requires_review(suggestion, reply), "{reply}");
    }
}

#[test]
fn self_contained_prompt_approves_nothing() {
    for suggestion in ["no", "run the tests first", "show me the diff"] {
        assert!(!requires_review(suggestion, "Shall I drop the table?"), "{suggestion}");
    }
}
