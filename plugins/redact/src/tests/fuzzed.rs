//! Passwords among mutated requests, markup and pages.

use fuzz::{Case, Element};
use page_tree::Tree;
use pwproxy_sdk::secrets::MASK;
use pwproxy_sdk::serde_json;

use super::*;

/// Every password starts with it, and no mutation makes it. It is too short to be masked everywhere.
const MARK: &str = "¤";

const REQUESTS: [&str; 5] = [
    "#1 [GET] https://ada:a@app.test/in?user=ada&access_token=a#id_token=a\n\n  Request headers\n    \
     authorization: Bearer a\n    cookie: a=b\n    referer: https://app.test/?password=a",
    "user=ada&user%5Bpassword%5D=a&next=%2Fhome",
    r#"{"user": "ada", "note": "\"password\": 1", "auth": {"password": "a", "token": 12}}"#,
    "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\na\r\n--b--",
    r#"locator resolved to <input id="p" type="password" value="a"/> <input type=\"password\" value=\"a\">"#,
];

fn shown(part: Option<&str>, text: &str) -> String {
    let arguments = json!({ "part": part });
    run(&mut plugin(), "browser_network_request", arguments, |_| Reply::new(text)).text()
}

/// The mark is at both ends, so that half a mask shows.
fn any_password(case: &mut Case) -> String {
    format!("{MARK}{}{MARK}", case.hostile())
}

fn url_encoded(text: &str) -> String {
    let encode = |char: char| match char {
        '¤' | '*' | '-' | '.' | '_' => char.into(),
        _ if char.is_ascii_alphanumeric() => char.into(),
        _ => char.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect::<String>(),
    };
    text.chars().map(encode).collect()
}

#[test]
fn masking_only_replaces() {
    fuzz::check_where(600, |case| {
        let text = case.mutant(&REQUESTS);
        let masked = shown(case.pick(&[None, Some("request-body"), Some("response-body")]), &text);
        let mut kept = masked.split(MASK);
        let mut rest = text.strip_prefix(kept.next().unwrap()).unwrap();
        for piece in kept {
            rest = rest.split_once(piece).unwrap_or_else(|| panic!("{piece:?} in {masked:?}")).1;
        }
        masked != text
    });
}

#[test]
fn a_password_is_masked_whatever_it_holds_and_whatever_is_sent_beside_it() {
    fuzz::check(600, |case| {
        let (password, beside) = (any_password(case), case.mutant(&REQUESTS));
        let form =
            format!("a={0}&password={1}&b={0}", url_encoded(&beside), url_encoded(&password));
        let html =
            |text: &str| text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
        let input = format!(
            r#"<input title="{}" value="{}" type="password">"#,
            html(&beside),
            html(&password)
        );
        let field = |name: &str, value: &str| {
            format!("--end\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
        };
        let object = json!({ "a": beside, "in": [{ "password": password }], &beside: 1 });
        // A password field holds no line break.
        let one_line = password.replace(['\r', '\n'], "");
        let (part, text) = case.pick(&[
            (None, format!("1. [GET] https://app.test/?{form} => [200] OK")),
            (None, format!("1. [GET] https://ada:{}@app.test/", url_encoded(&password))),
            (None, format!("{beside}\n    authorization: {one_line}")),
            (None, input.clone()),
            (None, json!(input).to_string()),
            (Some("request-body"), form),
            (Some("request-body"), object.to_string()),
            (Some("request-body"), serde_json::to_string_pretty(&object).unwrap()),
            (Some("request-body"), field("a", &beside) + &field("password", &one_line) + "--end--"),
            (Some("response-body"), json!({ "a": beside, "access_token": password }).to_string()),
        ]);
        let masked = shown(part, &text);
        assert!(!masked.contains(MARK), "{masked:?}");
    });
}

#[test]
fn a_typed_password_is_masked_in_the_code_and_the_error() {
    fuzz::check(300, |case| {
        let hidden = [any_password(case)];
        let literal = json!(hidden[0]).to_string();
        let in_single_quotes =
            literal[1..literal.len() - 1].replace("\\\"", "\"").replace('\'', "\\'");
        let code = format!("await page.locator('#p').fill('{in_single_quotes}');");
        assert_eq!(echoes::in_code(&code, &hidden), "await page.locator('#p').fill('[redacted]');");
        let error = format!("  - fill(\"{}\")", hidden[0]);
        let error = pairs::mask(&error, echoes::in_error(&error, &hidden));
        assert_eq!(error, "  - fill(\"[redacted]\")");
    });
}

#[test]
fn a_password_is_masked_in_its_field_and_its_cell_and_the_rest_of_the_page_stays() {
    fuzz::check(60, |case| {
        testing::reset();
        let (mut page, password) = (case.page(), any_password(case));
        let cell = Element {
            role: "cell".into(),
            name: format!("{} {password}", case.hostile()),
            reference: Some(String::new()),
            ..Element::default()
        };
        let field = Element {
            depth: 1,
            role: "textbox".into(),
            value: password.clone(),
            ..Element::default()
        };
        let at = case.number(..page.elements.len());
        page.insert(at, page.elements[at].depth, &[cell, field]);
        let shown: String = password.chars().take(100).collect();
        let filled = json!({ "shown": shown, "password": { "value": password } });
        testing::set_browser(move |_, _| Ok(Some(json!({ "complete": true, "filled": [filled] }))));

        let (call, mut passwords) =
            (testing::call("browser_snapshot", json!({})), Passwords::default());
        let next = &mut |_: &Call| Reply::new("");
        let lookup = &mut FieldLookup { call: &call, next, passwords: &mut passwords };
        let masked = tree::mask(&page.snapshot(), lookup).unwrap().unwrap();
        assert!(!masked.contains(MARK), "{masked}");
        let tree = Tree::parse(&masked);
        assert_eq!(tree.len(), page.elements.len());
        for (node, element) in tree.nodes().zip(&page.elements) {
            assert_eq!(node.reference(), element.reference.as_deref());
            assert_eq!(node.name(), element.name.replace(&password, MASK));
            assert_eq!(node.value(), element.value.replace(&password, MASK));
        }
    });
}
