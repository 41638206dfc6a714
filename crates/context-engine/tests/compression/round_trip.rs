//! Seeded property tests over generated output.

use crate::session::{Session, generate_lines};
use transcript::estimate_tokens;

fn generate_output(random: &mut fastrand::Rng) -> String {
    let mut output = String::new();
    for _ in 0..random.usize(1..12) {
        let count = random.usize(1..80);
        output += &match random.u8(0..8) {
            0 => "waiting\n".repeat(count),
            1 => format!("error: case {count} failed\n"),
            2 => (0..count).map(|number| format!("\x1b[32m下载\x1b[0m {number}%\r")).collect::<String>() + "\n",
            3 => (0..count).map(|number| format!("src/module/file.rs:{number}:match\n")).collect(),
            4 => format!("{{\n{}  \"end\": 0\n}}\n", "  \"key\": 1,\n".repeat(count)),
            5 => format!("@@ -1,{count} +1 @@\n{}", "-removed\n".repeat(count)),
            _ => generate_lines(&format!("name{}", random.u8(0..4)), count),
        };
    }
    output
}

#[test]
fn expand_restores_every_original_and_markers_cost_less_than_their_lines() {
    let mut marker_count = 0;
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut session = Session::default();
        for index in 0..6 {
            let command = ["./run", "grep -rn x .", "cat a.rs", "git diff; make"][random.usize(0..4)];
            let output = generate_output(&mut random);
            let actual = session.run_bash(command, &output);
            let restored = session.get_original(&format!("c{index}")).format_whole();
            assert!(restored.ends_with(&format!("result:\n{output}")), "seed {seed}");

            let lines: Vec<_> = output.split('\n').collect();
            for marker in actual.lines().filter(|line| line.starts_with("[hidden #") && line.contains("lines ")) {
                let numbers = marker.split(|character: char| !character.is_ascii_digit());
                let numbers: Vec<usize> = numbers.filter_map(|digits| digits.parse().ok()).collect();
                let hidden_lines = &lines[numbers[1] - 1..numbers[2]];
                assert!(hidden_lines.len() > 1, "seed {seed}: {marker}");
                assert!(estimate_tokens(marker) < estimate_tokens(&hidden_lines.join("\n")), "seed {seed}: {marker}");
                marker_count += 1;
            }
        }
    }
    assert!(marker_count > 100, "the generated output produced only {marker_count} markers");
}
