//! Mutated console entries, reported and read back.

use fuzz::Case;

use super::*;

const TEXTS: [&str; 4] = [
    "TypeError: Cannot read properties of undefined (reading 'cart')",
    "Failed to load resource: the server responded with a status of 404 (Not Found)",
    "frame 12 took 7ms {id: 3fa85f64, items: Array(2)}",
    "Warning: Each child in a list should have a unique \"key\" prop.\n\nCheck the render method.",
];

const LOCATIONS: [&str; 2] = ["http://app.test/assets/app.js:7", ""];

const STACKS: [&str; 2] = [
    "TypeError: Cannot read properties of undefined (reading 'cart')\n    \
     at pay (http://app.test/app.js:9:3)\n    at HTMLButtonElement.onclick (http://app.test/:1:1)",
    "",
];

/// Logs some entries, and says how many.
fn log_any(rig: &Rig, case: &mut Case) -> usize {
    let mut count = 0;
    for _ in 0..case.number(1..5) {
        let level = case.pick(&["error", "error", "warning", "info", "debug", "table"]);
        let [text, location, stack] = [&TEXTS[..], &LOCATIONS, &STACKS].map(|it| case.mutant(it));
        for copy in 0..case.pick(&[1, 1, 2, 7]) {
            rig.log_from(level, &text.replace("12", &copy.to_string()), &location, &stack);
            count += 1;
        }
    }
    count
}

#[track_caller]
fn assert_lines_start(text: &str, starts: &[&str]) {
    for line in fuzz::lines(text) {
        assert!(starts.iter().any(|start| line.starts_with(start)), "{line:?}");
        assert!(!line.contains("[ref="), "{line:?}");
    }
}

/// The `3` of `[error x3]`.
fn count_in_label(line: &str) -> Option<usize> {
    let label = line.strip_prefix('[')?.split_once(']')?.0;
    Some(label.split(' ').nth(1).map_or(1, |count| count[1..].parse().unwrap()))
}

#[test]
fn a_notice_is_short_and_forges_nothing() {
    fuzz::check(150, |case| {
        let mut rig = Rig::new(json!({}));
        log_any(&rig, case);
        let text = rig.click();
        assert_lines_start(&text, &["Console [error", "Console: ", "Done."]);
        assert!(text.lines().count() <= 5 && text.len() <= 1400, "{text}");
    });
}

#[test]
fn a_read_fits_counts_every_entry_and_forges_nothing() {
    fuzz::check(80, |case| {
        let mut rig = Rig::new(json!({}));
        let logged = log_any(&rig, case);
        let arguments = case.pick(&[json!({}), json!({ "search_for": "/^/" })]);
        let text = rig.read_pages(arguments).join("\n");
        assert_lines_start(&text, &["Console", "[", "  at ", "  + ", "  (+", "  last: "]);
        assert_eq!(text.lines().filter_map(count_in_label).sum::<usize>(), logged, "{text}");
    });
}

#[test]
fn an_entry_is_found_by_a_part_of_its_text() {
    fuzz::check_where(200, |case| {
        let mut rig = Rig::new(json!({}));
        let text = case.mutant(&TEXTS);
        rig.log("info", &text);
        let wanted = case.excerpt(&text, 900);
        if wanted.trim().is_empty() || wanted.trim().starts_with('/') {
            return false;
        }
        let found = rig.read_pages(json!({ "search_for": wanted })).join("\n");
        assert_eq!(found.lines().filter_map(count_in_label).count(), 1, "{wanted:?}: {found}");
        assert_lines_start(&found, &["Console", "[info] ", "  + "]);
        true
    });
}
