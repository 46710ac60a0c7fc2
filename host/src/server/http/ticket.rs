//! An address that leads to a link once. Other users can read a browser's command line, so no key goes there.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use parking_lot::Mutex;

use super::random_key;

pub struct Ticket {
    pub path: String,
    link: String,
}

impl Ticket {
    pub fn new(link: String) -> Result<Self> {
        Ok(Self { path: format!("/open/{}", random_key()?), link })
    }

    pub(super) fn route(self) -> Router {
        let link = Arc::new(Mutex::new(Some(self.link)));
        let spent = (StatusCode::GONE, "This address works once. Use a link that pwproxy printed.");
        let redeem = async move || link.lock().take().map(|link| Redirect::to(&link)).ok_or(spent);
        Router::new().route(&self.path, get(redeem))
    }
}
