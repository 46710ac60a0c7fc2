//! What a release offers keeps working, and what it stored keeps opening. See docs/releasing.md.

mod offered;
mod stored;
