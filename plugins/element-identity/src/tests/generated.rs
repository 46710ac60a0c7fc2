//! Refs across thousands of generated re-renders.

use page_tree::Tree;

use super::generated_page::{Page, Random};
use crate::{Acted, Elements, Later, Search, displaced, find_again};

#[derive(Debug, Default)]
struct Counts {
    renders: usize,
    refs: usize,
    /// Their record was there all along, with no identical one beside it.
    identifiable: usize,
    still_live: usize,
    healed: usize,
    refused: usize,
    wrong: usize,
}

/// Takes the next snapshot, with new refs for the nodes that were reused.
fn render_after(page: &mut Page, earlier: &str) -> (String, Vec<String>) {
    let (snapshot, controls) = page.render();
    let (before, after) = (Tree::parse(earlier), Tree::parse(&snapshot));
    let retired = displaced(&Elements::new(&before), &Elements::new(&after), &Acted::default());
    let is_retired = |it: &str| retired.iter().any(|node| node.reference() == Some(it));
    let shown = |it: &str| after.find(it).is_some();
    page.retire(|it| is_retired(it) || !shown(it));
    if retired.is_empty() { (snapshot.clone(), controls) } else { page.render() }
}

fn run(seed: u64, counts: &mut Counts) {
    let mut random = Random(seed << 20);
    let mut page = Page::new(&mut random);
    let (first, seen) = page.render();
    let ids: Vec<usize> = page.records.iter().map(|it| it.id).collect();
    let mut identifiable: Vec<bool> = ids.iter().map(|&id| page.is_unique(id)).collect();

    let (mut snapshots, mut controls) = (vec![first], Vec::new());
    for _ in 0..=random.below(3) {
        page.change(&mut random);
        let snapshot;
        (snapshot, controls) = render_after(&mut page, &snapshots[snapshots.len() - 1]);
        snapshots.push(snapshot);
        counts.renders += 1;
        identifiable.iter_mut().zip(&ids).for_each(|(it, &id)| *it &= page.is_unique(id));
    }

    let trees: Vec<Tree> = snapshots.iter().map(|it| Tree::parse(it)).collect();
    let current = &trees[trees.len() - 1];
    for ((reference, id), identifiable) in seen.iter().zip(ids).zip(identifiable) {
        let (last, was) =
            trees.iter().rev().find_map(|it| Some((it, it.find(reference)?))).unwrap();
        let is_live = std::ptr::eq(last, current);
        let later = trees.iter().skip_while(|it| !std::ptr::eq(*it, last)).skip(1);
        let later: Vec<Later> = later.map(|tree| Later { tree, acted_on: &[] }).collect();
        let found = match find_again(&Elements::new(last), was, &later) {
            _ if is_live => Some(was),
            Search::Found(node) => Some(node),
            _ => None,
        };
        let hit =
            found.map(|node| controls.iter().position(|it| node.reference() == Some(it)).unwrap());
        counts.refs += 1;
        counts.identifiable += usize::from(identifiable);
        match hit {
            Some(place) if page.records[place].id != id => {
                counts.wrong += 1;
                println!("seed {seed}: {reference} is wrong in\n{}", snapshots.join("\n"));
            }
            Some(_) if identifiable && is_live => counts.still_live += 1,
            Some(_) if identifiable => counts.healed += 1,
            Some(_) => {}
            None => counts.refused += 1,
        }
    }
}

#[test]
fn no_ref_lands_on_another_record_and_nearly_all_unique_ones_heal() {
    let mut counts = Counts::default();
    (0..1000).for_each(|seed| run(seed, &mut counts));
    let stale = counts.identifiable - counts.still_live;
    println!(
        "{counts:?}: {:.1}% of the identifiable stale refs healed",
        100.0 * counts.healed as f64 / stale as f64
    );
    assert!(counts.renders >= 1000 && stale >= 1000);
    assert_eq!(counts.wrong, 0);
    assert!(counts.healed * 100 >= stale * 95);
}
