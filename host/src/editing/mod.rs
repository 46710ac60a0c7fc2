//! Changing the pipeline file, its lock and the approvals as one transaction.

mod candidate;
mod draft;
pub mod keys;
mod new_file;

pub use self::candidate::Candidate;
pub use self::draft::Draft;
pub use self::new_file::{new_file_text, write_schema};
