//! Errors that are the caller's to fix, by kind, so that a front end can tell them from failures.

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unknown(String),
    /// What was named is there, but is in no state for this.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooMany(String),
}
