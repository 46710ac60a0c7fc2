//! What `storage` keeps.

use crate::support::*;

#[test]
fn without_redact_typed_text_is_withheld_and_the_rest_is_kept() {
    let site = Site::pages(&[("/", r#"<input aria-label="Code" oninput="this.hidden = true">"#)]);
    let home = Home::new().without(&["redact"]);
    let mut proxy = home.proxy();
    let field = proxy.navigate(&site.url("/")).ref_of("textbox \"Code\"");

    let typed = proxy.ok("browser_type", json!({ "target": field, "text": "open sesame" }));
    assert!(typed.text.starts_with("ref_id: "), "{}", typed.text);
    let stored = home.ok(&["history", "show", &typed.field("ref_id")]);
    assert_has(&stored, &field);
    assert_has(&stored, "[redacted]");
    assert_lacks(&stored, "open sesame");

    let failed =
        proxy.fails("browser_evaluate", json!({ "function": "() => { throw 'no luck' }" }));
    assert_has(&home.ok(&["history", "show", &failed.field("ref_id")]), "no luck");

    let shot = proxy.ok("browser_take_screenshot", json!({}));
    let stored = home.ok(&["history", "show", &shot.field("ref_id"), "--json"]);
    assert_has(&stored, shot.result["content"][1]["data"].as_str().unwrap());
}

#[test]
fn alone_in_front_of_another_server_it_keeps_arguments_and_breaks_no_output_schema() {
    let home = Home::new().with_pipeline("[[interceptor]]\nname = \"storage\"");
    let mut proxy = home.scripted();
    assert_lacks(&json!(proxy.tools()).to_string(), "outputSchema");
    proxy.ok("structured", json!({ "bytes": 3 })).has(r#"{"value":"xxx"}"#);

    let reply = proxy.ok("big", json!({ "bytes": 0, "text": "a note" }));
    assert_has(&home.ok(&["history", "show", &reply.field("ref_id")]), "a note");
}
