use pwproxy_sdk::{json, serde_json, testing};

use super::*;

fn run(config: Value, tool: &str, arguments: Value, reply: Reply) -> (Reply, history::Entry) {
    let mut storage: Storage = testing::plugin(config);
    let reply =
        storage.handle(testing::call(tool, arguments), &mut |_: &Call| reply.clone()).unwrap();
    let entry = history::get(&reply.get::<Stored>().unwrap().ref_id).unwrap();
    (reply, entry)
}

fn form() -> Value {
    json!({ "fields": [{ "target": "e1", "value": "ada" }, { "target": "e2", "value": "hunter2" }] })
}

fn values(entry: &history::Entry) -> [Value; 2] {
    [0, 1].map(|index| entry.arguments()["fields"][index]["value"].clone())
}

#[test]
fn the_ref_id_comes_first_and_finds_the_whole_reply() {
    let inner = Reply::error("It failed.");
    inner.set_part("tree@1", "- button");
    inner.add_block(&json!({ "type": "image", "data": "AAAA", "mimeType": "image/png" })).unwrap();

    let (reply, entry) = run(json!({}), "browser_click", json!({ "target": "e1" }), inner);

    assert_eq!(reply.text(), format!("ref_id: {}\nIt failed.", entry.ref_id()));
    assert!(reply.is_error() && entry.is_error());
    assert_eq!(entry.arguments(), json!({ "target": "e1" }));
    let stored = entry.reply().unwrap();
    assert_eq!(stored.text(), "It failed.");
    assert_eq!(stored.part("tree@1").unwrap(), "- button");
    assert_eq!(stored.blocks()[1].kind, "image");
}

#[test]
fn typed_values_are_withheld_unless_something_vouches_for_them() {
    let (_, entry) = run(json!({}), "browser_fill_form", form(), Reply::new("ok"));
    assert_eq!(values(&entry), ["[redacted]", "[redacted]"]);

    let (_, entry) =
        run(json!({ "keep_typed": true }), "browser_fill_form", form(), Reply::new("ok"));
    assert_eq!(values(&entry), ["ada", "hunter2"]);
}

#[test]
fn a_known_password_is_withheld_whatever_the_config() {
    for keep_typed in [false, true] {
        let inner = Reply::new("ok");
        inner.put(&Typed { public: vec!["/fields/0/value".into()] }).unwrap();
        let (_, entry) =
            run(json!({ "keep_typed": keep_typed }), "browser_fill_form", form(), inner);
        assert_eq!(values(&entry), ["ada", "[redacted]"]);
    }
}

#[test]
fn another_servers_arguments_are_kept() {
    let arguments = json!({ "text": "hello", "key": "a" });
    let (_, entry) = run(json!({}), "write_note", arguments.clone(), Reply::new("ok"));
    assert_eq!(entry.arguments(), arguments);
}

#[test]
fn an_answer_that_is_only_structured_becomes_text() {
    let inner = Reply::new("");
    inner.set_structured(Some(&json!({ "sum": 3 }))).unwrap();
    let (reply, _) = run(json!({}), "add", json!({}), inner);
    assert!(reply.text().ends_with("\n{\"sum\":3}"));

    let tool = json!({ "name": "add", "inputSchema": {}, "outputSchema": { "type": "object" } });
    let mut storage: Storage = testing::plugin(json!({}));
    let listed = storage.tools(vec![serde_json::from_value(tool).unwrap()]).unwrap();
    assert!(listed[0].rest.is_empty());
}

#[test]
fn without_history_every_reply_says_so_and_the_log_says_why_once() {
    let mut storage: Storage = testing::plugin(json!({}));
    for _ in 0..2 {
        let reply = Reply::new("Clicked.");
        storage.announce(Err("the disk is full".into()), &reply).unwrap();
        assert_eq!(reply.text(), "Not stored: history is off.\nClicked.");
        assert!(!reply.is_error() && reply.get::<Stored>().is_none());
    }
    assert_eq!(testing::log().len(), 1);
}
