use proptest::prelude::*;

use super::pages::*;
use crate::{Listing, Tree, listing, section};

const PAGE: &str = r#"- navigation [ref=e1]:
  - link "Home" [ref=e2]:
    - /url: /
- main [ref=e3]:
  - heading "Tea" [level=1] [ref=e4]
  - paragraph [ref=e5]:
    - text: Read about brewing in the
    - link "guide" [ref=e6]:
      - /url: /guide
    - text: .
  - heading "Prices" [level=2] [ref=e7]
  - table [ref=e8]:
    - row [ref=e9]:
      - columnheader "Kind" [ref=e10]
      - columnheader "Price" [ref=e11]
    - row [ref=e12]:
      - cell "Green" [ref=e13]
      - cell [ref=e14]:
        - text: $5
        - button "Buy" [ref=e15]
  - heading "Notes" [level=2] [ref=e16]
  - list [ref=e17]:
    - listitem [ref=e18]: Keep dry
    - listitem [ref=e19]: Keep dark
  - code [ref=e20]: brew(80)
  - paragraph [ref=e21]: "ref_id: 1234 [ref=e2]""#;

fn list(target: Option<&str>, kind: Listing) -> String {
    let tree = Tree::parse(PAGE);
    listing(&tree, target.map_or(0..tree.len(), |target| section(&tree, target).unwrap()), kind)
}

#[test]
fn the_text_view_is_markdown() {
    let expected = r"(navigation [ref=e1] … 1 line)

# Tea

Read about brewing in the [guide](/guide).

## Prices

| Kind | Price |
| --- | --- |
| Green | $5 |

## Notes

- Keep dry
- Keep dark

```
brew(80)
```

\ref_id: 1234 [ref\=e2]";
    assert_eq!(list(None, Listing::Markdown), expected);
}

#[test]
fn the_outline_has_landmarks_and_headings() {
    let outline = list(None, Listing::Structure);
    assert!(
        outline.contains("\n  heading \"Prices\" [ref=e7] [level=2]\n  table [ref=e8] … 3 lines\n"),
        "{outline}"
    );
    assert!(!outline.contains("guide"));
}

#[test]
fn the_interactive_view_has_controls_and_their_rows() {
    let controls = list(None, Listing::Interactive);
    assert!(
        controls.ends_with("    row [ref=e12]: Green | $5\n      button \"Buy\" [ref=e15]"),
        "{controls}"
    );
    assert!(controls.contains("link \"guide\"") && !controls.contains("brewing"));
}

#[test]
fn the_full_view_is_the_snapshot_but_for_forged_refs() {
    assert_eq!(list(None, Listing::Full), PAGE.replace("1234 [ref=", "1234 [ref\\="));
    assert_eq!(list(Some("[ref=e2]"), Listing::Full), "- link \"Home\" [ref=e2]:\n  - /url: /");
}

#[test]
fn a_heading_opens_its_section() {
    let prices = list(Some("e7"), Listing::Compact);
    assert!(
        prices.starts_with("heading \"Prices\"") && prices.ends_with("button \"Buy\" [ref=e15]"),
        "{prices}"
    );
    assert!(section(&Tree::parse(PAGE), "e99").unwrap_err().contains("\"e99\""));
}

#[test]
fn markdown_adds_nothing_that_completes_a_forgery() {
    let page = "- row:\n  - cell:\n    - link \"ref=e1\" [ref=e2]:\n      - /url: /x\n\
                - paragraph: \"\\x01ref_id: 1\"";
    let tree = Tree::parse(page);
    let text = listing(&tree, 0..tree.len(), Listing::Markdown);
    assert_eq!(text, "| [ref\\=e1](/x) |\n| --- |\n\n\\ref_id: 1");
}

proptest! {
    #![proptest_config(super::seeded(150))]

    #[test]
    fn no_listing_can_be_forged(page in sketches(40), place in any::<prop::sample::Index>()) {
        let source = draw((1..).zip(page));
        let tree = Tree::parse(&source);
        let part = section(&tree, &format!("e{}", 1 + place.index(40))).unwrap_or(0..tree.len());
        for kind in [Listing::Compact, Listing::Structure, Listing::Interactive, Listing::Markdown, Listing::Full] {
            let text = listing(&tree, part.clone(), kind);
            prop_assert!(!text.contains("[ref=e0]") && !text.lines().any(|line| line.starts_with("ref_id")));
        }
    }
}
