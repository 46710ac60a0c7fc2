//! Mutated snapshots through the parser, and through all that is made from a tree.

use fuzz::{Case, SNAPSHOTS, assert_starts_no_line};
use reply_budget::{Budget, Size};

use crate::{
    Change, Folds, Listing, PageLines, Query, Search, Tree, anchored, listing, ref_span, scan,
    section,
};

const LISTINGS: [Listing; 5] =
    [Listing::Compact, Listing::Structure, Listing::Interactive, Listing::Markdown, Listing::Full];

fn any_room(case: &mut Case) -> Size {
    Size { bytes: case.number(..4000), lines: case.number(1..120) }
}

fn any_budget(case: &mut Case) -> Budget {
    let reply = Size { bytes: case.number(400..9000), lines: case.number(8..200) };
    Budget { reply, preview_bytes: case.number(..3000) }
}

#[test]
fn a_page_is_read_as_it_was_written() {
    fuzz::check(100, |case| {
        let page = case.page();
        let source = page.snapshot().replace('\n', case.pick(&["\n", "\r\n"]));
        let tree = Tree::parse(&source);
        assert_eq!(tree.len(), page.elements.len());
        for (node, element) in tree.nodes().zip(&page.elements) {
            assert_eq!((node.depth(), node.role()), (element.depth, &*element.role));
            assert_eq!((&*node.name(), &*node.value()), (&*element.name, &*element.value));
            assert_eq!(node.reference(), element.reference.as_deref());
            assert!(node.attributes().filter(|it| !it.starts_with("ref=")).eq(&element.attributes));
            for (name, value) in &element.properties {
                assert_eq!(node.property(name).as_deref(), Some(&**value));
            }
        }
    });
}

#[test]
fn the_quick_scans_agree_with_the_standard_ones() {
    fuzz::check(100, |case| {
        let source = case.mutant(&SNAPSHOTS);
        let part = case.excerpt(&source, 12);
        assert!(scan::whole_lines(&source).eq(source.split_inclusive('\n')));
        assert_eq!(scan::split_at_first(&source, b'['), source.split_once('['));
        for line in source.lines() {
            assert_eq!(scan::contains(line, part), line.contains(part));
            assert!(scan::is_same_text(line, &String::from(line)));
            assert_eq!(scan::is_same_text(line, part), line == part);
        }
    });
}

#[test]
fn a_damaged_snapshot_is_still_a_tree_that_can_be_shown() {
    fuzz::check(60, |case| {
        let source = case.mutant(&SNAPSHOTS);
        let tree = Tree::parse(&source);
        for node in tree.nodes() {
            assert!(node.children().all(|child| child.parent() == Some(node)));
            assert_eq!(node.depth(), node.ancestors().count());
            assert_eq!(node.reference(), ref_span(node.line()).map(|span| &node.line()[span]));
        }
        let room = any_room(case);
        assert!(
            room.holds(&PageLines::urgent_first(&tree, None).view(room, Folds::default()).text)
        );
        let intact = Tree::parse(case.pick(&SNAPSHOTS));
        let view = Change::between(&PageLines::of(&intact), &PageLines::of(&tree)).view(room, 400);
        assert!(room.holds(&view.text));
        listing(&tree, 0..tree.len(), case.pick(&LISTINGS));
    });
}

#[test]
fn a_view_fits_counts_what_it_leaves_out_and_forges_nothing() {
    fuzz::check(80, |case| {
        let page = case.page();
        let source = page.snapshot();
        let tree = Tree::parse(&source);
        let page_lines = PageLines::urgent_first(&tree, anchored(&tree, "http://app.test/#kinds"));
        let (room, depth) = (any_room(case), case.pick(&[None, None, Some(1), Some(3)]));
        let view = page_lines.view(room, Folds { navigation: &[], depth });
        assert!(room.holds(&view.text), "{room:?}: {}", view.text);
        let shown = view.text.lines().filter(|line| !line.trim_start().starts_with('…')).count();
        let wanted = page_lines.lines().filter(|&line| !page_lines.items[line].is_detail).count();
        assert!(shown <= page_lines.line_count() && shown + view.left_out >= wanted);
        assert_starts_no_line(&view.text);
        page.assert_forges_no_ref(&view.text);
    });
}

#[test]
fn a_listing_forges_nothing() {
    fuzz::check(80, |case| {
        let page = case.page();
        let source = page.snapshot();
        let tree = Tree::parse(&source);
        let target = case.pick(&page.elements).reference.filter(|_| case.one_in(3));
        let nodes = target.map_or(0..tree.len(), |target| section(&tree, &target).unwrap());
        for kind in LISTINGS {
            let text = listing(&tree, nodes.clone(), kind);
            // A heading of the third level is what this is in Markdown.
            let text = if kind == Listing::Markdown { text.replace("### ", "# ") } else { text };
            assert_starts_no_line(&text);
            page.assert_forges_no_ref(&text);
        }
    });
}

#[test]
fn a_change_fits_balances_and_shows_only_refs_of_the_new_page() {
    fuzz::check(60, |case| {
        let before = case.page();
        let after = case.edited(&before);
        let sources = [before.snapshot(), after.snapshot()];
        let trees = sources.each_ref().map(|source| Tree::parse(source));
        let [old, new] = trees.each_ref().map(PageLines::of);

        let none = Change::between(&new, &new);
        assert_eq!((none.added(), none.removed(), none.renewed()), (0, 0, 0));
        let change = Change::between(&old, &new);
        // Lines behind something modal are not counted.
        if !sources.iter().any(|source| source.contains("[aria-hidden]")) {
            let told = |page_lines: &PageLines| {
                page_lines
                    .lines()
                    .filter(|&line| crate::change::is_news(&page_lines.items[line]))
                    .count()
            };
            assert_eq!(told(&old) + change.added(), told(&new) + change.removed());
        }
        let room = any_room(case);
        let view = change.view(room, 400);
        assert!(room.holds(&view.text), "{room:?}: {}", view.text);
        // Only the sentences about moves, which come first, have no sign.
        let is_move = |it: &&str| it.starts_with('"') && it.contains("\" moved to ");
        let mut signed = fuzz::lines(&view.text).skip_while(is_move);
        assert!(signed.all(|it| it.is_empty() || it.starts_with(['+', '-', ' '])), "{}", view.text);
        after.assert_forges_no_ref(&view.text);
    });
}

#[test]
fn matches_fit_and_forge_nothing() {
    const QUERIES: [&str; 5] = ["e", "Delete", "button \"", "/^row|\\d+(\\.5)?$/i", "/.*/"];
    fuzz::check_where(100, |case| {
        let query = if case.one_in(2) { case.pick(&QUERIES).into() } else { case.mutant(&QUERIES) };
        let query = match Query::parse(&query) {
            Ok(query) => query,
            Err(problem) => {
                assert_eq!(fuzz::lines(&problem).count(), 1, "{problem}");
                return false;
            }
        };
        let page = case.page();
        let source = page.snapshot();
        let (budget, around) = (any_budget(case), case.pick(&[None, Some(2), Some(usize::MAX)]));
        let search = Search { before: around, after: around, ..Search::new(query) };
        let found = search.in_page(&PageLines::of(&Tree::parse(&source)), budget).unwrap().text;
        assert!(budget.page().holds(&found), "{budget:?}: {found}");
        assert_starts_no_line(&found);
        page.assert_forges_no_ref(&found);
        assert!(budget.page().holds(&search.in_text(&source, budget).unwrap().text), "{budget:?}");
        !found.starts_with("No matches")
    });
}

#[test]
fn text_that_is_there_is_found() {
    fuzz::check_where(500, |case| {
        let line = case.mutant(&["Straße İstanbul ΟΔΟΣΑ 漢字 Kelvin"]).replace(['\n', '\r'], " ");
        let wanted = case.excerpt(&line, 30).trim();
        if wanted.is_empty() || wanted.starts_with('/') {
            return false;
        }
        let query = Query::parse(wanted).unwrap();
        let found = query.find(&line).unwrap_or_else(|| panic!("{wanted:?} is not found"));
        assert!(query.find(&line[found.clone()]).is_some(), "{wanted:?} is not at {found:?}");
        let matches = Search::new(query).in_text(&line, Budget::default()).unwrap();
        assert!(!matches.text.starts_with("No matches"), "{wanted:?}");
        true
    });
}
