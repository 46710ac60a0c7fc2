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
fn a_tool_that_is_not_allowed_runs_by_no_way_in() {
    let allow = r#"{ allow = ["browser_batch", "browser_run_test"] }"#;
    let home = configured("toolset", allow);
    let mut proxy = home.proxy();
    // The last two are what the chain's own pauses and looks use.
    for (tool, arguments) in [
        ("browser_evaluate", json!({ "function": "() => 1" })),
        ("browser_wait_for", json!({ "time": 1 })),
        ("browser_snapshot", json!({})),
    ] {
        let batch = json!({ "steps": [{ "tool": tool, "arguments": arguments }] });
        let file = format!("version = 1\nname = 'it'\n[[steps]]\ntool = '{tool}'");
        let replay = json!({ "tool": "browser_run_test", "arguments": { "scenario": file } });
        for (road, arguments) in [
            ("more_tools", json!({ "name": tool, "arguments": arguments })),
            ("browser_batch", json!({ "steps": batch["steps"].to_string() })),
            (
                "browser_batch",
                json!({ "steps": [{ "tool": "browser_batch", "arguments": batch }] }),
            ),
            ("browser_batch", json!({ "steps": [replay] })),
            ("more_tools", json!({ "name": replay["tool"], "arguments": replay["arguments"] })),
        ] {
            proxy.fails(road, arguments).has(&format!("\"{tool}\" is turned off here"));
        }
    }
}

#[test]
fn no_other_spelling_reaches_a_hidden_tool() {
    let home = configured("toolset", r#"{ hide = ["browser_navigate"] }"#);
    let site = Site::pages(&[("/", FORM)]);
    let mut proxy = home.proxy();
    let arguments = json!({ "url": site.url("/") });
    for name in ["navigate", "Browser_Navigate", " browser_navigate", "browser_navigate\n"] {
        proxy.fails(name, arguments.clone());
        proxy.fails("more_tools", json!({ "name": name, "arguments": arguments }));
        proxy
            .fails("browser_batch", json!({ "steps": [{ "tool": name, "arguments": arguments }] }));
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
