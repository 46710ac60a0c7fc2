//! Integration tests: the real binary, components, upstream and Chromium. scripts/test sets them up.

#![cfg(unix)]

mod recovery;
mod secrets;
mod settle;
mod side_channel;
mod support;
mod tools;
