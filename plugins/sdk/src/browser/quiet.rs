//! Operations that watch the page change.
