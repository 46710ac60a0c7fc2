use pwproxy_sdk::json;
use pwproxy_sdk::kv::{self, Scope};

use super::site::{Site, assert_says, login_steps, step};
use crate::parts::Listing;

fn stocked() -> Site {
    let mut site = Site::new();
    let buy = [step("click", json!({ "target": "button \"Pay for order\"" }))];
    for arguments in [
        json!({ "name": "log in", "tags": ["staff"], "steps": login_steps("x") }),
        json!({ "name": "edit user", "description": "Changes an email", "steps": login_steps("x") }),
        json!({ "name": "checkout", "steps": buy }),
    ] {
        assert_says(&site.call("browser_save_test", arguments), false, "Saved");
    }
    site
}

#[test]
fn lists_filters_and_deletes() {
    let mut site = stocked();
    let reply = site.call("browser_test_library", json!({ "tag": "staff" }));
    let line = "\"log in\": 4 steps on http://localhost:8000; parameters: password (required); tags: staff.";
    assert_eq!(reply.text(), line);
    assert_says(
        &site.call("browser_delete_test", json!({ "name": "login" })),
        true,
        "Did you mean \"log in\"?",
    );
    assert_says(&site.call("browser_delete_test", json!({ "name": "log in" })), false, "Deleted");
    assert_eq!(
        site.call("browser_test_library", json!({})).get::<Listing>().unwrap().scenarios.len(),
        2
    );
}

#[test]
fn a_damaged_scenario_names_itself_and_spoils_no_other() {
    let mut site = stocked();
    kv::set(Scope::Shared, "scenario/broken", "version = ").unwrap();
    let reply = site.call("browser_test_library", json!({}));
    assert_says(&reply, false, "The scenario \"broken\" is damaged: line 1");
    assert_says(&reply, false, "\"checkout\": 1 step");
    assert_says(&site.call("browser_delete_test", json!({ "name": "broken" })), false, "Deleted");
}

#[test]
fn finds_by_words_or_by_another_scenario() {
    let mut site = stocked();
    let mut names = |arguments| -> Vec<String> {
        let listing: Listing = site.call("browser_find_similar_tests", arguments).get().unwrap();
        listing.scenarios.into_iter().map(|summary| summary.name).collect()
    };
    assert_eq!(names(json!({ "query": "changing the emails of a user" })), ["edit user", "log in"]);
    assert_eq!(names(json!({ "query": "pay" })), ["checkout"]);
    assert_eq!(names(json!({ "name": "log in", "limit": 1 })), ["edit user"]);
    assert!(names(json!({ "query": "the weather" })).is_empty());
}
