//! Integration tests: the real binary, components, upstream and Chromium. scripts/test sets them up.
//!
//! scripts/test-portable runs the modules that are not marked `unix`, on Windows and macOS too.

#[cfg(unix)]
mod agent;
#[cfg(unix)]
mod authoring;
mod desktop;
mod end_to_end;
#[cfg(unix)]
mod first_run;
#[cfg(unix)]
mod http;
#[cfg(unix)]
mod layering;
#[cfg(unix)]
mod platform;
#[cfg(unix)]
mod promises;
mod protocol;
#[cfg(unix)]
mod providers;
#[cfg(unix)]
mod recovery;
mod refs;
mod replies;
#[cfg(unix)]
mod sandbox;
mod scenarios;
mod secrets;
#[cfg(unix)]
mod sessions;
mod settle;
#[cfg(unix)]
mod sharing;
mod shell;
mod side_channel;
#[cfg(unix)]
mod store;
#[cfg(unix)]
mod supervisor;
mod support;
mod tools;
