use super::*;

/// In `text`, `§` stands where a secret is.
fn assert_masks(plugin: &mut Redact, part: Option<&str>, text: &str) {
    let answer = |_: &Call| Reply::new(text.replace('§', "admin"));
    let reply = run(plugin, "browser_network_request", json!({"part": part}), answer);
    assert_eq!(reply.text(), text.replace('§', "[redacted]"));
}

#[test]
fn credentials_in_headers_and_urls_are_masked() {
    let details = "#1 [GET] https://§@app.test/admin?user=admin&access_token=§&password=§#id_token=§\n\n  \
                   Request headers\n    Authorization: §\n    cookie: §\n    x-api-key: §\n    \
                   referer: https://app.test/a@b?sig=§\n    from: admin\nset-cookie: §";
    assert_masks(&mut plugin(), None, details);
}

#[test]
fn passwords_in_request_bodies_are_masked_by_name() {
    let mut first = plugin();
    open(&[("f1e1", true, "")]);
    run(&mut first, "browser_type", json!({"target": "e1", "text": "admin"}), |_| Reply::new(""));
    // The name of the form's own field outlives the instance.
    for body in [
        "password=§&user=admin&user%5Bpin%5D=§&new_password2=§&compass=admin",
        r#"{"user": "admin", "note": "\"password\": 1", "auth": {"newPassword" : "§"}}"#,
        "--b\r\nContent-Disposition: form-data; name=\"user\"\r\n\r\nadmin\r\n\
         --b\r\nContent-Disposition: form-data; name=\"user[pin]\"\r\n\r\n§\r\n--b--",
    ] {
        assert_masks(&mut plugin(), Some("request-body"), body);
    }
    assert_masks(&mut plugin(), Some("response-body"), r#"{"password":"Required","token":"§"}"#);
}

#[test]
fn a_password_in_the_pages_url_is_masked_with_its_name() {
    let answer = |_: &Call| {
        let reply = with_part(TREE, "- link \"admin\":\n  - /url: ?pwd=admin&page=2");
        let url = "https://app.test/?user=admin&pwd=admin&code=7".into();
        reply.put(&Page { url, ..Page::default() }).unwrap();
        reply
    };
    let reply = run(&mut plugin(), "browser_click", json!({}), answer);
    assert_eq!(
        reply.get::<Page>().unwrap().url,
        "https://app.test/?user=admin&pwd=[redacted]&code=7"
    );
    assert_eq!(reply.part(TREE).unwrap(), "- link \"admin\":\n  - /url: ?[redacted]&page=2");
}

#[test]
fn broken_json_in_one_part_of_a_form_does_not_hide_the_next() {
    let body = "--b\r\n\r\n{\"token\": \"a\r\n--b\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\nadmin\r\n--b--";
    let arguments = json!({ "part": "request-body" });
    let reply = run(&mut plugin(), "browser_network_request", arguments, |_| Reply::new(body));
    assert!(reply.text().ends_with("\r\n\r\n[redacted]\r\n--b--"), "{}", reply.text());
}

#[test]
fn one_mask_does_not_hide_what_gives_another_secret_away() {
    let broken = r#"<input type=\"password\" value=\"a"#;
    let body = json!({ "a": broken, "in": [{ "password": "admin" }] });
    for (part, text) in [
        (Some("request-body"), format!("{body:#}")),
        (Some("request-body"), body.to_string()),
        (Some("response-body"), r#"{"a":"<input type=password value=a","token":"admin x"}"#.into()),
        (None, "<input type=password value='a\nauthorization: b' admin".into()),
        (None, "1. [GET] https://ada:admin&pwd=a@app.test/".into()),
        (None, "<input value='admin?pwd=a'type='password'>".into()),
    ] {
        let arguments = json!({ "part": part });
        let reply = run(&mut plugin(), "browser_network_request", arguments, |_| Reply::new(&text));
        assert!(!reply.text().contains("admin"), "{}", reply.text());
    }
}

#[test]
fn a_password_that_looks_like_a_query_is_masked_whole_in_an_error() {
    open(&[("f1e1", true, "")]);
    // Too short to be masked everywhere.
    let arguments = json!({ "target": "e1", "text": "a&a=a" });
    let mut redact = plugin();
    redact.passwords.add_name("a");
    let reply = run(&mut redact, "browser_type", arguments, |_| Reply::error("fill(\"a&a=a\")"));
    assert_eq!(reply.text(), "fill(\"[redacted]\")");
}
