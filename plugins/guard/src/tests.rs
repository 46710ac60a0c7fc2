use pwproxy_sdk::preview::{Around, Element};
use pwproxy_sdk::{Value, testing};

use super::*;

fn delete_in(row: &str) -> Element {
    let within = vec![Around { role: "row".into(), texts: vec![row.into()] }];
    let (role, name, mark) = ("button".into(), "🗑 Delete user".into(), "7x".into());
    Element { role, name, mark, subject: row.into(), within, ..Element::default() }
}

/// Clicks with a page that shows these rows in turn. Gives the reply, and the binding if the click ran.
fn click(config: Value, rows: &[&str]) -> (Reply, Option<Option<String>>) {
    let (mut guard, mut rows, mut ran) = (testing::plugin::<Guard>(config), rows.iter(), None);
    let mut next = |call: &Call| {
        let reply = Reply::new("Done.");
        match call.hint(hints::PREVIEW) {
            Some(_) => {
                let elements = vec![delete_in(rows.next().unwrap())];
                reply.put(&Preview { is_complete: true, elements, ..Preview::default() }).unwrap();
            }
            None => ran = Some(call.hint(hints::BOUND)),
        }
        reply
    };
    let reply = guard.handle(testing::call("browser_click", json!({ "target": "e7" })), &mut next);
    (reply.unwrap(), ran)
}

#[test]
fn descriptions_fit_as_people_write_them() {
    let fits = |written: &str| {
        Pattern::parse_all(&[written.into()]).unwrap()[0].fits(&delete_in("Ann Lee"))
    };
    for written in [
        "button \"Delete*\"",
        "\"delete user\"",
        "Delete*",
        "button",
        "* “*user”",
        "button 'Del*' in row 'Ann*'",
    ] {
        assert!(fits(written), "{written}");
    }
    for written in [
        "link \"Delete*\"",
        "Delete",
        "button \"Delete*\" in row \"Bob*\"",
        "\"*\" in dialog \"*\"",
    ] {
        assert!(!fits(written), "{written}");
    }
    for written in [
        "",
        "button \"Delete",
        "buton \"Delete\"",
        "button Delete*",
        "#delete",
        "Button \"Delete\"",
    ] {
        let error = Pattern::parse_all(&["Pay".into(), written.into()]).err().expect(written);
        assert!(error.to_string().starts_with("/confirm/1: "), "{error}");
    }
}

#[test]
fn requests_are_read_as_people_write_them() {
    let read = |written| {
        let rules = rules::holding(written)?.into_iter();
        Some(
            Vec::from_iter(
                rules.map(|it| format!("{}|{}|{}", it.methods.join("+"), it.origin, it.path)),
            )
            .join(" "),
        )
    };
    for (written, rules) in [
        ("POST", "POST|*|"),
        ("post, PUT /api/*", "post+PUT|*|/api/*"),
        ("* https://a.test/admin/**", "|https://a.test|/admin/*"),
        ("DELETE */users/*", "DELETE|*|*/users/*"),
        ("*delete*", "|*|*delete* |*|*?*delete*"),
        ("*.a.test", "|*.a.test|"),
    ] {
        assert_eq!(read(written).as_deref(), Some(rules));
    }
    for written in ["", "PSOT /a", "PSOT", "POST /a /b", "POST api/orders*"] {
        assert_eq!(read(written), None, "{written}");
    }
}

#[test]
fn a_yes_holds_only_for_what_was_asked_about() {
    let config = json!({ "confirm": ["Delete*"] });
    let (reply, ran) = click(config.clone(), &["Ann"]);
    assert!(reply.text().contains("Waiting for the user's yes") && ran.is_none());

    testing::set_person(|_| Answer::Yes("a test".into()));
    assert_eq!(click(config.clone(), &["Ann", "Ann"]).1, Some(Some("[\"7x\"]".into())));
    let (reply, ran) = click(config, &["Ann", "Bob"]);
    assert!(reply.text().contains("The page changed") && ran.is_none());
}

#[test]
fn in_audit_mode_nothing_is_stopped() {
    testing::set_person(|_| panic!("somebody was asked"));
    let config = json!({ "confirm": ["Delete*"], "deny_origins": ["a.test"], "mode": "audit" });
    assert_eq!(click(config, &["Ann"]).1, Some(None));
    assert!(testing::decisions()[0].starts_with("Noted: button"));
    assert_eq!(testing::rules()[0][0].verdict, network::Verdict::Note);
}

#[test]
fn an_action_whose_request_the_user_refused_is_an_error_that_names_it() {
    let mut guard = testing::plugin::<Guard>(json!({ "confirm_requests": ["POST /orders"] }));
    let (method, url) = ("POST".into(), "http://shop.test/orders?token=1".into());
    let reason = String::new();
    testing::add_incident(network::Incident { outcome: Outcome::Refused, method, url, reason });
    let call = testing::call("browser_click", json!({ "target": "e7" }));
    let reply = guard.handle(call, &mut |_: &Call| Reply::new("Done.")).unwrap();
    assert!(reply.is_error());
    assert!(
        reply.text().starts_with("Not sent: the user said no to POST http://shop.test/orders.")
    );
}
