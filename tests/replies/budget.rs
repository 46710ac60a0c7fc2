//! The budget, in front of a server that is no browser.

use super::read_all;
use crate::support::*;

#[test]
fn any_servers_large_reply_is_cut_and_can_be_read_back() {
    let home = Home::new().with_pipeline(
        "[[interceptor]]\nname = \"shrink\"\nconfig = { max_bytes = 1000 }\n\n\
         [[interceptor]]\nname = \"diff\"\n\n[[interceptor]]\nname = \"storage\"\n",
    );
    let mut proxy = home.scripted();
    let line = "漢字😀 ";
    let reply = proxy.ok("big", json!({ "bytes": 5000, "line": line }));
    assert!(reply.text.len() <= 1000, "{}", reply.text);
    let ref_id = reply.field("ref_id");
    reply.has(&format!("Next: get_content(ref_id=\"{ref_id}\", page=2)"));
    assert!(proxy.tools().iter().all(|tool| tool.get("outputSchema").is_none()));
    let structured = proxy.ok("structured", json!({ "bytes": 50_000 }));
    assert!(structured.result.to_string().len() < 1200, "{}", structured.result);
    proxy.ok("big", json!({ "bytes": 0 })).has("returned nothing");
    proxy.close();

    let mut proxy = home.scripted();
    assert_eq!(read_all(&mut proxy, json!({ "ref_id": ref_id }), 1000), line.repeat(1000));
    let found = proxy.ok("get_content", json!({ "ref_id": ref_id, "search_for": "😀" }));
    assert!(found.has("more matches").text.len() <= 1000);
    proxy.fails("get_content", json!({ "ref_id": ref_id, "page": 99 })).has("no page 99");
    proxy
        .fails("get_content", json!({ "ref_id": ref_id, "search_for": "/(/" }))
        .has("Invalid regex");
    proxy.fails("get_content", json!({ "ref_id": "ffffffffffff" })).has("ffffffffffff");
}
