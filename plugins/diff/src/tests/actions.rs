use super::*;

#[test]
fn an_action_answers_with_its_change_or_a_sentence() {
    let mut rig = Rig::new();
    assert_eq!(rig.click("d1", "/", &list(2, "Buy", 1)), None);
    assert_eq!(rig.click("d1", "/", &list(3, "Buy", 1)).unwrap(), "+ button \"Buy 2\" [ref=e3]");
    assert_eq!(rig.click("d1", "/", &list(3, "Buy", 1)).unwrap(), "No changes on the page.");
    assert_eq!(
        rig.click("d1", "/#/cart", &list(3, "Buy", 1)).unwrap(),
        "URL: /#/cart\nNo other changes."
    );
    let focused = list(3, "Buy", 1).replace("[ref=e2]", "[active] [ref=e2]");
    assert!(
        rig.click("d1", "/#/cart", &focused)
            .unwrap()
            .ends_with("The focus is on button \"Buy 1\" [ref=e2]")
    );
}

#[test]
fn a_new_instance_goes_on_from_history() {
    Rig::new().click("d1", "/", &list(1, "Buy", 1));
    assert_eq!(
        Rig::new().click("d1", "/", &list(2, "Buy", 1)).unwrap(),
        "+ button \"Buy 1\" [ref=e2]"
    );
}

#[test]
fn new_refs_alone_are_reported() {
    let mut rig = Rig::new();
    rig.click("d1", "/", &list(1, "Buy", 1));
    let change = rig.click("d1", "/", &list(1, "Buy", 9)).unwrap();
    assert_eq!(
        change,
        "No changes, but these controls have new refs:\n  button \"Buy 0\" [ref=e9]"
    );
}

#[test]
fn a_page_that_is_mostly_new_gets_a_view_but_a_large_local_change_does_not() {
    let mut rig = Rig::new();
    rig.click("d1", "/", &list(500, "Buy", 1));
    assert_eq!(rig.click("d1", "/", &list(500, "Sell", 1000)), None);
    let change = rig.click("d1", "/", &list(700, "Sell", 1000)).unwrap();
    assert!(
        change.starts_with("+ button \"Sell 500\"")
            && change.contains("lines left out: get_content("),
        "{change}"
    );
}

#[test]
fn a_refused_form_is_a_change_but_going_somewhere_is_not() {
    let mut rig = Rig::new();
    let form = |first_ref| "- paragraph: Terms\n".repeat(9) + &list(1, "Send", first_ref);
    rig.click("d1", "/form", &form(1));
    let change =
        rig.click("d2", "/form", &format!("- alert [ref=e7]: Too short\n{}", form(8))).unwrap();
    assert_eq!(
        change,
        "The page loaded again, so all refs are new.\n+ alert [ref=e7]: Too short\n  button \"Send 0\" [ref=e8]"
    );
    let again = rig.click(
        "d3",
        "/form",
        &format!("- alert [ref=e17]: Too short\n- paragraph: Try 2\n{}", form(18)),
    );
    assert!(again.unwrap().contains("\n  alert [ref=e17]: Too short\n"));
    assert_eq!(rig.act("browser_navigate", &page("d5", "/form", &form(9))).1, None);
    assert_eq!(rig.click("d6", "/form", &form(20)), None);
    assert!(
        rig.act("browser_reload", &page("d7", "/form", &form(30)))
            .1
            .unwrap()
            .starts_with("No changes, but")
    );
    assert_eq!(rig.click("d4", "/other", &form(10)), None);
}

#[test]
fn a_link_within_the_page_shows_where_it_leads() {
    let mut rig = Rig::new();
    let tree = "- link \"Fees\" [ref=e1]:\n  - /url: \"#fees\"\n- heading \"Intro\" [ref=e2]\n- heading \"Fees\" [ref=e3]\n- paragraph: None";
    rig.click("d1", "/", tree);
    assert_eq!(
        rig.click("d1", "/#fees", tree).unwrap(),
        "URL: /#fees\nheading \"Fees\" [ref=e3]\ntext: None"
    );
    rig.click("d1", "/", tree);
    let marked =
        rig.click("d1", "/#fees", &format!("- paragraph: You are at Fees\n{tree}")).unwrap();
    assert!(
        marked.ends_with("+ text: You are at Fees\nheading \"Fees\" [ref=e3]\ntext: None"),
        "{marked}"
    );
}

#[test]
fn what_a_partial_look_passed_over_is_told_with_the_next_action() {
    let mut rig = Rig::new();
    rig.click("d1", "/", &list(1, "Buy", 1));
    let found = page("d1", "/", &list(2, "Buy", 1));
    found.put(&Look { search: Some("x".into()), ..Look::default() }).unwrap();
    assert_eq!(rig.act("browser_find", &found).1, None);
    assert_eq!(rig.click("d1", "/", &list(2, "Buy", 1)).unwrap(), "+ button \"Buy 1\" [ref=e2]");
}

#[test]
fn without_shrink_the_change_is_in_the_text_and_the_page_is_kept_without_storage() {
    let mut rig = Rig::new();
    let texts = [1, 2].map(|items| {
        let call = testing::call("browser_click", json!({}));
        rig.diff
            .handle(call, &mut |_: &Call| page("d1", "/", &list(items, "Buy", 1)))
            .unwrap()
            .text()
    });
    assert_eq!(texts, ["", "+ button \"Buy 1\" [ref=e2]"]);
    assert!(rig.read(json!({})).ends_with("button \"Buy 1\" [ref=e2]"));
}

#[test]
fn with_no_preview_a_change_is_only_counted() {
    let mut rig = Rig { budget: Budget { preview_bytes: 0, ..Budget::default() }, ..Rig::new() };
    rig.click("d1", "/", &list(5, "Buy", 1));
    assert!(
        rig.click("d1", "/", &list(6, "Buy", 1))
            .unwrap()
            .starts_with("1 line left out: get_content(")
    );
}

#[test]
fn the_page_behind_a_modal_dialog_is_no_news() {
    let page = |attribute: &str, buttons: String| {
        format!("- main {attribute}[ref=e1]:\n  {}", buttons.trim_end().replace('\n', "\n  "))
    };
    let nameless: String = (20..26).map(|number| format!("- button [ref=e{number}]\n")).collect();
    let covered = page("[aria-hidden] ", nameless) + "\n- dialog \"Sure?\" [ref=e30]";
    let mut rig = Rig::new();
    rig.click("d1", "/", &page("", list(6, "Buy", 2)));
    assert_eq!(rig.click("d1", "/", &covered).unwrap(), "+ dialog \"Sure?\" [ref=e30]");
    let closed = rig.click("d1", "/", &page("", list(5, "Buy", 2))).unwrap();
    assert_eq!(closed, "The dialog or menu closed.\n- button \"Buy 5\"");
}

#[test]
fn a_page_that_came_after_the_timeout_is_not_taken_as_seen() {
    let (mut rig, url) = (Rig::new(), "https://shop.example/");
    rig.click("one", url, &list(3, "Pay", 1));
    let (late, paid) = (testing::call("browser_click", json!({})), list(3, "Paid", 1));
    late.set_hint(hints::DEADLINE, &pwproxy_sdk::session::now().to_string());
    rig.diff.handle(late, &mut |_: &Call| page("one", url, &paid)).unwrap();
    assert_eq!(rig.click("one", url, &paid), None);
    assert_eq!(rig.click("one", url, &paid).as_deref(), Some("No changes on the page."));
}
