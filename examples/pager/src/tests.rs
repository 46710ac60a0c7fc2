use pwproxy_sdk::parts::CHANGE;
use pwproxy_sdk::{json, testing};

use super::*;

fn pager() -> Pager {
    testing::plugin(json!({ "max_bytes": 1000 }))
}

#[test]
fn the_pages_of_a_cut_reply_fit_and_join_up_to_the_whole() {
    let whole: String = (0..300).map(|number| format!("line {number}\n")).collect();
    let mut next = |call: &Call| {
        assert_eq!(Budget::of(call).reply.bytes, 1000);
        Reply::new(&whole)
    };
    let mut call = testing::call("browser_evaluate", json!({}));
    let mut joined = String::new();
    for page in 2.. {
        // A new instance each time, as after a reload.
        let reply = pager().handle(call, &mut next).unwrap();
        let text = reply.text();
        assert!(!reply.is_error() && text.len() <= 1000, "{text}");
        let (lines, footer) = text.split_once("Page ").unwrap();
        joined.push_str(lines);
        if !footer.ends_with(&format!("read_more(page={page})")) {
            break;
        }
        call = testing::call("read_more", json!({ "page": page }));
    }
    assert_eq!(joined, whole);
}

#[test]
fn a_change_is_shown_in_place_of_the_page() {
    let mut next = |call: &Call| {
        let tree = "- button \"Pay\" [ref=e1]";
        let reply = testing::with_page(Reply::new("Done."), "d1", "http://shop.test/", tree);
        if call.tool() == "browser_click" {
            reply.set_part(CHANGE, "+ status: Paid");
        }
        reply
    };
    let mut text = |tool| pager().handle(testing::call(tool, json!({})), &mut next).unwrap().text();
    assert!(text("browser_navigate").ends_with("button \"Pay\" [ref=e1]"));
    assert_eq!(text("browser_click"), "Done.\n+ status: Paid");
}
