//! Relative and moved URLs.

use super::configured;
use crate::support::*;

#[test]
fn urls_resolve_against_the_setting_and_a_configured_origin_moves_to_it() {
    let staging = Site::new(|request| Response::html(format!("<h1>At {}</h1>", request.path)));
    let production = Site::pages(&[]);
    let config = format!("{{ url = {0:?}, origins = [{0:?}] }}", production.origin);
    let home = configured("base-url", &config).with("BASE_URL", &staging.url("/shop/"));
    let mut proxy = home.proxy();

    proxy.navigate("/login").has("At /login");
    proxy.navigate(&production.url("/a?b=1")).has("At /a?b=1");
    proxy.ok("browser_tabs", json!({ "action": "new", "url": "cart" })).has("At /shop/cart");
    let step = json!({ "tool": "browser_navigate", "arguments": { "url": "../help" } });
    proxy.ok("browser_batch", json!({ "steps": [step] })).has("At /help");
    assert!(production.requests().is_empty());
}

#[test]
fn a_relative_url_without_a_base_is_refused() {
    Home::new().proxy().fails("browser_navigate", json!({ "url": "/" })).has("set BASE_URL");
}
