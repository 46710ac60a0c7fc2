use super::*;

fn look(plugin: &mut Redact, tree: &str) -> String {
    let answer = |_: &Call| {
        let reply = with_part(TREE, tree);
        reply.set_text(tree);
        reply
    };
    let reply = run(plugin, "browser_snapshot", json!({}), answer);
    assert_eq!(reply.part(TREE), Some(reply.text()));
    reply.text()
}

#[test]
fn a_common_password_is_masked_in_its_field_and_nowhere_else() {
    open(&[("f1e2", false, "admin"), ("f1e3", true, "admin")]);
    let tree = |password: &str, cell: &str| {
        format!(
            "- heading \"Site admin\" [ref=e1]\n- textbox \"User\" [ref=e2]: admin\n\
             - 'cell \"Key: {cell} administer\" [ref=e4]':\n  - textbox [ref=e3]:\n    \
             - /placeholder: Password\n    - text: {password}\n- text: admin"
        )
    };
    assert_eq!(look(&mut plugin(), &tree("admin", "admin")), tree("\"[redacted]\"", "[redacted]"));
    assert!(testing::concealed().is_empty());
}

#[test]
fn only_distinctive_passwords_are_masked_everywhere() {
    for (value, everywhere) in [
        ("hunter2", true),
        ("swordfish", true),
        ("83920175", true),
        ("admin", false),
        ("Password", false),
        ("123456", false),
        ("••••••••", false),
        ("redacted", false),
        ("checkbox", false),
        ("olumnhead", false),
        ("ref=e12", false),
        ("f1e234", false),
        ("level=2] [", false),
        ("- button \"Pay", false),
        ("Pay\" [ref", false),
        ("table-button", true),
        ("button12", true),
    ] {
        let mut passwords = Passwords::default();
        passwords.add(value);
        passwords.decide();
        assert_eq!(testing::concealed().contains(&value.into()), everywhere, "{value}");
    }
}

#[test]
fn a_page_without_values_is_asked_nothing() {
    open(&[]);
    let tree = "- textbox \"Name\" [ref=e1]\n- text: a\n- textbox [ref=e2]:\n  - /placeholder: b";
    assert_eq!(look(&mut plugin(), tree), tree);
    assert_eq!(testing::counter("questions"), 0);
}

#[test]
fn values_are_masked_when_the_browser_cannot_say_what_they_are() {
    let masked = look(&mut plugin(), "- textbox \"Name\" [ref=e1]: Ada\n- text: Ada");
    assert_eq!(masked, "- textbox \"Name\" [ref=e1]: \"[redacted]\"\n- text: Ada");
}

#[test]
fn a_password_that_was_cleared_just_after_the_snapshot_is_still_masked() {
    let mut plugin = plugin();
    open(&[("f1e1", true, "a\"b")]);
    let tree = "- row \"a\\\"b\":\n  - textbox [ref=e1]: a\"b";
    let masked = "- row \"[redacted]\":\n  - textbox [ref=e1]: \"[redacted]\"";
    assert_eq!(look(&mut plugin, tree), masked);
    open(&[]);
    assert_eq!(look(&mut plugin, tree), masked);
}

#[test]
fn a_form_keeps_only_the_values_known_to_be_plain() {
    open(&[("f1e1", false, ""), ("f1e2", true, "")]);
    let field = |target, kind, value| json!({"target": target, "type": kind, "value": value});
    let fields = [
        field("e0", "textbox", "stale"),
        field("e1", "textbox", "ada"),
        field("e2", "textbox", "it's"),
        field("e5", "checkbox", "true"),
    ];
    let code = |password: &str| {
        format!(
            "await page.getByText('it\\'s').fill('ada');\nawait page.locator('#p').fill('{password}');"
        )
    };
    let arguments = json!({"fields": fields});
    let reply =
        run(&mut plugin(), "browser_fill_form", arguments, |_| with_part(CODE, &code("it\\'s")));
    assert_eq!(public(&reply), ["/fields/1/value", "/fields/3/value"]);
    assert_eq!(reply.part(CODE), Some(code("[redacted]")));
}

#[test]
fn errors_do_not_repeat_a_password() {
    open(&[("f1e1", true, "")]);
    let error = |old: &str, new: &str| {
        format!(
            "Timeout on /admin\n- locator resolved to <input disabled value=\"{old}\" type=\"password\"/>\n\
             - fill(\"{new}\")\n- <input value=\"plain\"/> <a type=\"password\"> intercepts"
        )
    };
    let arguments = json!({"target": "e1", "text": "admin"});
    let reply =
        run(&mut plugin(), "browser_type", arguments, |_| Reply::error(error("a>b", "admin")));
    assert_eq!(reply.text(), error("[redacted]", "[redacted]"));

    let markup = r#""<input type=\"password\" value=\"admin\">""#;
    let reply = run(&mut plugin(), "browser_evaluate", json!({}), |_| Reply::new(markup));
    assert_eq!(reply.text(), markup.replace("admin", "[redacted]"));
}

#[test]
fn a_key_is_kept_only_outside_a_password_field() {
    let press = || {
        let code = "// Press q\nawait page.keyboard.press('q');";
        run(&mut plugin(), "browser_press_key", json!({"key": "q"}), |_| with_part(CODE, code))
    };
    assert!(public(&press()).is_empty());
    open(&[("f1e1", false, "")]);
    assert_eq!(public(&press()), ["/key"]);
    open(&[("f1e1", true, "")]);
    assert!(public(&press()).is_empty() && !press().part(CODE).unwrap().contains('q'));
}

#[test]
fn a_snapshot_with_a_password_is_not_written_to_a_file() {
    let save = || {
        run(&mut plugin(), "browser_snapshot", json!({"filename": "a"}), |_| Reply::new("Saved."))
    };
    open(&[("f1e1", true, "")]);
    assert_eq!(save().text(), "Saved.");
    open(&[("f1e1", true, "admin")]);
    assert!(save().is_error());
}

#[test]
fn a_password_is_masked_in_a_name_however_the_name_is_written() {
    for (password, name, value) in [("a\u{1}", r#""a\u0001""#, r#""a\x01""#), ("/a/", "/a/", "/a/")]
    {
        open(&[("f1e1", true, password)]);
        let masked = look(&mut plugin(), &format!("- cell {name}:\n  - textbox [ref=e1]: {value}"));
        assert_eq!(masked, "- cell \"[redacted]\":\n  - textbox [ref=e1]: \"[redacted]\"");
    }
}

#[test]
fn only_the_text_outside_of_fields_keeps_a_password_from_being_masked_everywhere() {
    for (beside, everywhere) in [
        ("- heading \"My swordfish\"", false),
        ("- link \"Home\":\n  - /url: /swordfish", false),
        ("- link \"Home\":\n  - /url: /in?p=swordfish", true),
        ("- cell \"swordfish\":\n  - textbox [ref=e2]: swordfish", true),
    ] {
        testing::reset();
        open(&[("f1e1", true, "swordfish")]);
        look(&mut plugin(), &format!("- textbox [ref=e1]: swordfish\n{beside}"));
        assert_eq!(!testing::concealed().is_empty(), everywhere, "{beside}");
    }
}

#[test]
fn a_password_is_masked_in_markup_however_that_is_written() {
    for markup in [
        r#"<input title="<input " type="password" value="§">"#,
        r#"<input type="password" title="a <input b" value="§" alt="<input type=text>">"#,
        r#"<p title="<input a="><input type="password" value="§">"#,
        r#"<input value="§"type="password"><input value="plain">"#,
        "<INPUT\n  Type = password value=§ required>",
        "<input disabled value='§' autocomplete='new-password'/>",
        "<input type=\"password\" value=\"§\nnext line",
    ] {
        let values =
            if markup.contains("\"§") { &["wren", "<input ", "a\"b"][..] } else { &["wren"] };
        for value in values {
            let text = markup.replace('§', value);
            let masked = pairs::mask(&text, markup::find(&text, |_, _| false));
            assert_eq!(masked, markup.replace('§', "[redacted]"));
        }
    }
}

#[test]
fn a_field_that_the_reader_marks_is_masked_although_the_probe_misses_it() {
    open(&[("f1e1", false, "admin")]);
    let tree = |password: &str| {
        format!("- textbox \"User\" [ref=e1]: admin\n- textbox [password] [ref=e2]: {password}")
    };
    assert_eq!(look(&mut plugin(), &tree("hunter2")), tree("\"[redacted]\""));
    assert_eq!(testing::concealed(), ["hunter2"]);
}

#[test]
fn an_editor_and_a_plain_field_with_its_own_spacing_are_not_masked() {
    open(&[("f1e1", false, "Dear Ada, hello")]);
    let tree = "- textbox [ref=e1]: \"Dear Ada,\\n\\n  hello\"\n- textbox [editor] [ref=e2]: Notes";
    assert_eq!(look(&mut plugin(), tree), tree);
}
