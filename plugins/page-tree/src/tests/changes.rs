use proptest::prelude::*;

use super::pages::*;
use crate::page_lines::Style;
use crate::view::Mark;
use crate::{Change, PageLines, Tree, View};

fn change(old: &str, new: &str) -> View {
    let (old, new) = (Tree::parse(old), Tree::parse(new));
    Change::between(&PageLines::of(&old), &PageLines::of(&new)).view(ROOM, 400)
}

fn todo(name: &str, state: &str, number: usize) -> String {
    format!(
        "- listitem [ref=e{number}]:\n  - checkbox {state}[ref=e{number}0]\n  - generic [ref=e{number}1]: {name}\n"
    )
}

#[test]
fn a_changed_control_comes_with_its_row() {
    let view = change(
        &(todo("milk", "", 1) + &todo("dog", "", 2)),
        &(todo("milk", "", 1) + &todo("dog", "[checked] ", 2)),
    );
    assert_eq!(view.text, "  listitem [ref=e2]: dog\n+   checkbox [ref=e20] [checked]");
}

#[test]
fn a_row_that_is_gone_shows_no_ref_and_the_few_that_stay_are_named() {
    let view = change(&(todo("milk", "", 1) + &todo("dog", "", 2)), &todo("dog", "", 2));
    assert_eq!(view.text, "- listitem: milk\n  listitem [ref=e2]: dog");
}

#[test]
fn a_re_render_gives_the_new_refs() {
    let view = change(&todo("milk", "", 1), &(todo("tea", "", 3) + &todo("milk", "", 4)));
    let expected = "+ listitem [ref=e3]: tea\n+   checkbox [ref=e30]\n  listitem [ref=e4]: milk\n    checkbox [ref=e40]";
    assert_eq!(view.text, expected);
}

#[test]
fn a_change_in_a_card_comes_with_its_title() {
    let card = |name: &str, price: u32| {
        format!("- generic [ref]:\n  - heading \"{name}\" [ref]\n  - paragraph [ref]: ${price}\n")
    };
    let [old, new] = [5, 6].map(|price| numbered(&(card("Tea", 5) + &card("Pot", price)), 1));
    assert_eq!(change(&old, &new).text, "  heading \"Pot\" [ref=e5]\n- text: $5\n+ text: $6");
}

#[test]
fn focus_and_boxes_are_no_change() {
    let view =
        change("- button \"Go\" [ref=e1] [box=1,2,3,4]", "- button \"Go\" [active] [ref=e1]");
    assert_eq!(view, View::default());
}

#[test]
fn a_change_of_every_row_is_counted() {
    let view = change(&numbered(&people(5000, "active"), 1), &numbered(&people(5000, "away"), 1));
    assert!(
        ROOM.holds(&view.text) && view.text.contains("+ row [ref=e13]: Person 0 | away"),
        "{}",
        view.text
    );
    assert!(view.left_out > 9900);
}

#[test]
fn two_changes_among_thousands_of_equal_lines_are_found() {
    let page = |odd: [usize; 2]| {
        repeat(6000, |line| {
            format!("- paragraph: {}\n", if odd.contains(&line) { "b" } else { "a" })
        })
    };
    let (old, new) = (page([usize::MAX; 2]), page([100, 5900]));
    let (old, new) = (Tree::parse(&old), Tree::parse(&new));
    let (old, new) = (PageLines::of(&old), PageLines::of(&new));
    let change = Change::between(&old, &new);
    assert_eq!((change.added(), change.removed()), (2, 2));
}

#[test]
fn a_control_that_was_replaced_among_lasting_ones_is_new() {
    let page = |number: u32| format!("- button \"Go\" [ref=e1]\n- button \"Stop\" [ref=e{number}]");
    assert_eq!(change(&page(2), &page(3)).text, "- button \"Stop\"\n+ button \"Stop\" [ref=e3]");
}

#[test]
fn of_a_long_paragraph_only_the_changed_part_is_shown() {
    let words = "Ünïcödé wörds ".repeat(60);
    let page = |middle: &str| format!("- paragraph [ref=e1]: {words}{middle}{words}end");
    let text = change(&page("Monday "), &page("Friday ")).text;
    let around = |day| format!("…Ünïcödé wörds Ünïcödé wörds {day} Ünïcödé wörds Ünïcödé…");
    assert_eq!(
        text,
        format!("- text: {}\n+ text [ref=e1]: {}", around("Monday"), around("Friday"))
    );
    let added = change(&page(""), &page("Friday "));
    assert_eq!((added.text.lines().count(), added.left_out), (1, 0));
    assert!(
        added.text.starts_with("+ text [ref=e1]: …") && added.text.contains(" Friday "),
        "{}",
        added.text
    );
}

#[test]
fn a_card_that_went_to_another_list_is_told_as_a_move() {
    let card = |name: &str, number: u32| format!("  - listitem [ref=e{number}]: {name}\n");
    let board = |open: &str, done: &str| {
        format!("- list \"Open\" [ref=e1]:\n{open}- list \"Done\" [ref=e2]:\n{done}")
    };
    let (milk, rent, dog) = (card("milk", 3), card("rent", 4), card("dog", 5));
    let before = board(&(milk.clone() + &rent), &dog);
    let text = change(&before, &board(&milk, &(rent.clone() + &dog))).text;
    assert!(text.starts_with("\"rent\" moved to list \"Done\" [ref=e2].\n"), "{text}");
    assert!(!text.lines().any(|line| line.starts_with('-')), "{text}");
    let sorted = change(&before, &board(&(rent + &milk), &dog)).text;
    assert!(!sorted.is_empty() && !sorted.contains("moved"), "{sorted}");
}

#[test]
fn a_symbol_is_a_change_and_unseen_text_is_none() {
    let page = |mark: &str, unseen: &str| {
        format!(
            "- listitem [ref=e1]:\n  - generic [ref=e2]: Build\n  - text: {mark}\n- paragraph [unseen] [ref=e3]: {unseen}"
        )
    };
    let text = change(&page("✅", "a"), &page("❌", "a")).text;
    assert_eq!(text, "  listitem [ref=e1]: Build\n-   text: ✅\n+   text: ❌");
    assert_eq!(change(&page("✅", "a"), &page("✅", "b")), View::default());
}

/// What becomes of a node: it stays (0 to 5), goes, gets a new ref, or is replaced.
fn edited() -> impl Strategy<Value = (String, String)> {
    (sketches(400), sketches(40), prop::collection::vec(0..9u8, 400)).prop_map(
        |(page, mut spare, fates)| {
            let fate = |(number, sketch): (usize, Sketch)| match fates[number - 1] {
                6 => None,
                7 => Some((number + 1000, sketch)),
                8 => Some((number, spare.pop()?)),
                _ => Some((number, sketch)),
            };
            (draw((1..).zip(page.clone())), draw((1..).zip(page).filter_map(fate)))
        },
    )
}

proptest! {
    #![proptest_config(super::seeded(48))]

    #[test]
    fn the_base_and_the_change_rebuild_the_new_page((old, new) in edited()) {
        let (old, new) = (Tree::parse(&old), Tree::parse(&new));
        let (old, new) = (PageLines::of(&old), PageLines::of(&new));
        let change = Change::between(&old, &new);
        let entry = |page_lines: &PageLines, index: usize| {
            let item = &page_lines.items[index];
            let reference = item.reference().filter(|_| item.kind == crate::page_lines::Kind::Control);
            (item.level, item.line(Style::CONTENT), reference.map(String::from))
        };
        // Only what the change marks is read from the new page.
        let mut kept = old.lines().filter(|&index| change.kept[index].is_some()).map(|index| entry(&old, index));
        let rebuilt: Vec<_> = new.lines().filter_map(|index| match change.marks[index] {
            Mark::Added if !change.kept.contains(&Some(index)) => Some(entry(&new, index)),
            // A control that reads as before is marked only for its new ref.
            Mark::Added | Mark::Renewed => kept.next().map(|(level, line, _)| (level, line, entry(&new, index).2)),
            _ => kept.next(),
        }).collect();
        prop_assert_eq!(kept.next(), None);
        prop_assert_eq!(rebuilt.len(), new.lines().count());
        for (rebuilt, index) in rebuilt.into_iter().zip(new.lines()) {
            let (level, line, reference) = entry(&new, index);
            prop_assert_eq!((rebuilt.0, rebuilt.1), (level, line));
            // The new ref of a minor control, such as a link in a sentence, is not worth a line.
            prop_assert!(rebuilt.2 == reference || new.items[index].is_minor);
        }

        let view = change.view(ROOM, 400);
        prop_assert!(ROOM.holds(&view.text));
        prop_assert!(view.text.lines().all(|line| !(line.starts_with('-') && line.contains("[ref="))));
    }

    #[test]
    fn the_printed_lines_of_a_list_rebuild_it(old in prop::collection::vec(0..30u8, 0..20), new in prop::collection::vec(0..30u8, 0..20)) {
        let page = |names: &[u8]| names.iter().map(|name| format!("- paragraph: p{name}\n")).collect::<String>();
        let mut names = old.clone();
        for line in change(&page(&old), &page(&new)).text.lines() {
            let name: u8 = line.rsplit('p').next().unwrap().parse().unwrap();
            match &line[..1] {
                "+" => names.push(name),
                "-" => _ = names.remove(names.iter().position(|&held| held == name).unwrap()),
                _ => {}
            }
        }
        let mut new = new;
        [&mut names, &mut new].into_iter().for_each(|names| names.sort());
        prop_assert_eq!(names, new);
    }
}
