use proptest::prelude::*;

use super::pages::*;
use crate::outline::Style;
use crate::view::Mark;
use crate::{Change, Outline, Tree, View};

fn change(old: &str, new: &str) -> View {
    let (old, new) = (Tree::parse(old), Tree::parse(new));
    Change::between(&Outline::of(&old), &Outline::of(&new)).view(ROOM, 400)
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
    let (old, new) = (Outline::of(&old), Outline::of(&new));
    let change = Change::between(&old, &new);
    assert_eq!((change.added(), change.removed()), (2, 2));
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
        let (old, new) = (Outline::of(&old), Outline::of(&new));
        let change = Change::between(&old, &new);
        let entry = |outline: &Outline, index: usize| {
            let item = &outline.items[index];
            let reference = item.reference().filter(|_| item.kind == crate::outline::Kind::Control);
            (item.level, item.line(Style::CONTENT), reference.map(String::from))
        };
        // Only what the change marks is read from the new page.
        let mut kept = old.lines().filter(|&index| change.kept[index].is_some()).map(|index| entry(&old, index));
        let rebuilt: Vec<_> = new.lines().filter_map(|index| match change.marks[index] {
            Mark::Added => Some(entry(&new, index)),
            Mark::Renewed => kept.next().map(|(level, line, _)| (level, line, entry(&new, index).2)),
            _ => kept.next(),
        }).collect();
        prop_assert_eq!(kept.next(), None);
        prop_assert_eq!(rebuilt, new.lines().map(|index| entry(&new, index)).collect::<Vec<_>>());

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
