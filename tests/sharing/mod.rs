//! Sessions that share one Node process and one browser.

mod lifetime;
mod neighbours;
mod profile;
mod versions;

use crate::support::*;

/// One of a proxy's sessions.
struct Session(String);

impl Session {
    fn new(proxy: &mut Proxy) -> Self {
        Self(proxy.ok("create_new_session", json!({})).field("session_id"))
    }

    fn signed_in(proxy: &mut Proxy, site: &Site, name: &str) -> Self {
        let session = Self::new(proxy);
        session.open(proxy, &site.url(&format!("/login?{name}"))).has(&format!("user={name}"));
        // The next call waits for the checkpoint that follows an action.
        session.tabs(proxy);
        session
    }

    fn with(&self, mut arguments: Value) -> Value {
        arguments["session_id"] = self.0.as_str().into();
        arguments
    }

    #[track_caller]
    fn ok(&self, proxy: &mut Proxy, tool: &str, arguments: Value) -> Reply {
        proxy.ok(tool, self.with(arguments))
    }

    #[track_caller]
    fn open(&self, proxy: &mut Proxy, url: &str) -> Reply {
        self.ok(proxy, "browser_navigate", json!({ "url": url }))
    }

    #[track_caller]
    fn evaluate(&self, proxy: &mut Proxy, function: &str) -> Reply {
        self.ok(proxy, "browser_evaluate", json!({ "function": function }))
    }

    #[track_caller]
    fn tabs(&self, proxy: &mut Proxy) -> Reply {
        self.ok(proxy, "browser_tabs", json!({ "action": "list" }))
    }

    /// A look that is sent before the proxy hears of a death fails instead, and restores nothing.
    fn look_after_a_death(&self, proxy: &mut Proxy) -> Reply {
        eventually("the recovery", || {
            let reply = proxy.call("browser_snapshot", self.with(json!({})));
            reply.text.contains("The browser was lost").then_some(reply)
        })
    }
}

fn pids(proxy: &Proxy, is_wanted: impl Fn(&str) -> bool) -> Vec<u32> {
    let all = descendants(proxy.pid());
    all.iter().filter(|process| is_wanted(&process.command)).map(|process| process.pid).collect()
}

fn entries(proxy: &Proxy) -> Vec<u32> {
    pids(proxy, |command| command.contains("entry/main.js"))
}

fn browsers(proxy: &Proxy) -> Vec<u32> {
    pids(proxy, |command| command.contains("--remote-debugging-") && !command.contains("--type="))
}

#[track_caller]
fn assert_nothing_outlives(mut proxy: Proxy) {
    let started = descendants(proxy.pid());
    proxy.close();
    eventually("every process to end", || started.iter().all(|it| !it.is_running()).then_some(()));
}
