//! Integration tests: the real binary, components, upstream and Chromium. scripts/test sets them up.

#![cfg(unix)]

mod agent;
mod authoring;
mod end_to_end;
mod first_run;
mod http;
mod layering;
mod platform;
mod promises;
mod protocol;
mod providers;
mod recovery;
mod refs;
mod replies;
mod sandbox;
mod scenarios;
mod secrets;
mod sessions;
mod settle;
mod sharing;
mod side_channel;
mod store;
mod supervisor;
mod support;
mod tools;
