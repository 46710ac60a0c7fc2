use proptest::prelude::*;
use reply_budget::Size;

use super::pages::*;
use crate::{Folds, PageLines, Tree, View, anchored};

fn view_with(source: &str, folds: Folds) -> View {
    let source = numbered(source, 1);
    PageLines::urgent_first(&Tree::parse(&source), None).view(ROOM, folds)
}

fn view(source: &str) -> View {
    view_with(source, Folds::default())
}

#[test]
fn a_small_page_is_shown_whole_without_wrappers() {
    let view = view(
        r##"- generic [active] [ref]:
  - link "Skip to content" [ref] [cursor=pointer]:
    - /url: "#main"
  - generic [ref]:
    - generic [ref]: "Email:"
    - textbox "Email" [invalid] [ref]:
      - /placeholder: you@example.com
  - paragraph [ref]:
    - text: By going on you accept our
    - link "terms" [ref] [cursor=pointer]:
      - /url: /terms
    - text: .
  - combobox "Size" [ref]:
    - option "S"
    - option "M" [selected]
  - list [ref]:
    - listitem [ref]:
      - checkbox [checked] [ref]
      - generic [ref]: walk dog
  - alert [ref]: That address is taken"##,
    );
    let expected = r#"alert [ref=e13]: That address is taken
textbox "Email" [ref=e5] [invalid] [placeholder="you@example.com"]
text: By going on you accept our terms.
  link "terms" [ref=e7]
combobox "Size" [ref=e8]: M
  options: S | M
listitem [ref=e10]: walk dog
  checkbox [ref=e11] [checked]"#;
    assert_eq!((view.text.as_str(), view.left_out), (expected, 0));
}

#[test]
fn rows_fold_into_examples_and_a_count() {
    let view = view(&people(5000, "active"));
    let examples = view.text.matches("button \"Delete\"").count();
    assert!((3..=12).contains(&examples), "{}", view.text);
    assert!(
        view.text.contains(&format!("… {} more rows [ref=e12]", 5000 - examples)),
        "{}",
        view.text
    );
    assert!(view.text.contains("button \"Save\""));
    assert_eq!(view.left_out, (5000 - examples) * 2);
}

#[test]
fn navigation_that_was_shown_folds_to_a_line() {
    let first = view(&people(2, "active"));
    assert!(first.text.contains("Menu 7"));
    let second =
        view_with(&people(3, "away"), Folds { navigation: &first.navigation, depth: None });
    assert!(second.text.starts_with("navigation [ref=e1] … 8 lines\nmain"), "{}", second.text);
}

#[test]
fn a_long_menu_is_known_though_it_unfolds_around_the_current_page() {
    let menu = |last: &str| {
        format!(
            "- navigation [ref]:\n{}  - link \"{last}\" [ref]",
            repeat(30, |link| format!("  - link \"Chapter {link}\" [ref]\n"))
        )
    };
    let navigation = view(&menu("Part A")).navigation;
    assert_eq!(
        view_with(&menu("Part B"), Folds { navigation: &navigation, depth: None }).text,
        "navigation [ref=e1] … 31 lines"
    );
}

#[test]
fn a_long_form_keeps_its_first_fields_and_its_submit_button() {
    let fields = repeat(26 * 4, |field| {
        let name = format!("{}{}", (b'a' + (field % 26) as u8) as char, "x".repeat(field / 26));
        format!(
            "- generic [ref]:\n  - textbox \"{name}\" [ref]\n  - button \"Help on {name}\" [ref]\n"
        )
    });
    let view = view(&format!("{fields}- button \"Send\" [ref]"));
    assert!(
        view.text.contains("textbox \"t\"") && view.text.contains("button \"Send\""),
        "{}",
        view.text
    );
}

fn article() -> String {
    let paragraph = format!("- paragraph [ref]: {}\n", "Some words. ".repeat(60));
    repeat(12, |part| format!("- heading \"Part {part}\" [level=2] [ref]\n{}", paragraph.repeat(4)))
}

#[test]
fn an_article_shows_its_start_and_all_its_headings() {
    let view = view(&article());
    assert!(view.text.starts_with("heading \"Part 0\" [ref=e1]\ntext [ref=e2]: Some words."));
    assert!(view.text.ends_with("heading \"Part 11\" [ref=e56] … 4 lines"), "{}", view.text);
}

#[test]
fn a_fragment_brings_its_section_into_view() {
    let source =
        numbered(&format!("{}- link \"Part 9\" [ref]:\n  - /url: \"#nine\"", article()), 1);
    let tree = Tree::parse(&source);
    let view = PageLines::urgent_first(&tree, anchored(&tree, "http://localhost/#nine"))
        .view(ROOM, Folds::default());
    assert!(
        view.text.contains("heading \"Part 9\" [ref=e46]\ntext [ref=e47]: Some"),
        "{}",
        view.text
    );
}

#[test]
fn a_dialog_at_the_end_of_a_large_page_comes_first() {
    let view = view(&format!("{}- dialog \"Sure?\" [ref]:\n  - button \"Yes\" [ref]", article()));
    assert!(view.text.starts_with("dialog \"Sure?\" [ref=e61]\n  button \"Yes\" [ref=e62]\n"));
}

#[test]
fn nesting_of_any_depth_is_safe() {
    let wrappers = repeat(2000, |depth| format!("{}- listitem [ref]:\n", " ".repeat(depth)));
    let view = view(&format!("{wrappers}{}- button \"Deep\" [ref]", " ".repeat(2000)));
    assert_eq!(view.text, "button \"Deep\" [ref=e2001]");
}

proptest! {
    #![proptest_config(super::seeded(200))]

    #[test]
    fn a_view_fits_and_shows_only_real_refs(page in sketches(80), bytes in 0..3000usize, lines in 0..60usize) {
        let source = draw((1..).zip(page));
        let tree = Tree::parse(&source);
        let view = PageLines::urgent_first(&tree, None).view(Size { bytes, lines }, Folds::default());
        prop_assert!(view.text.len() <= bytes && view.text.lines().count() <= lines);
        prop_assert!(!view.text.contains("[ref=e0]") && !view.text.contains("\nref_id"));
    }
}
