//! Says when two elements of a page are the same thing, and names elements so that they can be
//! found again.
//!
//! A DOM node is no identity: frameworks replace nodes that stay the same to a reader, and reuse
//! nodes for other data. Here an element is its role, its name, the text of its row, card or dialog,
//! and the titles above that.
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

mod abridge;
mod clocks;
mod describe;
mod description;
mod displaced;
mod elements;
mod find;
mod find_again;
mod scope;
mod selector;
mod texts;
mod titles;
mod typed_ref;

#[cfg(test)]
mod tests;

pub use abridge::Abridged;
pub use description::{Description, Within};
pub use displaced::{Acted, displaced};
pub use elements::Elements;
pub use find_again::{Later, Search, find_again};
pub use selector::may_be_selector;
pub use typed_ref::typed_ref;
