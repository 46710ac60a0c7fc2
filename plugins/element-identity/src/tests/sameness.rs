//! When an element is found again by its text.

use page_tree::Tree;

use crate::clocks::without_clocks;
use crate::{Elements, Search, find_again};

/// The ref that `e1` has come to.
fn found(before: &str, after: &str) -> Option<String> {
    let (before, after) = (Tree::parse(before), Tree::parse(after));
    match find_again(&Elements::new(&before), before.find("e1").unwrap(), &Elements::new(&after)) {
        Search::Found(node) => node.reference().map(String::from),
        _ => None,
    }
}

/// Whether `e1` is found again, which must not depend on whether the nodes of `after` are new.
fn heals(before: &str, after: &str) -> bool {
    let kept = found(before, after);
    assert!(kept.as_ref().is_none_or(|it| it == "e1"), "{kept:?}");
    assert_eq!(
        found(before, &after.replace("[ref=e", "[ref=e9")),
        kept.as_ref().map(|_| "e91".into())
    );
    kept.is_some()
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
        assert!(heals(&alice, &alice), "{page}");
        assert!(!heals(&alice, &bob), "{page}");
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
        assert!(!heals(&one, &other), "{one}");
    }
}

#[test]
fn clocks_may_tick() {
    for (then, now) in
        [("9:59:59", "10:00:00"), ("up 59s", "up 60s"), ("just now", "2 minutes ago")]
    {
        let (before, after) = (row(&["Backup", then], "e1"), row(&["Backup", now], "e1"));
        assert!(heals(&before, &after), "{then}");
    }
    for text in ["1990s", "30 min", "10:30", "v2s", "12 sheep", "1:2:3", "é 5"] {
        assert_eq!(without_clocks(text), text);
    }
}

#[test]
fn rows_that_only_a_time_tells_apart_are_not_confused() {
    let before = row(&["Backup", "12:00:01"], "e1") + &row(&["Backup", "12:00:02"], "e2");
    let after = row(&["Backup", "12:00:02"], "e1") + &row(&["Backup", "12:00:01"], "e2");
    assert_eq!(found(&before, &after), None);
}

#[test]
fn a_form_may_gain_a_message_but_not_other_values() {
    let form = |name: &str, message: &str| {
        format!(
            "- dialog:\n  - heading \"New user\"\n  - textbox \"Name\" [ref=e2]: {name}\n{message}  - button \"Save\" [ref=e1]"
        )
    };
    let message = "  - text: Too short\n";
    assert!(!heals(&form("Alice", ""), &form("Bob", "")));
    assert!(heals(&form("a", ""), &form("a", message)));
}

#[test]
fn what_goes_on_around_a_lone_control_does_not_matter() {
    let page = |count: u32, status: &str| {
        format!(
            "- generic:\n  - heading \"Inbox ({count})\"\n  - text: tick {count}\n  - button \"Save\" [ref=e1]\n  - paragraph: {status}"
        )
    };
    assert!(heals(&page(1, "idle"), &page(1, "saved")));
}

#[test]
fn controls_may_appear_under_the_pointer() {
    let plain = "- listitem:\n  - checkbox [ref=e1]\n  - text: walk dog";
    let hovered = format!("{plain}\n  - button \"×\" [ref=e2]");
    assert!(heals(plain, &hovered) && heals(&hovered, plain));
}

#[test]
fn identical_rows_are_never_found_again() {
    let one = row(&["milk"], "e1");
    let two = one.clone() + &row(&["milk"], "e2");
    assert!(!heals(&two, &two) && !heals(&two, &one) && !heals(&one, &two));
}

#[test]
fn a_ref_follows_its_record_when_nodes_are_reused() {
    let before = row(&["Alice"], "e1") + &row(&["Bob"], "e2");
    let after = row(&["Bob"], "e1") + &row(&["Alice"], "e2");
    assert_eq!(found(&before, &after).unwrap(), "e2");
}

#[test]
fn a_menu_link_is_what_its_address_says() {
    let footer = |left: u32| {
        format!(
            "- main:\n  - generic:\n    - text: {left} left\n    - listitem:\n      - link \"Active\" [ref=e1]:\n        - /url: /active"
        )
    };
    assert!(heals(&footer(3), &footer(2)));
}
