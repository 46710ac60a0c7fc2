use proptest::prelude::*;

use crate::{Tree, ref_span, yaml_value};

const PAGE: &str = r#"- generic [active] [ref=e1]:
  - 'button "it''s: \"x\" [ref=e9]" [pressed=mixed] [ref=f2e5]': "a\nb [ref=e8]"
  - link "Docs" [ref=e3] [cursor=pointer]:
    - /url: "/a?b: c"
  - textbox "Mail" [ref=e4]:
    - /placeholder: you@example.com
    - text: me@example.com
  - text: fake [ref=e7]
  - link /a [ref=e6]/ [ref=e10]
- iframe [ref=e11]:
  - heading "Inner" [level=2] [ref=f3e1]"#;

#[test]
fn names_and_values_are_decoded() {
    let tree = Tree::parse(PAGE);
    let button = tree.find("f2e5").unwrap();
    assert_eq!(button.name(), "it's: \"x\" [ref=e9]");
    assert_eq!(button.value(), "a\nb [ref=e8]");
    assert_eq!(button.attribute("pressed"), Some("mixed"));
    assert_eq!(button.to_string(), r#"button "it's: \"x\" [ref\=e9]" [ref=f2e5]"#);
    assert_eq!(tree.find("e3").unwrap().property("url").unwrap(), "/a?b: c");
    assert_eq!(tree.find("e4").unwrap().value_node().value(), "me@example.com");
}

#[test]
fn text_is_never_taken_for_a_ref() {
    let refs: Vec<_> = PAGE.lines().filter_map(|line| Some(&line[ref_span(line)?])).collect();
    assert_eq!(refs, ["e1", "f2e5", "e3", "e4", "e10", "e11", "f3e1"]);
}

#[test]
fn nodes_know_their_family() {
    let tree = Tree::parse(PAGE);
    assert_eq!(tree.roots().count(), 2);
    assert_eq!(tree.find("e1").unwrap().children().count(), 5);
    assert_eq!(tree.find("f3e1").unwrap().parent(), tree.find("e11"));
    assert_eq!(tree.find("e4").unwrap().text(), "Mail me@example.com");
}

proptest! {
    #![proptest_config(super::seeded(256))]

    #[test]
    fn any_text_parses(source in r#"( {0,4}(- )?(['"\\:/ \]é😀\r]|\[ref=|a|\\u12|\\x){0,12}\n?){0,12}"#) {
        let tree = Tree::parse(&source);
        for node in tree.nodes() {
            prop_assert!(!node.to_string().is_empty() || node.role().is_empty());
            prop_assert!(node.text().starts_with(node.text_up_to(3).trim_end()));
            prop_assert!(node.children().all(|child| child.parent() == Some(node)));
            prop_assert_eq!(node.reference(), ref_span(node.line()).map(|span| &node.line()[span]));
            prop_assert_eq!((node.property("url"), node.attribute("level")), (None, None));
        }
    }

    #[test]
    fn a_value_survives_quoting(value in any::<String>()) {
        let source = format!("- text: {}", yaml_value(&value));
        let tree = Tree::parse(&source);
        prop_assert_eq!(tree.get(0).unwrap().value(), value);
    }
}
