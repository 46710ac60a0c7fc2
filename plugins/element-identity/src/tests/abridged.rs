//! Comparing abridged snapshots gives what comparing whole ones does.

use std::collections::BTreeSet;

use page_tree::Tree;

use super::generated_page::{Page, Random};
use crate::{Abridged, Acted, Elements, displaced};

fn whole(before: &str, after: &str) -> BTreeSet<String> {
    let (before, after) = (Tree::parse(before), Tree::parse(after));
    let nodes = displaced(&Elements::new(&before), &Elements::new(&after), &Acted::default());
    nodes.iter().filter_map(|node| node.reference()).map(String::from).collect()
}

fn by_abridging(abridged: &Abridged) -> BTreeSet<String> {
    let mut refs = whole(&abridged.before, &abridged.after);
    refs.extend(abridged.also_displaced(|it| refs.contains(it)).into_iter().map(String::from));
    refs
}

fn table(title: &str, name_of: impl Fn(usize) -> Option<usize>) -> String {
    let row = |n: usize| {
        let (name, (row, button)) = (name_of(n)?, (2 * n + 10, 2 * n + 11));
        Some(format!(
            "    - row [ref=e{row}]:\n      - cell \"Order {name}\"\n      - button \"Cancel\" [ref=e{button}]\n"
        ))
    };
    format!(
        "- main:\n  - heading \"{title}\"\n  - table:\n{}",
        (0..300).filter_map(row).collect::<String>()
    )
}

#[test]
fn a_long_table_is_abridged_and_judged_as_a_whole_one_is() {
    let before = table("Open", |n| Some(if n == 151 { 150 } else { n }));
    let cases = [
        ("unchanged", before.clone(), 0),
        ("another title", before.replace("Open", "Closed"), 600),
        ("one row reused, which stirs the twins", before.replace("Order 70\"", "Order 999\""), 6),
        ("one twin gone", table("Open", |n| Some(n).filter(|&n| n != 151)), 2),
    ];
    for (case, after, count) in cases {
        let abridged = Abridged::new(&before, &after);
        assert!(abridged.after.len() < after.len() / 10, "{case}");
        assert_eq!(by_abridging(&abridged), whole(&before, &after), "{case}");
        assert_eq!(whole(&before, &after).len(), count, "{case}");
    }
}

#[test]
fn no_generated_change_displaces_fewer_refs_when_abridged() {
    let mut abridged_pages = 0;
    for seed in 0..1_500 {
        let mut random = Random(seed << 20);
        let mut page = Page::new(&mut random);
        let (before, _) = page.render();
        page.change(&mut random);
        let (after, _) = page.render();
        let abridged = Abridged::with_runs_from(3, &before, &after);
        abridged_pages += usize::from(abridged.after != after);
        assert!(
            by_abridging(&abridged).is_superset(&whole(&before, &after)),
            "{before}\n\n{after}"
        );
    }
    assert!(abridged_pages >= 30, "{abridged_pages}");
}
