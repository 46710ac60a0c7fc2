//! When a ref keeps its meaning, and when a replaced element is found again.

use page_tree::Tree;

use crate::clocks::without_clocks;
use crate::{Acted, Elements, Later, Search, displaced, find_again};

/// Whether `e1` keeps its ref, after actions on some refs.
fn keeps(before: &str, after: &str, acted_on: &[&str]) -> bool {
    let (before, after) = (Tree::parse(before), Tree::parse(after));
    let acted = Acted { on: acted_on.iter().map(|&it| it.into()).collect(), on_focus: false };
    let displaced = displaced(&Elements::new(&before), &Elements::new(&after), &acted);
    !displaced.iter().any(|it| it.reference() == Some("e1"))
}

/// Whether `e1` would be found again if all nodes of `after` were new.
fn heals(before: &str, after: &str) -> bool {
    let after = after.replace("[ref=e", "[ref=e9");
    let (before, after) = (Tree::parse(before), Tree::parse(&after));
    match find_again(
        &Elements::new(&before),
        before.find("e1").unwrap(),
        &[Later { tree: &after, acted_on: &[] }],
    ) {
        Search::Found(node) => {
            assert_eq!(node.reference(), Some("e91"));
            true
        }
        _ => false,
    }
}

fn row(cells: &[&str], reference: &str) -> String {
    let cells: String = cells.iter().map(|it| format!("  - cell \"{it}\"\n")).collect();
    format!("- row:\n{cells}  - button \"Delete\" [ref={reference}]\n")
}

/// Each page has `X` where it says which record it shows.
const ONE_RECORD: [&str; 10] = [
    "- row:\n  - cell \"X\"\n  - cell \"Admin\"\n  - button \"Delete\" [ref=e1]",
    "- row \"X Delete\":\n  - cell \"X\"\n  - cell \"Delete\":\n    - button \"Delete\" [ref=e1]",
    "- listitem:\n  - checkbox [ref=e1]\n  - text: X",
    "- dialog:\n  - paragraph: Delete X?\n  - button \"Yes\" [ref=e1]",
    "- main:\n  - generic:\n    - text: X\n    - button \"Delete\" [ref=e1]",
    "- generic:\n  - text: X\n  - button \"Delete\" [ref=e1]",
    "- main:\n  - heading \"X\"\n  - list:\n    - listitem:\n      - text: Phone\n      - button \"Delete\" [ref=e1]",
    "- article:\n  - text: X\n  - list:\n    - listitem:\n      - button \"Delete\" [ref=e1]",
    "- row:\n  - textbox [ref=e2]: X\n  - button \"Delete\" [ref=e1]",
    "- link \"Edit\" [ref=e1]:\n  - /url: /users/X",
];

#[test]
fn an_element_that_now_belongs_to_another_record_is_another_element() {
    for page in ONE_RECORD {
        let (alice, bob) = (page.replace('X', "Alice"), page.replace('X', "Bob"));
        assert!(keeps(&alice, &alice, &[]) && heals(&alice, &alice), "{page}");
        assert!(!keeps(&alice, &bob, &[]) && !heals(&alice, &bob), "{page}");
    }
}

#[test]
fn similar_is_not_the_same() {
    let pairs: [(&[&str], &[&str]); 6] = [
        (&["Order 1001"], &["Order 1002"]),
        (&["Alice"], &["alice"]),
        (&["Alice"], &["Alice", "archived"]),
        (&["Alice", "Bob"], &["Bob", "Alice"]),
        (&["Yoga", "10:00"], &["Yoga", "10:30"]),
        (&["Coffee", "$3.50"], &["Coffee", "$4.00"]),
    ];
    for (one, other) in pairs {
        let (one, other) = (row(one, "e1"), row(other, "e1"));
        assert!(!keeps(&one, &other, &[]) && !heals(&one, &other), "{one}");
    }
}

#[test]
fn clocks_may_tick() {
    for (then, now) in
        [("9:59:59", "10:00:00"), ("up 59s", "up 60s"), ("just now", "2 minutes ago")]
    {
        let (before, after) = (row(&["Backup", then], "e1"), row(&["Backup", now], "e1"));
        assert!(keeps(&before, &after, &[]) && heals(&before, &after), "{then}");
    }
    for text in ["1990s", "30 min", "10:30", "v2s", "12 sheep", "1:2:3", "é 5"] {
        assert_eq!(without_clocks(text), text);
    }
}

#[test]
fn rows_that_only_a_time_tells_apart_are_not_confused() {
    let before = row(&["Backup", "12:00:01"], "e1") + &row(&["Backup", "12:00:02"], "e2");
    let after = row(&["Backup", "12:00:02"], "e1") + &row(&["Backup", "12:00:01"], "e2");
    assert!(keeps(&before, &before, &[]));
    assert!(!keeps(&before, &after, &[]) && !heals(&before, &after));
}

#[test]
fn the_agent_may_edit_a_row_but_not_replace_it() {
    let bob = row(&["Bob", "Pending"], "e2");
    let before = row(&["Alice", "Pending"], "e1") + &bob;
    let edited = row(&["Alice", "Done"], "e1") + &bob;
    assert!(keeps(&before, &edited, &["e1"]));
    assert!(!keeps(&before, &edited, &["e2"]));
    assert!(!keeps(&before, &row(&["Bob", "Pending"], "e1"), &["e1"]));
    assert!(!keeps(&before, &(row(&["Carol", "Pending"], "e1") + &bob), &["e1"]));
}

#[test]
fn a_form_keeps_its_refs_while_it_is_filled() {
    let form = |name: &str, message: &str| {
        format!(
            "- dialog:\n  - heading \"New user\"\n  - textbox \"Name\" [ref=e2]: {name}\n{message}  - button \"Save\" [ref=e1]"
        )
    };
    let message = "  - text: Too short\n";
    assert!(keeps(&form("a", ""), &form("b", message), &["e2"]));
    assert!(keeps(&form("a", message), &form("Alice", ""), &["e2"]));
    assert!(keeps(&form("a", ""), &form("a", message), &[]));
    assert!(heals(&form("a", ""), &form("a", message)));
}

#[test]
fn what_goes_on_around_a_lone_control_does_not_matter() {
    let page = |count: u32, status: &str| {
        format!(
            "- generic:\n  - heading \"Inbox ({count})\"\n  - text: tick {count}\n  - button \"Save\" [ref=e1]\n  - paragraph: {status}"
        )
    };
    assert!(keeps(&page(1, "idle"), &page(2, "saved"), &[]));
    assert!(heals(&page(1, "idle"), &page(1, "saved")));
}

#[test]
fn controls_may_appear_under_the_pointer() {
    let plain = "- listitem:\n  - checkbox [ref=e1]\n  - text: walk dog";
    let hovered = format!("{plain}\n  - button \"×\" [ref=e2]");
    assert!(keeps(&format!("{plain}\n  - text: ×"), &hovered, &[]));
    assert!(keeps(plain, &hovered, &[]) && keeps(&hovered, plain, &[]) && heals(&hovered, plain));
}

#[test]
fn identical_rows_keep_their_refs_only_while_nothing_moves() {
    let one = row(&["milk"], "e1");
    let two = one.clone() + &row(&["milk"], "e2");
    assert!(keeps(&two, &two, &[]) && keeps(&one, &two, &["e7"]));
    assert!(!keeps(&two, &one, &["e1"]) && !keeps(&one, &two, &[]));
    assert!(!heals(&two, &two) && !heals(&two, &one) && !heals(&one, &two));
}

#[test]
fn a_row_that_became_like_the_lost_one_is_not_taken_for_it() {
    let (before, after) = (row(&["Alice"], "e1") + &row(&["Bob"], "e2"), row(&["Alice"], "e2"));
    let (before, after) = (Tree::parse(&before), Tree::parse(&after));
    let search = find_again(
        &Elements::new(&before),
        before.find("e1").unwrap(),
        &[Later { tree: &after, acted_on: &[] }],
    );
    assert!(matches!(search, Search::Missing(_)));
}

#[test]
fn text_may_change_but_not_change_places() {
    let cards =
        |one: &str, other: &str| format!("- generic [ref=e1]: {one}\n- generic [ref=e2]: {other}");
    assert!(keeps(&cards("Count 1", "B"), &cards("Count 2", "B"), &[]));
    assert!(!keeps(&cards("A", "B"), &cards("B", "A"), &[]));
}

#[test]
fn a_menu_link_is_what_its_address_says() {
    let footer = |left: u32| {
        format!(
            "- main:\n  - generic:\n    - text: {left} left\n    - listitem:\n      - link \"Active\" [ref=e1]:\n        - /url: /active"
        )
    };
    assert!(keeps(&footer(3), &footer(2), &[]) && heals(&footer(3), &footer(2)));
}

#[test]
fn a_menu_button_is_the_same_open_and_closed() {
    let closed = "- listitem:\n  - button \"Account\" [ref=e1]\n  - text: ▾";
    let open = format!("{closed}\n  - link \"Profile\" [ref=e2]");
    assert!(keeps(closed, &open, &["e1"]) && keeps(&open, closed, &["e1"]));
}

#[test]
fn a_form_that_typing_draws_anew_is_the_same_form() {
    let form = |name: &str, first: u32| {
        format!(
            "- dialog:\n  - textbox \"Name\" [ref=e{first}]: {name}\n  - button \"Save\" [ref=e{first}0]"
        )
    };
    let snapshots = [form("Alice", 1), form("Alicia", 2), form("Bob", 3)];
    let trees = snapshots.each_ref().map(|it| Tree::parse(it));
    let (before, save, typed) =
        (Elements::new(&trees[0]), trees[0].find("e10").unwrap(), ["e1".into()]);
    let later =
        [Later { tree: &trees[1], acted_on: &typed }, Later { tree: &trees[2], acted_on: &[] }];
    assert_eq!(
        find_again(&before, save, &later[..1]),
        Search::Found(trees[1].find("e20").unwrap())
    );
    assert!(matches!(find_again(&before, save, &later), Search::Missing(_)));
}

#[test]
fn pressing_a_lone_control_may_change_its_count_or_its_outcome_but_not_its_subject() {
    let card = |lead: &str, outcome: &str| {
        format!(
            "- main:\n  - generic:\n    - text: {lead}\n    - button \"Go\" [ref=e1]\n    - paragraph: {outcome}"
        )
    };
    assert!(keeps(&card("Count 1", "idle"), &card("Count 2", "saved"), &["e1"]));
    assert!(!keeps(&card("Alice", "idle"), &card("Bob", "idle"), &["e1"]));
}
