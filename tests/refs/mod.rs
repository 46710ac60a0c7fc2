//! Refs, healing and the cache, in real Chromium.

mod cache;
mod healing;
mod records;
mod replies;
mod scope;
