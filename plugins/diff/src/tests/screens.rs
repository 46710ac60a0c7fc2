//! What the reader says of the screen, beside the tree.

use pwproxy_sdk::parts::{Restyled, Screen, Scrolled};

use super::*;

const BUTTONS: &str = "- button \"Top\" [ref=e1]\n- button \"End\" [ref=e2]";

fn effect(tool: &str, before: &str, after: &str, screen: Screen) -> String {
    testing::reset();
    let mut rig = Rig::new();
    let mut act = |tree: &str, screen: &Screen| {
        let reply = page("one", "http://app.test/", tree);
        reply.put(screen).unwrap();
        rig.act(tool, &reply).1
    };
    act(before, &Screen::default());
    act(after, &screen).unwrap()
}

#[test]
fn no_changes_is_said_only_if_nothing_could_be_seen() {
    let click = |tree, screen| effect("browser_click", tree, tree, screen);
    assert_eq!(click(BUTTONS, Screen::default()), "No changes on the page.");
    let passed = Screen { passed: vec!["Saved".into()], ..Screen::default() };
    assert_eq!(click(BUTTONS, passed), "Shown briefly, and gone again: \"Saved\"");
    let restyled = vec![Restyled { id: 2, how: "+.chosen".into() }];
    assert_eq!(
        click(BUTTONS, Screen { restyled, ..Screen::default() }),
        "The text is the same, but these look different:\n  button \"End\" [ref=e2]: +.chosen"
    );
    let text = click("- canvas [ref=e1]", Screen { in_view: vec![1], ..Screen::default() });
    assert!(text.ends_with("canvas [ref=e1] has changed, call browser_take_screenshot."), "{text}");
}

#[test]
fn a_scroll_says_where_the_page_stands_and_what_is_on_screen() {
    let scrolled = Some(Scrolled { above: 1200, below: 400, height: 800, ..Scrolled::default() });
    let screen = Screen { in_view: vec![2], scrolled, ..Screen::default() };
    assert_eq!(
        effect("browser_scroll", BUTTONS, BUTTONS, screen),
        "The page has 1.5 screens above and 0.5 below. On screen:\nbutton \"End\" [ref=e2]"
    );
}

#[test]
fn one_change_in_a_long_list_is_all_that_is_told() {
    let before = list(3000, "Open", 1);
    let after = before.replace("\"Open 1500\"", "\"Close 1500\"");
    assert_eq!(
        effect("browser_click", &before, &after, Screen::default()),
        "- button \"Open 1500\"\n+ button \"Close 1500\" [ref=e1501]"
    );
}
