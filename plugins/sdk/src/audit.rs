//! The audit trail, which `pwproxy history export` writes out.

pub use crate::host::audit::{Verdict, decide};
