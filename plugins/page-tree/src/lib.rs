//! Reads Playwright's accessibility snapshots, for the plugins that show, compare and search pages.
//!
//! ```
//! let tree = page_tree::Tree::parse("- row [ref=e1]:\n  - button \"Delete\" [ref=e2]");
//! let button = tree.find("e2").unwrap();
//! assert_eq!(button.to_string(), "button \"Delete\" [ref=e2]");
//! assert_eq!(button.parent().unwrap().role(), "row");
//! ```

mod escape;
mod line;
mod node;
mod roles;
mod tree;

#[cfg(test)]
mod tests;

pub use escape::{clip, inert, quote, yaml_value};
pub use line::ref_span;
pub use node::Node;
pub use tree::Tree;
