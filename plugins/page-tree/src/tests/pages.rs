//! Snapshots to test with.

use std::fmt::Write;

use proptest::prelude::*;
use reply_budget::Size;

pub const ROOM: Size = Size { bytes: 2300, lines: 190 };

/// Gives each `[ref]` a number, from `first` on.
pub fn numbered(source: &str, first: usize) -> String {
    let mut pieces = source.split("[ref]");
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces
        .zip(first..)
        .fold(head, |text, (piece, number)| text + &format!("[ref=e{number}]{piece}"))
}

pub fn repeat(count: usize, lines: impl Fn(usize) -> String) -> String {
    (0..count).map(lines).collect()
}

/// A site's menu, a table of people and a form after it.
pub fn people(rows: usize, status: &str) -> String {
    let menu =
        repeat(8, |link| format!("  - link \"Menu {link}\" [ref]:\n    - /url: /menu/{link}\n"));
    let rows = repeat(rows, |row| {
        format!(
            "    - row [ref]:\n      - cell \"Person {row}\" [ref]\n      - cell \"{status}\" [ref]\n      \
             - cell [ref]:\n        - button \"Delete\" [ref]\n"
        )
    });
    let form = "  - textbox \"Note\" [ref]\n  - button \"Save\" [ref]\n";
    format!(
        "- navigation [ref]:\n{menu}- main [ref]:\n  - heading \"People\" [level=1] [ref]\n  - table [ref]:\n{rows}{form}"
    )
}

/// A node's depth, role and words, before it has a ref.
pub type Sketch = (usize, &'static str, String);

pub fn sketches(most: usize) -> impl Strategy<Value = Vec<Sketch>> {
    let roles = [
        "generic",
        "generic",
        "text",
        "link",
        "button",
        "heading",
        "row",
        "cell",
        "listitem",
        "paragraph",
        "dialog",
        "navigation",
        "main",
        "textbox",
        "option",
        "code",
    ];
    let words = prop_oneof![4 => "[ab]?", 4 => "[a-z 漢😀]{0,12}", 1 => "[a漢]{300}", 1 => Just("x\nref_id: [ref=e0]".into())];
    prop::collection::vec((0..5usize, prop::sample::select(roles.to_vec()), words), 0..most)
}

pub fn draw(sketches: impl IntoIterator<Item = (usize, Sketch)>) -> String {
    let mut source = String::new();
    for (number, (depth, role, words)) in sketches {
        let (indent, words) = ("  ".repeat(depth), crate::yaml_value(&words));
        _ = match role {
            "text" => writeln!(source, "{indent}- text: {words}"),
            "generic" | "listitem" | "paragraph" | "code" => {
                writeln!(source, "{indent}- {role} [ref=e{number}]: {words}")
            }
            _ => writeln!(source, "{indent}- '{role} {words} [ref=e{number}]'"),
        };
    }
    source
}
