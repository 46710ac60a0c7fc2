use super::*;

#[test]
fn a_recorded_task_replays_elsewhere_and_hands_back_where_it_diverges() {
    let (home, site, elsewhere) = (Home::new(), staff_site(""), staff_site("/stage"));
    let mut proxy = home.proxy();
    let login = proxy.navigate(&site.url("/staff/login.html"));
    let field = |name: &str, value: &str| json!({ "target": login.ref_of(name), "value": value });
    let fields = [field("textbox \"User", "ada"), field("textbox \"Password", "tiger")];
    proxy.ok("browser_fill_form", json!({ "fields": fields }));
    proxy.click(&login.ref_of("button \"Log in\""));
    let ref_in = |proxy: &mut Proxy, text: &str, element: &str| {
        proxy.ok("get_content", json!({ "search_for": text })).ref_of(element)
    };
    let delete = ref_in(&mut proxy, "Bob", "button \"Delete\"");
    proxy.ok("browser_batch", json!({ "steps": [click(&delete)] }));

    let task = json!({
        "name": "delete someone",
        "parameters": { "person": "Bob" },
        "expect": { "text": "Deleted Bob" },
    });
    let saved = proxy.ok("browser_save_test", task);
    saved.has("password (required)").has("button \"Delete\" in row \"{{person}}\"");
    proxy.ok("browser_find_similar_tests", json!({ "query": "deleting" })).has("delete someone");

    let run = |parameters: Value| json!({ "name": "delete someone", "base_url": elsewhere.url("/stage"), "parameters": parameters });
    proxy.fails("browser_run_test", run(json!({}))).has("`password`");
    assert!(elsewhere.requests().is_empty());

    let asked_before = site.requests().len();
    let passed =
        proxy.ok("browser_run_test", run(json!({ "password": "tiger", "person": "Alice" })));
    passed.has("Passed \"delete someone\": 5 steps.").has("Deleted Alice");
    assert_eq!(
        (elsewhere.hits("/stage/staff/index.html"), site.requests().len()),
        (1, asked_before)
    );

    let diverged = proxy.fails("browser_run_test", run(json!({ "password": "lion" })));
    diverged.has("Step 3 ran, but diverged").has("Steps 4-5 did not run.").has("Wrong password");
    let password = diverged.ref_of("textbox \"Password");
    proxy.ok("browser_type", json!({ "target": password, "text": "tiger", "submit": true }));
    let mut rest = run(json!({}));
    rest["from_step"] = 4.into();
    proxy.ok("browser_run_test", rest).has("Deleted Bob");
    proxy.close();
    assert_no_password_is_stored(&home);

    assert_has(&home.ok(&["test", "list"]), "delete someone");
    assert_has(
        &home.ok(&["test", "write", "delete someone"]),
        "Wrote delete-someone.scenario.toml",
    );
    let file = std::fs::read_to_string(home.path("delete-someone.scenario.toml")).unwrap();
    assert_has(&file, r#"{ target = 'textbox "Password:"', value = "{{password}}" },"#);
    home.write("delete-someone.scenario.toml", file + "# Edited.\n");
    assert_has(&home.fails(&["test", "write", "delete someone"]), "--force");
}
