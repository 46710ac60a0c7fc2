use pwproxy_sdk::testing::{call, plugin};
use pwproxy_sdk::{Call, Plugin, Reply, hints, json};

use crate::Cache;

#[test]
fn a_look_carries_the_age_limit_which_is_nothing_once_after_clearing() {
    let mut cache: Cache = plugin(json!({ "max_age_seconds": 7 }));
    let mut next = |call: &Call| Reply::new(call.hint(hints::MAX_AGE).unwrap_or("none".into()));
    let tools =
        ["browser_snapshot", "browser_click", "clear_cache", "browser_find", "browser_snapshot"];
    let said = tools.map(|tool| cache.handle(call(tool, json!({})), &mut next).unwrap().text());
    assert_eq!(said, ["7000", "none", "The cache is cleared.", "0", "7000"]);
}
