//! What only the reader's trees have: a layout, unseen text, spacing, and grids.

use reply_budget::Budget;

use super::pages::*;
use crate::{Folds, Layout, Listing, PageLines, Query, Search, Tree, listing};

fn view_with(source: &str, layout: Layout) -> String {
    let source = numbered(source, 1);
    let tree = Tree::parse(&source).with_layout(Some(layout));
    PageLines::urgent_first(&tree, None).view(ROOM, Folds::default()).text
}

fn view(source: &str) -> String {
    view_with(source, Layout::default())
}

fn find(query: &str, source: &str) -> String {
    let source = numbered(source, 1);
    let tree = Tree::parse(&source).with_layout(Some(Layout::default()));
    let page_lines = PageLines::for_search(&tree, 0..tree.len());
    Search::new(Query::parse(query).unwrap()).in_page(&page_lines, Budget::default()).unwrap().text
}

const UNSEEN: &str = r#"- generic [unseen] [ref]:
  - text: Secret orders
  - button "Secret button" [unseen] [ref]
  - button "Open" [ref]
- paragraph [ref]:
  - text: No secret
  - generic [unseen] [inline] [ref]: Secret aside
- row [ref]:
  - cell "Alice" [ref]
  - cell [ref]:
    - link "Secret link" [unseen] [ref]"#;

#[test]
fn unseen_text_stays_out_of_views_and_listings() {
    let source = numbered(UNSEEN, 1);
    let tree = Tree::parse(&source);
    let listings =
        [Listing::Compact, Listing::Markdown].map(|it| listing(&tree, 0..tree.len(), it));
    for text in listings.into_iter().chain([view(UNSEEN)]) {
        assert!(!text.contains("Secret"), "{text}");
        assert!(["Open", "No secret", "Alice"].iter().all(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn a_search_finds_unseen_text_last_and_marked() {
    let text = find("secret", UNSEEN);
    assert!(text.starts_with("5 matches"), "{text}");
    assert!(text.find("No secret").unwrap() < text.find("Secret").unwrap(), "{text}");
    let marks = text.lines().skip(1).filter(|it| it.contains("Secret") || it.contains("[unseen]"));
    let marks: Vec<_> = marks.map(|it| it.contains("Secret") && it.contains("[unseen]")).collect();
    assert_eq!(marks, [true; 4], "{text}");
}

#[test]
fn the_examples_of_a_long_list_start_where_the_screen_does() {
    let items = repeat(500, |it| format!("  - listitem [ref]:\n    - link \"Item {it}\" [ref]\n"));
    let page = format!("- list [ref]:\n{items}");
    let in_view: Vec<u64> = [1].into_iter().chain(602..=609).collect();
    let text = view_with(&page, Layout { in_view: &in_view, ..Layout::default() });
    assert!((300..304).all(|it| text.contains(&format!("\"Item {it}\""))), "{text}");
    assert!(!text.contains("\"Item 0\"") && view(&page).contains("\"Item 0\""), "{text}");
}

#[test]
fn what_is_off_screen_or_covered_is_marked_and_what_covers_it_goes_first() {
    let page = "- button \"Buy\" [ref]\n- button \"More\" [ref]\n- generic [ref]:\n  - button \"Accept\" [ref]";
    assert_eq!(
        view_with(page, Layout { in_view: &[1, 3, 4], ..Layout::default() }),
        "button \"Buy\" [ref=e1]\n(off screen)\nbutton \"More\" [ref=e2]\n(on screen)\nbutton \"Accept\" [ref=e4]"
    );
    assert_eq!(
        view_with(page, Layout { in_view: &[1, 3, 4], covered: &[1], is_modal: true }),
        "button \"Accept\" [ref=e4]\n(covered)\nbutton \"Buy\" [ref=e1]\nbutton \"More\" [ref=e2]"
    );
}

fn grid(cells: [&str; 2]) -> String {
    let [one, other] = cells;
    format!(
        "- grid [ref]:\n  - row [ref]:\n    - gridcell \"{one}\" [ref]:\n      - /column: Name\n    \
         - gridcell \"{other}\" [selected] [ref]:\n      - /column: City"
    )
}

#[test]
fn a_view_has_every_day_of_a_calendar_but_only_the_chosen_cell_of_data() {
    let days = view(&grid(["14", "15"]));
    assert!(
        days.contains("gridcell \"14\" [ref=e3]") && days.contains("[ref=e4] [selected]"),
        "{days}"
    );
    let expected = "grid [ref=e1]\n  row [ref=e2]: Alice | Bergen\n    gridcell \"Bergen\" [ref=e4] [selected] [column=\"City\"]";
    assert_eq!(view(&grid(["Alice", "Bergen"])), expected);
}

#[test]
fn a_search_or_a_listing_gives_any_cell_with_its_column() {
    let source = numbered(&grid(["Alice", "Bergen"]), 1);
    let tree = Tree::parse(&source);
    for text in [find("alice", &source), listing(&tree, 0..tree.len(), Listing::Compact)] {
        assert!(text.contains("gridcell \"Alice\" [ref=e3] [column=\"Name\"]"), "{text}");
    }
}

#[test]
fn text_keeps_its_symbols_spacing_and_strokes() {
    let cases = [
        (
            "- row [ref]:\n  - cell \"Build\" [ref]\n  - cell [ref]:\n    - text: ❌",
            "row [ref=e1]: Build | ❌",
        ),
        ("- button \"Favourite\" [ref]: ★", "button \"Favourite\" [ref=e1]: ★"),
        (
            "- paragraph [ref]:\n  - text: 今日は\n  - strong [inline] [tight=both] [ref]: 晴れ\n  - text: です",
            "text: 今日は晴れです",
        ),
        (
            "- paragraph [ref]:\n  - generic [struck] [inline] [ref]: $20\n  - text: now $15",
            "text: ~~$20~~ now $15",
        ),
        (
            "- textbox [editor] [ref]:\n  - paragraph [ref]: one\n  - paragraph [ref]: two",
            "textbox [ref=e1]: one\\ntwo",
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(view(source), expected);
    }
}

#[test]
fn what_cannot_be_read_is_named_with_the_call_that_shows_it() {
    let page =
        "- canvas [ref]\n- iframe [ref] [unread]\n- list [total=900] [ref]:\n  - listitem [ref]: a";
    let expected = "canvas [ref=e1] [not text: browser_take_screenshot]\n\
        iframe [ref=e2] [did not answer: browser_snapshot]\n\
        list [ref=e3] [has 900 rows in all: browser_scroll]\n  listitem [ref=e4]: a";
    assert_eq!(view(page), expected);
}
