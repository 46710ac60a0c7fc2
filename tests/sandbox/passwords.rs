//! No plugin's log, state or failure gives a password away.

use super::*;

const PASSWORD: &str = "tangerine-48-Bicycle";

/// Searches the log and the database's files, once the proxy has ended.
#[track_caller]
fn assert_not_on_disk(home: &Home, text: &str) {
    for file in ["logs/pwproxy.log", "proxy.db", "proxy.db-wal"] {
        let bytes = std::fs::read(home.data(file)).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(text), "{file} holds {text}");
    }
}

#[test]
fn what_an_outer_plugin_records_is_masked_and_a_failing_redact_lets_nothing_out() {
    let large =
        format!("<input type=password value=kumquat-77-Tram><p>{}", "marker ".repeat(200_000));
    let site = Site::pages(&[("/", "<input type=password>"), ("/large", &large)]);
    let chain = [
        hostile("", "tangerine = ['record', 'next']"),
        builtin("storage"),
        "[[interceptor]]\nname = 'redact'\nlimits.memory_mb = 2\n\n".into(),
        builtin("page"),
    ];
    let home = Home::new().with_pipeline(&chain.concat());
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    proxy.ok("browser_type", json!({ "target": "input", "text": PASSWORD })).lacks(PASSWORD);
    let masked = r#"saw {"target":"input","text":"[redacted]"}"#;
    assert_has(&home.log(), &format!("hostile: {masked}"));
    assert_has(&home.log(), &format!("printed that it {masked}"));
    let select = "SELECT value FROM plugin_state WHERE key = 'seen'";
    let stored: String = home.database().query_row(select, [], |row| row.get(0)).unwrap();
    assert_eq!(stored, masked);

    // The page is more than `redact` has memory for.
    let reply = proxy.fails("browser_navigate", json!({ "url": site.url("/large") }));
    reply.has("The plugin `redact` failed").lacks("kumquat").lacks("marker");
    let id = reply.field("ref_id");
    let pieces = "SELECT count(*) FROM responses JOIN requests ON seq = request \
                  WHERE ref_id = ?1 AND name LIKE 'tree%'";
    assert_eq!(home.database().query_row(pieces, [id], |row| row.get(0)), Ok(0));
    proxy.close();
    for text in [PASSWORD, "kumquat", "marker"] {
        assert_not_on_disk(&home, text);
    }
}

#[test]
fn a_required_plugin_cannot_be_skipped_and_its_last_words_are_withheld() {
    let home = Home::new();
    let acts = "blurt = ['next', { print = 'still raw' }, 'next', 'blurt']";
    let entry = |keys| repacked(&home, "required = true", keys, acts);
    let (skipped, required) = (entry("on_error = 'skip'"), entry("allow = ['call:big']"));
    let home = home.with_pipeline(&skipped);
    provoke(&mut home.scripted(), "hello").has("cannot be skipped");

    let home = home.with_pipeline(&required);
    let mut proxy = home.scripted();
    let reply = proxy.fails("big", json!({ "bytes": 9, "line": "still raw", "word": "blurt" }));
    reply.has("the reason is withheld").lacks("still raw");
    proxy.close();
    assert_has(&home.log(), "panicked at");
    assert_not_on_disk(&home, "still raw");
}
