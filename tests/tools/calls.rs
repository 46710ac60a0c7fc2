//! What `toolset` does to calls.

use super::configured;
use crate::support::*;

const FORM: &str = r#"<input aria-label="City"><label><input type="checkbox">Agree</label>
<select aria-label="Size"><option>S<option>L</select>
<button onclick="this.textContent = 'Saved'">Save</button>"#;

#[test]
fn older_and_loose_arguments_reach_the_browser_as_meant() {
    let (home, site) = (Home::new(), Site::pages(&[("/", FORM)]));
    let mut proxy = home.proxy();
    let page = proxy.navigate(&site.url("/"));

    let save = page.ref_of("button \"Save\"");
    proxy
        .ok("browser_click", json!({ "element": "Save", "ref": save, "button": null }))
        .has("Saved");
    let fields = json!([
        { "ref": page.ref_of("textbox \"City\""), "value": 1066 },
        { "target": page.ref_of("checkbox \"Agree\""), "type": "checkbox", "value": true },
    ]);
    proxy.ok("browser_fill_form", json!({ "fields": fields.to_string() }));
    proxy.ok("browser_select_option", json!({ "target": page.ref_of("combobox"), "values": "L" }));
    proxy.ok("browser_resize", json!({ "width": "640", "height": 480.0 }));
    proxy.ok("browser_emulate_media", json!({ "media": "print", "colorScheme": "dark" }));
    proxy.ok("browser_emulate_media", json!({ "media": "null" }));

    let function = "() => { const [city, agree, size] = document.querySelectorAll('input, select'); \
        const media = ['print', '(prefers-color-scheme: dark)'].map((it) => matchMedia(it).matches); \
        return [city.value, agree.checked, size.value, innerWidth, innerHeight, ...media].join(); }";
    let request = json!({ "name": "browser_evaluate", "arguments": { "function": function } });
    proxy.ok("more_tools", request).has("1066,true,L,640,480,false,true");

    proxy.ok("browser_network_requests", json!({ "static": "true" })).has("200");
    proxy.ok("browser_network_request", json!({ "index": 1.0 })).has(&site.origin);
    proxy.ok(
        "more_tools",
        json!({ "name": "browser_snapshot", "arguments": { "filename": "a.yml" } }),
    );
    assert!(home.path("a.yml").is_file());

    proxy.fails("browser_tabs", json!({ "action": "close", "tabIndex": 3 })).has("mean `index`?");
    proxy.fails("browser_clik", json!({})).has("Did you mean browser_click?");
    proxy.ok("browser_snapshot", json!({})).has("Saved");
}

#[test]
fn a_hidden_tool_runs_by_no_way_in() {
    let home = configured("toolset", r#"{ hide = ["browser_navigate", "create_new_session"] }"#);
    let site = Site::pages(&[("/", FORM)]);
    let mut proxy = home.proxy();
    let listed = proxy.tool_names();
    assert!(!listed.iter().any(|name| name == "browser_navigate" || name == "create_new_session"));

    let arguments = json!({ "url": site.url("/") });
    let batch = json!({ "steps": [{ "tool": "browser_navigate", "arguments": arguments }] });
    let mut scenario = batch.clone();
    scenario["name"] = "visit".into();
    // Saved where the tool is allowed, so that there is something to replay.
    let saved = Home::new();
    let mut other = saved.proxy();
    other.ok("browser_save_test", scenario);
    let shown = other.ok("browser_test_library", json!({ "name": "visit", "format": "toml" })).text;
    let file = shown.split_once('\n').unwrap().1;

    for (tool, arguments) in [
        ("browser_navigate", arguments.clone()),
        ("more_tools", json!({ "name": "browser_navigate", "arguments": arguments })),
        ("browser_batch", batch.clone()),
        ("more_tools", json!({ "name": "browser_batch", "arguments": batch })),
        ("browser_run_test", json!({ "scenario": file })),
        ("create_new_session", json!({})),
    ] {
        proxy.fails(tool, arguments).has("is turned off here");
    }
    assert!(site.requests().is_empty());
}

#[test]
fn a_tool_that_upstream_adds_later_is_reached_without_listing_again() {
    let home = Home::new().with_pipeline("[[interceptor]]\nname = \"toolset\"");
    let mut proxy = home.scripted();
    proxy.fails("latecomer", json!({})).has("Unknown tool");

    proxy.ok("add_tool", json!({ "name": "latecomer" }));
    proxy.ok("more_tools", json!({ "name": "latecomer" })).has("this is latecomer");
    proxy.ok("latecomer", json!({})).has("this is latecomer");
    proxy.ok("more_tools", json!({})).has("latecomer");
}
