//! Upstream's log messages reach a client as it asks, whichever era each of them is of.

use crate::support::*;

const ALL: [&str; 4] = ["debug", "info", "warning", "error"];

fn start(home: &Home, flag: &str) -> Proxy {
    let mut command = home.command(&["--", "node"]);
    command.arg(repository("tests/upstream/logging.js")).arg(flag);
    Proxy::spawn(command)
}

fn at_level(level: impl Into<Value>, params: Value) -> Value {
    let mut params = modern(params);
    params["_meta"]["io.modelcontextprotocol/logLevel"] = level.into();
    params
}

fn log() -> Value {
    json!({ "name": "log" })
}

/// The levels of the log messages that have come.
fn levels(proxy: &mut Proxy) -> Vec<String> {
    let messages = proxy.unread.drain(..).filter(|it| it["method"] == "notifications/message");
    messages.map(|message| message["params"]["level"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn logged(proxy: &mut Proxy, params: Value) -> Vec<String> {
    let reply = Reply::of(&proxy.request("tools/call", params));
    assert!(!reply.is_error, "{}", reply.text);
    levels(proxy)
}

#[test]
fn a_request_gets_the_levels_that_it_names_and_none_if_it_names_none() {
    for flag in ["--legacy", "--modern", "--deaf"] {
        let home = Home::new().with_pipeline("");
        let mut proxy = start(&home, flag);
        proxy.request("server/discover", modern(json!({})));
        assert_eq!(logged(&mut proxy, modern(log())), ALL[..0], "{flag}");
        assert_eq!(logged(&mut proxy, at_level("warning", log())), ALL[2..], "{flag}");
        assert_eq!(logged(&mut proxy, at_level("debug", log())), ALL, "{flag}");
        assert_eq!(logged(&mut proxy, modern(log())), ALL[..0], "{flag}");
        proxy.request("resources/read", at_level("error", json!({ "uri": "note://one" })));
        assert_eq!(levels(&mut proxy), ALL[3..], "{flag}");
    }
}

#[test]
fn an_unknown_level_is_refused_and_a_subscription_carries_no_log() {
    let home = Home::new().with_pipeline("");
    let mut proxy = start(&home, "--deaf");
    proxy.request("server/discover", modern(json!({})));
    for method in ["tools/call", "tools/list", "resources/list"] {
        for level in [json!("loud"), json!(3)] {
            let error = proxy.request(method, at_level(level, log()))["error"].take();
            assert_eq!(error["code"], -32_602, "{method}");
            assert_has(&error.to_string(), "debug, info, notice");
        }
    }
    let wanted = json!({ "notifications": { "resourceSubscriptions": ["note://one"] } });
    proxy.start_request("subscriptions/listen", at_level("debug", wanted));
    proxy.notification("notifications/resources/updated");
    assert_eq!(levels(&mut proxy), ALL[..0]);
}

#[test]
fn a_level_that_was_set_holds_for_the_connection_and_through_a_restart() {
    for (flag, at_first) in [("--legacy", &ALL[1..]), ("--modern", &[]), ("--deaf", &ALL)] {
        let home = Home::new().with_pipeline("");
        let mut proxy = start(&home, flag).initialized();
        assert_eq!(logged(&mut proxy, log()), at_first, "{flag}");
        for (level, wanted) in [("error", &ALL[3..]), ("debug", &ALL)] {
            let set = proxy.request("logging/setLevel", json!({ "level": level }));
            assert_eq!(set["result"], json!({}));
            assert_eq!(logged(&mut proxy, log()), wanted, "{flag}");
        }
        proxy.fails("crash", json!({}));
        assert_eq!(logged(&mut proxy, log()), ALL, "{flag}");
    }
}
