use pwproxy_sdk::{Value, json};

use super::replay::LOGIN;
use super::save::saved;
use super::site::{ORIGIN, Site, assert_says, login_steps, step};
use crate::scenario::Form;

fn open(path: &str) -> Value {
    step("navigate", json!({ "url": format!("{ORIGIN}{path}") }))
}

fn click(target: &str) -> Value {
    step("click", json!({ "target": target }))
}

fn save(site: &mut Site, steps: &[Value], parameters: Value) -> pwproxy_sdk::Reply {
    let asked =
        json!({ "name": "it", "overwrite": true, "steps": steps, "parameters": parameters });
    site.call("browser_save_test", asked)
}

#[test]
fn a_value_is_found_in_each_of_its_spellings() {
    for (value, given, wanted) in [
        ("qa-alpha", open("/ada/qa-alpha/issues"), "\"/ada/{{v}}/issues\""),
        ("qa", open("/s?qa=qa&b=aqa"), "\"/s?qa={{v_url}}&b=aqa\""),
        ("R&D plan", open("/s?q=my%20R%26D+plan"), "\"/s?q=my%20{{v_url}}\""),
        ("café 1", open("/wiki/caf%c3%a9%201"), "\"/wiki/{{v_url}}\""),
        ("Ada's Café", open("/p/adas-cafe#top"), "\"/p/{{v_slug}}#top\""),
        ("ada/shop", open("/ada/shop/pulls"), "\"/{{v}}/pulls\""),
        ("20", open("/a%20b/20"), "\"/a%20b/{{v}}\""),
        ("张三", click("button \"删除张三\""), "'button \"删除{{v}}\"'"),
        ("a", click("a[title='a']"), "\"a[title='{{v}}']\""),
        ("QA Alpha", click("#repo-qa-alpha"), "\"#repo-{{v_slug}}\""),
        ("Bob", json!({ "expect": { "text": "Hi, BOB" } }), "\"Hi, {{v}}\""),
    ] {
        let asked = json!({ "steps": [given], "parameters": { "v": value } });
        let text = saved(&mut Site::new(), asked);
        assert!(text.contains(wanted), "wanted {wanted} in:\n{text}");
    }
}

#[test]
fn the_save_says_where_a_value_had_to_stay() {
    let mut site = Site::new();
    let script = step("evaluate", json!({ "function": "() => find('qa-alpha')" }));
    let steps = [open("/qa-alpha"), open("/wiki/QA_Alpha"), script];
    let wanted = "`repo` is in step 1. Warning: its value seems to be in step 2 (\"url\"), \
                  step 3 (\"function\") too";
    assert_says(&save(&mut site, &steps, json!({ "repo": "qa-alpha" })), false, wanted);
    let refused = save(&mut site, &steps[2..], json!({ "repo": "qa-alpha" }));
    assert_says(&refused, true, "It cannot be put into step 1 (\"function\").");
}

#[test]
fn a_login_name_stays_out_of_older_urls_and_out_of_the_password() {
    let mut steps = login_steps("ada-hunter2");
    steps[0] = open("/ada/login");
    let text = saved(&mut Site::new(), json!({ "steps": steps, "parameters": { "user": "ada" } }));
    assert!(text.contains("\"/ada/login\"") && text.contains("user = { default = \"ada\" }"));
    assert!(!text.contains("hunter2"), "{text}");
}

#[test]
fn brittle_targets_are_named() {
    for (target, wanted) in [
        ("getByRole('button').nth(2)", "by position"),
        ("//table/tr[3]/td", "by position"),
        (".css-1x2y3z", "generated id"),
        ("main > div > div > p > a", "nested"),
        ("link \"Issues 3\"", "holds a number"),
        ("button \"Undo\" in row \"2 minutes ago\"", "holds a number"),
    ] {
        assert_says(&save(&mut Site::new(), &[click(target)], json!({})), false, wanted);
    }
    let stable = ["link \"user217\"", "#save", "h1 > a", "link \"Order 66\""].map(click);
    let reply = save(&mut Site::new(), &stable, json!({ "order": "66" }));
    assert!(!reply.text().contains("Warning"), "{}", reply.text());
}

#[test]
fn a_unique_value_is_new_at_each_run_and_needed_to_go_on() {
    let mut site = Site::new();
    let steps = [open("/users/a@b.test"), open("/users/a@b.test")];
    let asked = json!({ "steps": steps, "parameters": { "mail": "a@b.test" }, "unique": ["mail"] });
    let text = saved(&mut site, asked);
    assert!(text.contains("[parameters]\nmail = { from = \"a{{unique}}@b.test\" }\n\n"), "{text}");
    for _ in 0..2 {
        let reply = site.call("browser_run_test", json!({ "name": "it" }));
        assert_says(&reply, false, "The parameter `unique` was \"");
    }
    let urls = Vec::from_iter(site.seen.iter().map(|seen| &seen.arguments["url"]));
    assert!(urls[0] == urls[1] && urls[1] != urls[2]);

    let mut rest = json!({ "name": "it", "from_step": 2 });
    assert_says(&site.call("browser_run_test", rest.clone()), true, "the value that it had then");
    rest["parameters"] = json!({ "unique": "7" });
    site.call("browser_run_test", rest);
    assert_eq!(site.seen.last().unwrap().arguments["url"], format!("{ORIGIN}/users/a7@b.test"));
}

#[test]
fn a_file_that_declares_unique_or_has_other_braces_keeps_its_meaning() {
    let mut site = Site::new();
    let file = LOGIN.replace("{{user}}", "{{unique}} {{user|slug}}").replace("user =", "unique =");
    let arguments = json!({ "scenario": file, "parameters": { "password": "hunter2" } });
    assert_says(&site.call("browser_run_test", arguments), false, "Passed");
    assert_eq!(site.seen[1].arguments["text"], "ada {{user|slug}}");
}

#[test]
fn a_failure_shows_values_and_its_line_but_no_secret() {
    let declared = "password = 'hunter2'\nloud = { from = '{{password}}!' }";
    let file =
        LOGIN.replace("password = {}", declared) + "expect.text = '{{user}} {{password}} {{loud}}'";
    let reply = Site::new().call("browser_run_test", json!({ "scenario": file }));
    assert_says(&reply, true, "Line 28: Expected the text \"ada {{password}} {{loud}}\"");
    assert_eq!(reply.blocks().last().unwrap().kind, "image");
}

#[test]
fn forms_are_spelt_as_in_an_export() {
    assert_eq!(Form::Slug.of(" Ünï's  R&D_2 한글! "), "unis-r-d_2-한글");
    assert_eq!(Form::Url.of("a b/é&(x)*"), "a%20b%2F%C3%A9%26(x)*");
}
