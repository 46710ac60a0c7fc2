//! Reads Playwright's accessibility snapshots, for the plugins that show, compare and search pages.
//!
//! ```
//! let tree = page_tree::Tree::parse("- row [ref=e1]:\n  - button \"Delete\" [ref=e2]");
//! let button = tree.find("e2").unwrap();
//! assert_eq!(button.to_string(), "button \"Delete\" [ref=e2]");
//! assert_eq!(button.parent().unwrap().role(), "row");
//! ```

mod captions;
mod change;
mod escape;
mod line;
mod node;
mod outline;
mod roles;
mod search;
mod section;
mod tree;
mod view;

#[cfg(test)]
mod tests;

pub use captions::{FETCH, FOOTER, title_line, url_line};
pub use change::Change;
pub use escape::{clip, inert, quote, yaml_value};
pub use line::ref_span;
pub use node::Node;
pub use outline::Outline;
pub use search::{Matches, Query, Search};
pub use section::{anchored, bare_ref, section};
pub use tree::Tree;
pub use view::{Folds, Listing, View, count, listing};
