//! Names elements so that they can be found again, in another session or after a page has loaded anew.
//!
//! Here an element is its role, its name, the text of its row, card or dialog, and the titles above that.
//!
//! ```
//! use element_identity::{Description, Elements};
//!
//! let tree = page_tree::Tree::parse("- row:\n  - cell \"Alice\"\n  - button \"Delete\" [ref=e2]");
//! let elements = Elements::new(&tree);
//! let description = Description::of(&elements, tree.find("e2").unwrap()).unwrap();
//! assert_eq!(description.to_string(), r#"button "Delete" in row "Alice""#);
//! assert_eq!(description.find(&elements)[0].reference(), Some("e2"));
//! ```

mod clocks;
mod describe;
mod description;
mod elements;
mod find;
mod find_again;
mod placed;
mod scope;
mod selector;
mod texts;
mod titles;
mod typed_ref;

#[cfg(test)]
mod tests;

pub use description::{Description, Within};
pub use elements::Elements;
pub use find_again::{Search, find_again};
pub use placed::placed;
pub use selector::may_be_selector;
pub use typed_ref::typed_ref;
