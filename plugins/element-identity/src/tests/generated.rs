//! Refs across thousands of generated re-renders.

use page_tree::Tree;

use super::generated_page::{Page, Random};
use crate::{Elements, Search, find_again};

#[derive(Debug, Default)]
struct Counts {
    /// Their record is there before and after, with no identical one beside it.
    identifiable: usize,
    found: usize,
    wrong: usize,
}

/// Looks for each record's control after each of a few changes.
fn run(seed: u64, counts: &mut Counts) {
    let mut random = Random(seed << 20);
    let mut page = Page::new(&mut random);
    let (mut earlier, mut seen) = page.render();
    for _ in 0..=random.below(3) {
        let records: Vec<_> =
            page.records.iter().map(|it| (it.id, page.is_unique(it.id))).collect();
        page.change(&mut random);
        let (later, controls) = page.render();
        let trees = [&earlier, &later].map(|it| Tree::parse(it));
        let [before, after] = trees.each_ref().map(Elements::new);
        for (reference, (id, was_unique)) in seen.iter().zip(records) {
            let is_identifiable = was_unique && page.is_unique(id);
            counts.identifiable += usize::from(is_identifiable);
            let was = trees[0].find(reference).unwrap();
            let Search::Found(node) = find_again(&before, was, &after) else { continue };
            let place = controls.iter().position(|it| node.reference() == Some(it)).unwrap();
            counts.found += usize::from(is_identifiable);
            if page.records[place].id != id {
                counts.wrong += 1;
                println!("seed {seed}: {reference} is wrong in\n{earlier}\n{later}");
            }
        }
        (earlier, seen) = (later.clone(), controls);
    }
}

#[test]
fn no_ref_lands_on_another_record_and_nearly_all_unique_ones_heal() {
    let mut counts = Counts::default();
    (0..1000).for_each(|seed| run(seed, &mut counts));
    assert!(counts.identifiable >= 1000, "{counts:?}");
    assert_eq!(counts.wrong, 0);
    assert!(counts.found * 100 >= counts.identifiable * 95, "{counts:?}");
}
