//! What was made for pages does not get in the way of another server.

use crate::support::*;

const CHAIN: &str = "[[interceptor]]\nname = 'shrink'\nCONFIG\n\
                     [[interceptor]]\nname = 'diff'\n[[interceptor]]\nname = 'storage'\n";

fn file(lines: usize) -> String {
    (0..lines).map(|line| format!("line {line:06}\n")).collect()
}

fn read(proxy: &mut Proxy, text: &str) -> Reply {
    proxy.ok("verbatim", json!({ "content": [{ "type": "text", "text": text }] }))
}

#[test]
fn a_reply_within_the_bytes_passes_whole_however_many_lines_it_has() {
    for home in [Home::new(), Home::new().with_pipeline(&CHAIN.replace("CONFIG", ""))] {
        let mut proxy = home.scripted();
        for text in [file(260), "x\n".repeat(3900)] {
            let reply = read(&mut proxy, &text);
            let ref_id = reply.field("ref_id");
            assert_eq!(reply.text, format!("ref_id: {ref_id}\n{text}"));
            assert_eq!(proxy.ok("get_content", json!({ "ref_id": ref_id })).text, text);
        }

        let first = read(&mut proxy, &file(1000));
        let (ref_id, bytes) = (first.has("Page 1 of 2").field("ref_id"), first.text.len());
        assert!(bytes <= 8000, "{bytes} bytes");
        let second = proxy.ok("get_content", json!({ "ref_id": ref_id, "page": 2 }));
        let both = format!("{}\n{}", first.text, second.text);
        let lines = both.split_inclusive('\n').filter(|line| line.starts_with("line "));
        assert_eq!(String::from_iter(lines), file(1000));
    }
}

#[test]
fn a_limit_on_lines_that_is_written_down_still_holds() {
    let home = Home::new().with_pipeline(&CHAIN.replace("CONFIG", "config.max_lines = 200"));
    let reply = read(&mut home.scripted(), &file(260));
    assert!(reply.has("Page 1 of 2").text.lines().count() <= 200);
}

#[test]
fn get_content_is_listed_without_the_arguments_for_pages() {
    let home = Home::new();
    let tools = home.scripted().tools();
    let tool = tools.iter().find(|tool| tool["name"] == "get_content").unwrap().to_string();
    assert_has(&tool, "search_for");
    for word in ["\"target\"", "\"view\"", "latest page"] {
        assert_lacks(&tool, word);
    }
}

#[test]
fn structured_content_is_neither_lost_nor_said_twice() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let mut answered = |block: Value, structured: Value| {
        let result = json!({ "content": [block], "structuredContent": structured });
        let text = proxy.ok("verbatim", result).text;
        text.split_once('\n').map_or("", |(_ref_id, rest)| rest).to_owned()
    };
    let text = |text: &str| json!({ "type": "text", "text": text });
    let users = json!({ "users": ["Ada"] });
    assert_eq!(answered(text("Found one."), users.clone()), format!("Found one.\n{users}"));
    assert_eq!(answered(text(&format!("{users:#}")), users.clone()), format!("{users:#}"));
    assert_eq!(answered(text(&file(3)), json!({ "content": file(3) })), file(3));
    let sound = json!({ "type": "audio", "mimeType": "audio/wav", "data": "UklGRg==" });
    assert_eq!(answered(sound.clone(), json!({ "content": [sound] })), "");
}
