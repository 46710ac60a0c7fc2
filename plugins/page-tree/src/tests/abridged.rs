//! Snapshots without the middles of their long lists.

use proptest::prelude::*;

use super::pages::*;
use crate::{Abridged, Change, PageLines, Tree, abridge};

fn list(names: impl IntoIterator<Item = usize>) -> String {
    let row = |name| {
        format!("  - listitem [ref=e{name}0]:\n    - button \"Item {name}\" [ref=e{name}1]\n")
    };
    format!("- list [ref=e1]:\n{}", names.into_iter().map(row).collect::<String>())
}

#[test]
fn the_ends_stay_with_what_is_wanted_and_its_neighbours() {
    let kept = (1..=6).chain(194..=206).chain(395..=400);
    assert_eq!(abridge(&list(1..=400), &["\"Item 200\""]), list(kept));
    assert_eq!(abridge(&list(1..=40), &[]), list(1..=40));
}

#[test]
fn a_heading_is_never_left_out() {
    let page = list(1..=400).replace("listitem [ref=e2000]", "heading [ref=e2000]");
    assert!(
        abridge(&page, &[]).contains("heading")
            && Abridged::new(&page, &page).after.contains("heading")
    );
}

proptest! {
    #![proptest_config(super::seeded(40))]

    #[test]
    fn abridged_pages_differ_as_the_whole_ones_do(edits in prop::collection::vec((0..3u8, 0..390usize), 0..4)) {
        let mut names: Vec<usize> = (1..=400).collect();
        for (count, (kind, at)) in edits.into_iter().enumerate() {
            match kind {
                0 => _ = names.remove(at),
                1 => names.insert(at, 1000 + count),
                _ => names[at] = 1000 + count,
            }
        }
        let (before, after) = (list(1..=400), list(names));
        let change = |old: &str, new: &str| {
            let (old, new) = (Tree::parse(old), Tree::parse(new));
            Change::between(&PageLines::of(&old), &PageLines::of(&new)).view(ROOM, 400)
        };
        let abridged = Abridged::new(&before, &after);
        prop_assert!(abridged.left_out > 0);
        prop_assert_eq!(abridged.after.lines().count() + abridged.left_out * 2, after.lines().count());
        prop_assert_eq!(change(&abridged.before, &abridged.after), change(&before, &after));
    }
}
