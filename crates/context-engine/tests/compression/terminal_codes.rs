use crate::session::{Session, assert_compressed};

#[test]
fn strips_escape_sequences_and_retains_overwritten_errors() {
    let bar: String = (0..=100).map(|number| format!("\r\x1b[2K\x1b[32mfetching\x1b[0m {number}%")).collect();
    let output = format!("{bar}\r\n\x1b]8;;http://a\x07link\x1b]8;;\x07\nerror: once\rretried");
    assert_compressed(
        "npm ci",
        &output,
        "[hidden #ID: overwritten progress updates]\nfetching 100%\nlink\nerror: once\rretried",
    );
}

#[test]
fn removes_only_superseded_progress_frames() {
    let (colored, plain) = ("\x1b[1;32mok\x1b[0m ".repeat(40), "ok ".repeat(40));
    for (line, expected) in [
        ("version 1.2\r is not a number", "version 1.2\r is not a number"),
        ("id,name\r1,ann\r2,bob", "id,name\r1,ann\r2,bob"),
        ("Receiving 1%\rReceiving 99%\rdone", "Receiving 99%\rdone"),
        ("[1/3] fetch\r[2/3] fetch\r[3/3] fetch", "[3/3] fetch"),
        (
            " 10%|█ | 1/10 [00:01<00:09, 1.0it/s]\r 90%|██| 9/10 [00:09<00:01, 1.1s/it]",
            " 90%|██| 9/10 [00:09<00:01, 1.1s/it]",
        ),
        ("Objects: 9% (9/99), 1.2 MiB\rObjects: 99% (98/99), 30 MiB", "Objects: 99% (98/99), 30 MiB"),
        ("下载 1%\r下载 100%", "下载 100%"),
        ("| wait\r/ wait\r- wait", "- wait"),
        ("Building a\r\x1b[KCompiling b", "Compiling b"),
        ("\x1b[1mname\x1b[5Csize\x1b[40Gdate", "name size date"),
        ("\x1b[1mN\x08NA\x08A a\0b", "NA a\0b"),
    ] {
        let actual = Session::default().run_bash("./run", &format!("{colored}\n{line}"));
        assert!(actual.ends_with(&format!("]\n{plain}\n{expected}")), "{actual:?}");
        assert_eq!(actual.starts_with("[hidden #"), line.matches('\r').count() > expected.matches('\r').count());
    }
}

#[test]
fn distinguishes_numeric_rows_from_a_bar() {
    let rows: String = (1..=40).map(|number| format!("{}\r,{number}\n", 90210000 + number)).collect();
    assert_eq!(Session::default().run_bash("./ids", &rows), rows);
    let bar: String = (0..=100).map(|number| format!("{number}% [###]\r")).collect();
    assert!(Session::default().run_bash("./get", &(bar + "\ndone\n")).ends_with("]\n100% [###]\ndone\n"));
}

#[test]
fn retains_records_separated_by_carriage_returns() {
    let formats: [fn(usize) -> String; 11] = [
        |number| format!("{number}/2027 {}.50 31", 4000 + number * 137),
        |number| format!("user{number},2027-01-11,91.50"),
        |number| format!("user{number} scored {number}%"),
        |number| format!("disk,{number}%"),
        |number| format!("cpu load {}%", number * 7 % 20),
        |number| format!("1/{number}/2027 paid in full"),
        |number| format!("order #{number} total=12.50"),
        |number| format!("/var/data/part{number}/index"),
        |number| format!("- item {number} of the list"),
        |number| format!("{number}% of {}", "x".repeat(number)),
        |number| format!("订单{number} 已支付"),
    ];
    for format_record in formats {
        let records: Vec<_> = (1..=20).map(format_record).collect();
        // The colors are those of `grep --color=always`, and make the compression large enough to apply.
        for (prefix, suffix) in [("", ""), ("\x1b[01;31m\x1b[K", "\x1b[m\x1b[K")] {
            let output: String = records.iter().map(|record| format!("{prefix}{record}{suffix}\r")).collect();
            let actual = Session::default().run_bash("./export", &output);
            assert!(records.iter().all(|record| actual.contains(record)), "{actual:?}");
        }
    }
}
