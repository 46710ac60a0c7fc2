//! Operations on form fields.
