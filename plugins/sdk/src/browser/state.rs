//! Operations that capture and restore browser state.
