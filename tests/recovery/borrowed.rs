//! A browser or profile that is somebody's own: a recovery reopens the agent's tabs, and does no more.

use super::person::{Person, site};
use super::{kill_first, kill_renderers, look, tabs};
use crate::support::*;

const NOT_WRITTEN: &str = "No cookies or storage were written";

/// The same server under another name, and so with other cookies.
fn bank(site: &Site, path: &str) -> String {
    site.url(path).replace("127.0.0.1", "localhost")
}

fn as_user(name: &str) -> String {
    format!("cookie user={name}, stored {name}")
}

/// Signs in, in a tab of the agent's own, and leaves that at `/work`.
fn start_work(proxy: &mut Proxy, site: &Site) -> String {
    let session = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.ok("browser_tabs", json!({ "action": "new" }));
    proxy.navigate(&site.url("/login?agent"));
    proxy.navigate(&site.url("/work")).has(&as_user("agent"));
    tabs(proxy);
    tabs(proxy);
    session
}

fn recovery(proxy: &mut Proxy) -> Reply {
    eventually("the recovery", || {
        Some(proxy.call("browser_snapshot", json!({})))
            .filter(|it| it.text.contains("refs are gone"))
    })
}

fn agents_tab(person: &Person) -> String {
    person.tabs().into_iter().find(|(url, _)| url.ends_with("/work")).unwrap().1
}

fn nothing_is_rolled_back(home: Home) {
    let (site, person) = (site(), Person::new(&home));
    person.open(&bank(&site, "/login?monday"));
    let mut proxy = home.proxy_with(&["--cdp-endpoint", &person.endpoint()]);
    let session = start_work(&mut proxy, &site);
    let before = person.tabs();

    // Upstream dies, and every tab lives on.
    kill_first(&proxy, "entry/main.js");
    person.visit(&bank(&site, "/login?tuesday"));
    person.visit(&site.url("/login?person"));
    recovery(&mut proxy)
        .has("Found 1 tab still open")
        .has(NOT_WRITTEN)
        .has("/work")
        .lacks("Restored");
    assert_eq!(person.tabs(), before);
    assert_eq!(person.visit(&bank(&site, "/")), as_user("tuesday"));
    assert_eq!(person.visit(&site.url("/")), as_user("person"));

    // The proxy dies. The person closes the agent's tab, and opens that page in one of their own.
    tabs(&mut proxy);
    proxy.kill();
    person.close(&agents_tab(&person));
    person.visit(&site.url("/login?again"));
    person.open(&site.url("/work"));
    let theirs = person.tabs();
    let mut proxy = home.proxy_with(&["--cdp-endpoint", &person.endpoint()]);
    let resumed = proxy.ok("resume_session", json!({ "session_id": session }));
    resumed.has("Restored 1 tab from").has(NOT_WRITTEN).has(&as_user("again"));
    resumed.has("Not restored: the sessionStorage of");

    // A change of profile, after which the agent moves on in its own tab.
    proxy
        .ok("resume_session", json!({ "session_id": session, "viewport": "500x400" }))
        .has("Found 1 tab still open");
    proxy.navigate(&site.url("/next")).has(&as_user("again"));
    let (agents, others): (Vec<_>, Vec<_>) =
        person.tabs().into_iter().partition(|(url, _)| url.ends_with("/next"));
    assert_eq!((agents.len(), others), (1, theirs));
    assert_eq!(site.hits("/login?monday"), 1);
}

#[test]
fn a_person_who_signs_in_again_is_not_rolled_back() {
    nothing_is_rolled_back(Home::warming());
}

#[test]
fn a_person_is_not_rolled_back_on_the_older_upstream() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    nothing_is_rolled_back(
        Home::warming().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap()),
    );
}

#[test]
fn hibernation_and_crashed_renderers_leave_a_persons_tabs_alone() {
    let (site, home) = (site(), Home::warming().with("PWPROXY_SESSION_IDLE_TIMEOUT", "8"));
    let person = Person::new(&home);
    person.open(&bank(&site, "/login?monday"));
    let home = home.with("PLAYWRIGHT_MCP_CDP_ENDPOINT", &person.endpoint());
    let home = home.with("PWPROXY_UNUSED_BROWSER_TIMEOUT", "0.1");
    let mut proxy = home.proxy();
    start_work(&mut proxy, &site);
    let before = person.tabs();
    eventually("hibernation", || {
        descendants(proxy.pid()).iter().all(|it| !it.command.contains("cli.js")).then_some(())
    });
    person.visit(&site.url("/login?person"));
    look(&mut proxy).has("idle").has("Found 1 tab still open");
    assert_eq!(person.tabs(), before);
    assert_eq!(person.visit(&site.url("/")), as_user("person"));

    kill_renderers(person.pid());
    recovery(&mut proxy).has("Restored 1 tab").has(&as_user("person"));
    let after = person.tabs();
    assert_eq!(after.len(), before.len(), "{after:?}");
    assert!(before.iter().all(|tab| tab.0.ends_with("/work") || after.contains(tab)), "{after:?}");
}

#[test]
fn only_visited_sites_are_saved_and_a_checkpoint_crosses_to_the_other_kind_of_browser() {
    let (site, home) = (site(), Home::warming());
    let person = Person::new(&home);
    person.open(&bank(&site, "/login?private"));
    let config = json!({ "browser": { "cdpEndpoint": person.endpoint() } });
    let config = home.write("config.json", config.to_string());
    let borrowing = ["--config", config.to_str().unwrap()];
    let mut proxy = home.proxy_with(&borrowing);
    look(&mut proxy);
    tabs(&mut proxy);
    look(&mut proxy);
    proxy.fails("browser_session_save", json!({ "name": "work" })).has("visited no site");
    proxy.close();
    let mut proxy = home.proxy_with(&borrowing);
    let session = start_work(&mut proxy, &site);
    proxy
        .ok("browser_session_save", json!({ "name": "work" }))
        .has("only the sites")
        .lacks("localhost");
    proxy.close();
    let exported = home.ok(&["sessions", "export", "work"]);
    assert_has(&exported, "agent");
    assert_lacks(&exported, "private");

    let mut proxy = home.proxy();
    let resumed = proxy.ok("resume_session", json!({ "session_id": session }));
    resumed.has("Restored cookies, storage and 1 tab").has(&as_user("agent")).has("did not visit");
    proxy.navigate(&bank(&site, "/")).has("cookie none, stored undefined");
    proxy.navigate(&bank(&site, "/login?elsewhere"));
    proxy.navigate(&site.url("/own"));
    proxy.close();

    person.visit(&site.url("/login?person"));
    let theirs = person.tabs();
    let mut proxy = home.proxy_with(&borrowing);
    let resumed = proxy.ok("resume_session", json!({ "session_id": session }));
    resumed.has("Restored 1 tab from").has(NOT_WRITTEN).has(&as_user("person"));
    assert_eq!(person.visit(&bank(&site, "/")), as_user("private"));

    // A login is written where it is asked for, but only its own site is.
    proxy.ok("browser_session_restore", json!({ "name": "work" })).has(&as_user("agent"));
    assert_eq!(person.visit(&bank(&site, "/")), as_user("private"));
    let after = person.tabs();
    assert!(theirs.iter().all(|tab| after.contains(tab)), "{after:?}");
    assert_eq!(after.len(), theirs.len() + 1, "{after:?}");
}

#[test]
fn a_profile_on_disk_gets_its_tab_back_and_nothing_else() {
    let (site, home) = (site(), Home::warming());
    let profile = format!("--user-data-dir={}", home.data("profile").display());
    let mut proxy = home.proxy_with(&[&profile]);
    let session = start_work(&mut proxy, &site);
    proxy.close();

    let mut other = home.proxy_with(&[&profile]);
    other.navigate(&site.url("/login?person"));
    other.ok("browser_close", json!({}));
    other.close();

    let mut proxy = home.proxy_with(&[&profile]);
    let resumed = proxy.ok("resume_session", json!({ "session_id": session }));
    // The cookie had no expiry, so it ended with the browser, and is not brought back.
    resumed.has("Restored 1 tab from").has(NOT_WRITTEN).has("cookie none, stored person");
    tabs(&mut proxy).has("0: (current)").lacks("- 1:");
}

#[test]
fn a_context_of_our_own_in_a_persons_browser_gets_everything_back() {
    let (site, home) = (site(), Home::warming());
    let person = Person::new(&home);
    person.open(&site.url("/login?person"));
    let mut proxy = home.proxy_with(&["--isolated", "--cdp-endpoint", &person.endpoint()]);
    start_work(&mut proxy, &site);
    kill_first(&proxy, "entry/main.js");
    recovery(&mut proxy).has("Restored cookies, storage and").has(&as_user("agent"));
    assert_eq!(person.visit(&site.url("/")), as_user("person"));
}

#[test]
fn a_browser_that_is_not_running_is_named_with_the_fix() {
    let unused = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let home = Home::warming();
    let mut proxy = home.proxy_with(&["--cdp-endpoint", &format!("http://{unused}")]);
    proxy.fails("browser_snapshot", json!({})).has("start it with its debugging port");
}
