//! Mutated targets, and descriptions of the elements of mutated pages.

use page_tree::Tree;

use crate::{Description, Elements, Search, find_again, typed_ref};

const TARGETS: [&str; 10] = [
    r#"button "Delete" in row "Alice" in table "Orders""#,
    r#"checkbox [checked] in listitem 'walk "dog"'"#,
    r#""Save" in "C:\\Users\n""#,
    r#"- link "Orders" [ref=e12] [cursor=pointer]"#,
    "Your name",
    "[ref=f2e7]",
    "li:nth-child(2) > a[href=\"/x\"]",
    "getByRole('button', { name: 'Save' })",
    "text=Save >> nth=0",
    "//table/tr[2]",
];

#[test]
fn a_description_is_written_as_one_line_that_reads_back() {
    fuzz::check_where(2000, |case| {
        let target = case.mutant(&TARGETS);
        if let Some(reference) = typed_ref(&target) {
            assert_eq!(
                (typed_ref(reference), Description::parse(&target)),
                (Some(reference), None)
            );
        }
        let Some(description) = Description::parse(&target) else { return false };
        let written = description.to_string();
        assert!(fuzz::lines(&written).count() == 1 && !written.contains("[ref="), "{written}");
        assert_eq!(Description::parse(&written), Some(description), "{written}");
        true
    });
}

#[test]
fn the_description_of_an_element_finds_it_alone() {
    fuzz::check_where(100, |case| {
        let source = case.page().snapshot();
        let tree = Tree::parse(&source);
        let elements = Elements::new(&tree);
        let node = tree.get(case.number(..tree.len())).unwrap();
        let Some(description) = Description::of(&elements, node) else { return false };
        let read_back = Description::parse(&description.to_string()).unwrap();
        assert_eq!(read_back.find(&elements), [node], "{description}");
        true
    });
}

#[test]
fn a_healed_ref_keeps_its_role() {
    fuzz::check(30, |case| {
        let page = case.page();
        let (old, new) = (page.snapshot(), case.edited(&page).snapshot());
        let redrawn = new.replace("[ref=e", "[ref=f1e");
        let (old, redrawn) = (Tree::parse(&old), Tree::parse(&redrawn));
        let before = Elements::new(&old);
        let was = old.get(case.number(..old.len())).unwrap();
        if let Search::Found(node) = find_again(&before, was, &Elements::new(&redrawn)) {
            assert_eq!(node.role(), was.role());
        }
    });
}
