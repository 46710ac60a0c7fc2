//! Reads Playwright's accessibility snapshots, for the plugins that show, compare and search pages.
//!
//! ```
//! let tree = page_tree::Tree::parse("- row [ref=e1]:\n  - button \"Delete\" [ref=e2]");
//! let button = tree.find("e2").unwrap();
//! assert_eq!(button.to_string(), "button \"Delete\" [ref=e2]");
//! assert_eq!(button.parent().unwrap().role(), "row");
//! ```

mod abridge;
mod captions;
mod change;
mod escape;
mod flags;
mod layout;
mod line;
mod node;
mod page_lines;
mod search;
mod section;
mod tree;
mod view;

pub mod roles;
pub mod scan;

#[cfg(test)]
mod tests;

pub use abridge::{Abridged, abridge};
pub use captions::{FETCH, FOOTER, count, title_line, url_line};
pub use change::Change;
pub use escape::{clip, defuse, inert, quote, quote_exactly, split_quoted, unescape, yaml_value};
pub use layout::Layout;
pub use line::{line_with_ref, ref_span};
pub use node::Node;
pub use page_lines::PageLines;
pub use search::{Matches, Query, Search};
pub use section::{anchored, bare_ref, section};
pub use tree::Tree;
pub use view::{Folds, Listing, View, listing};
