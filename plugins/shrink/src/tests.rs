use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pwproxy_sdk::{Value, json, testing};

use super::*;

const SMALL_PAGE: &str = "- navigation [ref=e1]:
  - link \"A\" [ref=e2]
  - link \"B\" [ref=e3]
  - link \"C\" [ref=e4]
  - link \"D\" [ref=e5]
  - link \"E\" [ref=e6]
- button \"Go\" [ref=e7]";

fn offer_get_content() {
    let tool =
        |name| pwproxy_sdk::serde_json::from_value(json!({ "name": name, "inputSchema": {} }));
    testing::set_tools(["get_content", "browser_snapshot"].map(|name| tool(name).unwrap()).into());
}

fn through(config: Value, reply: &Reply) -> Reply {
    offer_get_content();
    let call = testing::call("any", json!({}));
    testing::plugin::<Shrink>(config).handle(call, &mut |_: &Call| reply.clone()).unwrap()
}

fn stored(text: &str) -> Reply {
    let reply = Reply::new(text);
    reply.prepend_text("ref_id: ab12cd34");
    reply.put(&Stored { ref_id: "ab12cd34".into() }).unwrap();
    reply
}

fn on_page(reply: Reply, url: &str, tree: &str) -> Reply {
    testing::with_page(reply, "d", url, tree)
}

fn look(tree: &str, look: &Look) -> Reply {
    let reply = on_page(stored(""), "http://localhost/", tree);
    reply.put(look).unwrap();
    through(json!({}), &reply)
}

fn list(items: usize) -> String {
    (0..items).fold("- list [ref=e0]:".into(), |tree, item| {
        format!("{tree}\n  - listitem [ref=e{}]: Item {item}", item + 1)
    })
}

#[test]
fn a_small_reply_is_left_alone() {
    let reply = Reply::new("two\nlines");
    reply.set_structured(Some(&json!({ "a": 1 }))).unwrap();
    let reply = through(json!({}), &reply);
    assert_eq!(
        (reply.text().as_str(), reply.structured().as_deref()),
        ("two\nlines", Some("{\"a\":1}"))
    );
}

#[test]
fn no_reply_is_empty() {
    assert_eq!(
        through(json!({}), &stored("")).text(),
        "ref_id: ab12cd34\nDone. The tool returned nothing."
    );
    assert_eq!(
        through(json!({}), &Reply::error(" ")).text(),
        "The tool failed and gave no reason."
    );
}

#[test]
fn a_long_error_is_cut_and_stays_an_error() {
    let reply = stored(&"at frame\n".repeat(1000));
    reply.set_error(true);
    let reply = through(json!({}), &reply);
    assert!(reply.is_error());
    assert!(
        reply
            .text()
            .ends_with("at frame\nPage 1 of 6. Next: get_content(ref_id=\"ab12cd34\", page=2)")
    );
}

#[test]
fn what_is_not_stored_is_still_counted() {
    let text = through(json!({ "max_bytes": 200 }), &Reply::new("😀".repeat(1000))).text();
    assert!(
        text.ends_with("😀\n3864 bytes left out, with no way to fetch them. Ask for less."),
        "{text}"
    );
}

#[test]
fn a_tool_that_the_chain_lacks_is_not_named() {
    let reply = on_page(stored(&"x".repeat(9000)), "http://localhost/", &list(500));
    let call = testing::call("any", json!({}));
    let text = testing::plugin::<Shrink>(json!({}))
        .handle(call, &mut |_: &Call| reply.clone())
        .unwrap()
        .text();
    assert!(text.ends_with("browser_find") && !text.contains("get_content"), "{text}");
}

#[test]
fn large_resources_and_structured_content_are_budgeted() {
    let reply = stored("Here:");
    reply.add_block(&json!({ "type": "resource", "resource": { "uri": "file:///a", "text": "x".repeat(50_000) } })).unwrap();
    let reply = through(json!({}), &reply);
    assert!(
        reply.blocks().len() == 1
            && reply.text().contains("Resource file:///a:\nxxx")
            && reply.text_size() <= 8000
    );

    let reply = Reply::new("Summary");
    reply.set_structured(Some(&json!({ "rows": "x".repeat(50_000) }))).unwrap();
    assert_eq!(through(json!({}), &reply).structured(), None);
}

#[test]
fn media_that_cannot_be_fitted_is_left_out() {
    let reply = stored("Recorded.");
    for size in [10, 5000] {
        reply
            .add_block(
                &json!({ "type": "audio", "mimeType": "audio/wav", "data": "A".repeat(size) }),
            )
            .unwrap();
    }
    let reply = through(json!({ "max_image_bytes": 1000 }), &reply);
    assert_eq!(reply.blocks().len(), 2);
    assert!(reply.text().ends_with("1 of 2 images or sounds left out: over 1000 bytes."));
}

#[test]
fn a_first_view_names_the_page_and_a_bad_status() {
    let reply = on_page(stored(""), "", "- heading \"Not found\" [ref=e1]");
    reply
        .put(&Page {
            url: "http://localhost/x".into(),
            title: "a\nref_id: 1".into(),
            http_status: Some(404),
            ..Page::default()
        })
        .unwrap();
    let expected = "ref_id: ab12cd34\nPage: a\\nref_id: 1\nURL: http://localhost/x\nHTTP status: 404\nheading \"Not found\" [ref=e1]";
    assert_eq!(through(json!({}), &reply).text(), expected);
}

#[test]
fn navigation_folds_on_the_same_site_also_after_a_restart() {
    let shows_menu = |url| {
        through(json!({}), &on_page(stored(""), url, SMALL_PAGE)).text().contains("link \"E\"")
    };
    assert_eq!(
        ["http://localhost/a", "http://localhost/b", "http://localhost:81/"].map(shows_menu),
        [true, false, true]
    );
    assert!(look(SMALL_PAGE, &Look::default()).text().contains("link \"E\""));
}

#[test]
fn a_preview_of_nothing_gives_only_metadata() {
    let text = through(
        json!({ "preview_bytes": 0 }),
        &on_page(stored(""), "http://localhost/", SMALL_PAGE),
    )
    .text();
    assert_eq!(
        text,
        "ref_id: ab12cd34\nPage: Title\nURL: http://localhost/\n7 lines left out: get_content()"
    );
}

#[test]
fn a_change_survives_a_long_result() {
    let reply = on_page(stored(&"x".repeat(20_000)), "http://localhost/", SMALL_PAGE);
    reply.set_part(CHANGE, &"+ text: new\n".repeat(30));
    let text = through(json!({}), &reply).text();
    assert!(
        text.len() <= 8000
            && text.contains("page=1)\n+ text: new")
            && !text.contains("Page: Title")
    );
}

#[test]
fn a_look_can_be_scoped_limited_or_a_search() {
    let target = |target: &str| Look { target: Some(target.into()), ..Look::default() };
    assert_eq!(look(SMALL_PAGE, &target("e7")).text(), "ref_id: ab12cd34\nbutton \"Go\" [ref=e7]");
    assert!(look(SMALL_PAGE, &target("e8")).is_error());
    assert!(
        look(&list(500), &target("e0"))
            .text()
            .ends_with("get_content(ref_id=\"ab12cd34\", target=\"e0\", page=2)")
    );
    assert!(
        look(SMALL_PAGE, &Look { depth: Some(1), ..Look::default() })
            .text()
            .contains("navigation [ref=e1] … 5 lines")
    );

    let search = |query: &str| Look { search: Some(query.into()), ..Look::default() };
    assert!(
        look(&list(500), &search("item"))
            .text()
            .ends_with("480 more matches: get_content(search_for=\"item\", page=2)")
    );
    assert!(look(SMALL_PAGE, &search("/(/")).is_error());
}

#[test]
fn tools_lose_their_output_schema() {
    let tool = json!({ "name": "a", "inputSchema": {}, "outputSchema": {}, "title": "A" });
    let tools = testing::plugin::<Shrink>(json!({}))
        .tools(vec![pwproxy_sdk::serde_json::from_value(tool).unwrap()])
        .unwrap();
    assert_eq!(tools[0].rest.keys().collect::<Vec<_>>(), ["title"]);
}

#[test]
fn a_budget_too_small_for_a_footer_is_refused() {
    let config = pwproxy_sdk::serde_json::from_value(json!({ "max_bytes": 10 })).unwrap();
    assert!(Shrink::new(config).err().unwrap().to_string().contains("at least 200"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_reply_exceeds_the_budget(
        (text, notice) in ("([a漢😀]{0,90}\n?){0,40}", "(Recovered\\. ){0,9}"),
        (bytes, lines, items) in (200..3000usize, 5..40usize, 0..80usize),
        kind in 0..6,
    ) {
        let reply = if kind == 0 { stored(&text) } else { on_page(stored(&text), &text, &list(items)) };
        match kind {
            2 => reply.set_part(CHANGE, &text),
            3 => reply.put(&Look::default()).unwrap(),
            4 => reply.put(&Look { target: Some("e0".into()), ..Look::default() }).unwrap(),
            5 => reply.put(&Look { search: Some("item".into()), ..Look::default() }).unwrap(),
            _ => {}
        }
        let call = testing::call("any", json!({}));
        call.set_hint(hints::NOTICE, &notice);
        offer_get_content();
        let mut shrink = testing::plugin::<Shrink>(json!({ "max_bytes": bytes, "max_lines": lines }));
        let reply = shrink.handle(call, &mut |_: &Call| reply.clone()).unwrap();
        reply.prepend_text(&notice);
        prop_assert!(Size { bytes, lines }.holds(&reply.text()), "{}", reply.text());
        prop_assert!(reply.text().contains("ref_id: ab12cd34"));
    }
}
