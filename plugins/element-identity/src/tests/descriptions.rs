//! Reading, finding and writing descriptions.

use page_tree::Tree;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Description, Elements, Search, find_again, may_be_selector, placed, typed_ref};

const PAGE: &str = r#"- main [ref=e1]:
  - text: Email
  - textbox [ref=e2]
  - textbox "Password:" [ref=e3]
  - generic [ref=e4]: Save
  - button "Save" [ref=e5]
  - button "Save all" [ref=e6]
  - table [ref=e7]:
    - row [ref=e8]:
      - cell "Alice" [ref=e9]
      - cell "Admin" [ref=e10]
      - button "Delete" [ref=e11]
    - row [ref=e12]:
      - cell "Alice" [ref=e13]
      - cell "Guest" [ref=e14]
      - button "Delete" [ref=e15]
    - row [ref=e16]:
      - link "Bob \"B\" [ref=e5]" [ref=e17]
      - checkbox [ref=e18]
  - dialog "Confirm" [ref=e19]:
    - button [ref=e20]:
      - generic [ref=e21]: Delete
"#;

fn found(target: &str) -> Vec<String> {
    let tree = Tree::parse(PAGE);
    let nodes = Description::parse(target).unwrap().find(&Elements::new(&tree));
    nodes.iter().map(|it| it.reference().unwrap().into()).collect()
}

#[test]
fn descriptions_find_whole_names() {
    let cases: [(&str, &[&str]); 13] = [
        ("button \"Save\"", &["e5"]),
        ("button 'Save' [disabled]", &["e5"]),
        ("Save", &["e5"]),
        ("save ALL", &["e6"]),
        ("\"Password\"", &["e3"]),
        ("Email", &["e2"]),
        ("button \"Sav\"", &[]),
        ("button \"Delete\"", &["e11", "e15", "e20"]),
        ("button \"Delete\" in row \"Alice\"", &["e11", "e15"]),
        ("button \"Delete\" in row \"Alice\" in row \"Guest\"", &["e15"]),
        ("button \"Delete\" in row \"Ali\"", &[]),
        ("\"Delete\" in dialog \"Confirm\"", &["e20"]),
        ("row \"Admin\"", &["e8"]),
    ];
    for (target, expected) in cases {
        assert_eq!(found(target), expected, "{target}");
    }
}

#[test]
fn selectors_and_refs_are_no_descriptions() {
    let targets = [
        "e12",
        "#save",
        ".btn.primary",
        "button",
        "form input",
        "input[name=\"q\"]",
        "li:nth-child(2) > a",
        "div > span",
        "[data-testid=\"x\"]",
        "//a[1]",
        "text=Save",
        "button:has-text(\"Save\")",
        "\"Save\" >> nth=0",
        "getByRole('button', { name: 'Save' })",
        "page.locator('a')",
        "",
    ];
    for target in targets {
        assert_eq!(Description::parse(target), None, "{target}");
    }
    assert!(may_be_selector("my-widget") && may_be_selector("[hidden]"));
    assert!(!may_be_selector("Menu") && !may_be_selector("\"a-b\"") && !may_be_selector("sign in"));
}

#[test]
fn refs_are_read_as_models_type_them() {
    let spellings = [
        "e12",
        " ref=e12",
        "[ref=e12]",
        "@e12",
        "aria-ref=e12",
        "+ button \"it's: [ref=e3]\" [ref=e12]",
        "checkbox [ref=e12] in row \"a\"",
    ];
    for spelling in spellings {
        assert_eq!(typed_ref(spelling), Some("e12"), "{spelling}");
    }
    for other in ["e", "e1x", "\"e4\"", "div[ref=e12]", "button \"[ref=e12]\"", "é"] {
        assert_eq!(typed_ref(other), None, "{other}");
    }
}

#[test]
fn a_control_of_a_row_names_its_row() {
    let tree = Tree::parse(PAGE);
    let elements = Elements::new(&tree);
    let of = |it| Description::of(&elements, tree.find(it).unwrap()).unwrap().to_string();
    assert_eq!(of("e5"), r#"button "Save""#);
    assert_eq!(of("e15"), r#"button "Delete" in row "Guest""#);
    assert_eq!(of("e17"), r#"link "Bob \"B\" [ref\=e5]""#);
    assert_eq!(of("e18"), r#"checkbox in row "Bob \"B\" [ref\=e5]""#);
    assert_eq!(of("e20"), r#"button "Delete" in dialog "Confirm""#);
}

#[test]
fn a_card_without_a_button_does_not_lend_its_name_to_the_next() {
    let page = "- main:\n  - generic:\n    - generic:\n      - paragraph: Free plan\n      \
                - paragraph: Always free\n    - generic:\n      - paragraph: Large plan\n      \
                - button \"Choose\" [ref=e1]";
    let tree = Tree::parse(page);
    let count = |target| Description::parse(target).unwrap().find(&Elements::new(&tree)).len();
    assert_eq!(count(r#"button "Choose" in "Free plan""#), 0);
    assert_eq!(count(r#"button "Choose" in "Large plan""#), 1);
}

#[test]
fn a_search_result_is_named_by_itself_although_the_search_box_has_its_text() {
    let page = "- textbox: ada\n- row:\n  - link \"ada\" [ref=e1]\n  - cell \"ada@example.com\"";
    let tree = Tree::parse(page);
    let description = Description::of(&Elements::new(&tree), tree.find("e1").unwrap());
    assert_eq!(description.unwrap().to_string(), "link \"ada\"");
}

#[test]
fn a_control_character_in_a_name_is_written_so_that_it_reads_back() {
    let tree = Tree::parse("- button \"a\\u0001b\u{85}\" [ref=e1]\n- button \"a b \" [ref=e2]");
    let (elements, button) = (Elements::new(&tree), tree.find("e1").unwrap());
    let written = Description::of(&elements, button).unwrap().to_string();
    assert_eq!(written, r#"button "a\u0001b\u0085""#);
    assert_eq!(Description::parse(&written).unwrap().find(&elements), [button]);
}

fn any_page() -> impl Strategy<Value = String> {
    let role = "row|listitem|generic|button|link|textbox|heading|dialog|text|cell";
    let line = (0..4usize, role, "( \"[abé1:]{1,2}\")?", "(: [ab1])?");
    prop::collection::vec(line, 1..24).prop_map(|lines| {
        let line = |(index, (depth, role, name, value))| {
            format!("{}- {role}{name} [ref=e{index}]{value}\n", "  ".repeat(depth))
        };
        lines.into_iter().enumerate().map(line).collect()
    })
}

fn refs_of(description: &str, source: &str) -> Vec<String> {
    let tree = Tree::parse(source);
    let found = Description::parse(description).unwrap().find(&Elements::new(&tree));
    found.iter().map(|it| it.reference().unwrap().into()).collect()
}

#[test]
fn a_guessed_name_finds_its_control_but_is_not_stored() {
    let source = "- row:\n  - cell \"Alice\"\n  - button \"trash\" [guessed] [ref=e1]";
    assert_eq!(refs_of("button \"trash\" in row \"Alice\"", source), ["e1"]);
    let tree = Tree::parse(source);
    let (elements, node) = (Elements::new(&tree), tree.find("e1").unwrap());
    assert_eq!(Description::of(&elements, node).unwrap().to_string(), "button in row \"Alice\"");
    assert_eq!(placed(&elements, node), "button \"trash\" [ref=e1] in row \"Alice\"");
}

#[test]
fn an_unseen_element_fits_only_if_no_other_does() {
    let unseen = "- button \"Save\" [unseen] [ref=e1]\n";
    assert_eq!(refs_of("Save", unseen), ["e1"]);
    assert_eq!(refs_of("Save", &format!("{unseen}- button \"Save\" [ref=e2]")), ["e2"]);
}

#[test]
fn a_description_from_upstreams_snapshot_fits_the_readers_tree() {
    let source = "- textbox \"Notes\" [editor] [ref=e1]\n- link \"Inbox(3)\" [ref=e2]";
    assert_eq!(refs_of("generic \"Notes\"", source), ["e1"]);
    assert_eq!(refs_of("link \"Inbox (3)\"", source), ["e2"]);
}

#[test]
fn a_ref_of_a_long_table_is_described_as_if_all_of_it_were_read() {
    // The rows 100 and 200 share a name, and the rows 150 and 250 are twins.
    let row = |n: usize| {
        let (name, state) = match n {
            200 => (100, "paid"),
            250 => (150, "open"),
            _ => (n, "open"),
        };
        format!(
            "  - row:\n    - cell \"Order {name}\"\n    - cell \"{state}\"\n    - button \"Cancel\" [ref=e{n}]\n"
        )
    };
    let source = format!("- table:\n{}", (1..=300).map(row).collect::<String>());
    let tree = Tree::parse(&source);
    let elements = Elements::new(&tree);
    for reference in ["e1", "e77", "e100", "e150", "e200", "e300"] {
        let whole = Description::of(&elements, tree.find(reference).unwrap());
        assert_eq!(whole.is_none(), reference == "e150");
        assert_eq!(Description::of_ref(&source, reference), whole, "{reference}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_written_description_finds_its_element_alone(page in any_page()) {
        let tree = Tree::parse(&page);
        let elements = Elements::new(&tree);
        for node in tree.nodes() {
            if let Some(description) = Description::of(&elements, node) {
                let read = Description::parse(&description.to_string()).unwrap();
                prop_assert_eq!(read.find(&elements), [node]);
            }
        }
    }

    #[test]
    fn an_element_is_found_again_only_in_its_role_and_on_its_own_page_only_as_itself(one in any_page(), other in any_page()) {
        let (one, other) = (Tree::parse(&one), Tree::parse(&other));
        let (before, after) = (Elements::new(&one), Elements::new(&other));
        for was in one.nodes() {
            if let Search::Found(node) = find_again(&before, was, &after) {
                prop_assert_eq!(node.role(), was.role());
            }
            if let Search::Found(node) = find_again(&before, was, &before) {
                prop_assert_eq!(node, was);
            }
        }
    }

    #[test]
    fn any_target_is_read(target in r#"[a-f0-9é "'\\\[\]=:.#]{0,12}(\[ref=e1\])?( in )?.{0,4}"#) {
        prop_assert!(Description::parse(&target).is_none() || typed_ref(&target).is_none());
    }
}
