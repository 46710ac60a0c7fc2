use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reply_budget::Size;

use super::*;

#[test]
fn later_reads_give_what_changed_also_from_a_new_session() {
    let mut rig = Rig::new();
    let (first, _) = rig.act("browser_navigate", &page("d1", "/", &list(1, "Buy", 1)));
    let whole = "Page: Title\nURL: /\nbutton \"Buy 0\" [ref=e1]";
    assert_eq!(rig.read(json!({})), whole);
    assert!(
        rig.read(json!({ "ref_id": first }))
            .starts_with(&format!("No changes since ref_id {first}"))
    );
    let (second, _) = rig.act("browser_click", &page("d1", "/", &list(2, "Buy", 1)));
    for ignores_cursor in
        [json!({ "page": 1 }), json!({ "view": "full" }), json!({ "search_for": "buy" })]
    {
        assert!(rig.read(ignores_cursor).contains("Buy 0"));
    }

    testing::enter_session(1);
    let mut rig = Rig::new();
    assert_eq!(
        rig.read(json!({ "ref_id": second })),
        format!("Changes since ref_id {first}:\n+ button \"Buy 1\" [ref=e2]")
    );
    assert!(rig.read(json!({ "ref_id": second, "reset_cursor": "true" })).contains("Buy 0"));
    assert_eq!(rig.read(json!({ "ref_id": first })), whole);
}

#[test]
fn each_document_has_its_own_cursor() {
    let mut rig = Rig::new();
    for document in ["d1", "d2"] {
        rig.click(document, "/", &list(1, "Buy", 1));
        assert!(rig.read(json!({})).contains("Buy 0"));
    }
}

#[test]
fn a_ref_id_means_the_result_if_that_was_long() {
    let mut rig = Rig::new();
    let reply = page("d1", "/", &list(300, "Buy", 1));
    reply.set_text(&format!("{}needle", "x".repeat(9000)));
    let (ref_id, _) = rig.act("browser_evaluate", &reply);
    assert!(rig.read(json!({ "ref_id": ref_id, "page": 2 })).ends_with("needle\nPage 2 of 2."));
    assert!(rig.read(json!({ "ref_id": ref_id, "search_for": "needle" })).starts_with("1 match"));
    assert!(rig.read(json!({ "ref_id": ref_id, "view": "interactive" })).contains("Buy 0"));
    assert!(rig.read(json!({})).ends_with("Next: get_content(page=2)"));
}

#[test]
fn a_stored_image_is_sent_again() {
    let mut rig = Rig::new();
    let reply = Reply::new("");
    let image = json!({ "type": "image", "mimeType": "image/png", "data": "AAAA" });
    reply.add_block(&image).unwrap();
    let (ref_id, _) = rig.act("browser_take_screenshot", &reply);
    assert_eq!(rig.get(json!({ "ref_id": ref_id })).block(1), Some(image));
}

#[test]
fn arguments_are_read_as_meant() {
    let mut rig = Rig::new();
    rig.click("d1", "/", &list(300, "Buy", 1));
    for page in [json!("2"), json!(2.0)] {
        let arguments = json!({ "page": page, "ref_id": "", "target": null, "view": "Interactive", "search_for": " " });
        assert!(rig.read(arguments).ends_with("Page 2 of 2."));
    }
    assert!(rig.read(json!({ "search_for": 299, "before_lines": "1" })).contains("Buy 298"));
}

#[test]
fn bad_arguments_are_named() {
    let mut rig = Rig::new();
    assert!(rig.refusal(json!({})).starts_with("There is nothing to read yet"));
    let (plain, _) = rig.act("echo", &Reply::new("text"));
    assert_eq!(rig.read(json!({})), "text");
    rig.click("d1", "/", &list(1, "Buy", 1));
    for (arguments, cause) in [
        (json!({ "page": 0 }), "page must be a whole number from 1, not 0"),
        (json!({ "page": 1.5 }), "page must be"),
        (json!({ "page": 1e30 }), "this has only 1 page"),
        (json!({ "page": 2, "search_for": "buy" }), "no page 2"),
        (json!({ "after_lines": -1 }), "after_lines must be"),
        (json!({ "view": "raw" }), "outline, interactive, text or full, not \"raw\""),
        (json!({ "search_for": "/[/" }), "Invalid regex"),
        (json!({ "search_for": ["a"] }), "search_for must be text"),
        (json!({ "reset_cursor": "maybe" }), "true or false"),
        (json!({ "target": "e9" }), "has the ref \"e9\""),
        (json!({ "ref_id": "zzzz" }), "zzzz"),
        (json!({ "ref_id": plain, "target": "e1" }), "holds no page"),
    ] {
        let refusal = rig.refusal(arguments);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pages_fit_and_join_up(text in "x([a漢😀]{0,200}\n?){0,12}x", bytes in 200..2000usize, lines in 5..30usize, is_page: bool) {
        testing::reset();
        let reply_size = Size { bytes, lines };
        let mut rig = Rig { budget: Budget { reply: reply_size, ..Budget::default() }, ..Rig::new() };
        let whole = if is_page { format!("- text: {}", text.replace('\n', "a\n- text: ")) } else { text };
        rig.act("any", &if is_page { page("d1", "/", &whole) } else { Reply::new(&whole) });
        let mut joined = String::new();
        for number in 1.. {
            let text = rig.read(json!({ "view": "full", "page": number }));
            prop_assert!(reply_size.holds(&text));
            let (body, footer) = text.rsplit_once("\nPage ").unwrap_or((&text, ""));
            joined += body;
            if !footer.contains("Next") {
                break;
            }
            joined += if footer.contains("mid-line") { "" } else { "\n" };
        }
        prop_assert_eq!(joined, whole);
    }
}
