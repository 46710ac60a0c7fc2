//! Several sessions in one signed-in profile.

use super::*;
use crate::recovery::person::Person;

const LINKS: &str = "<title>cookie jar</title><a id=tab href=/popup target=_blank>Tab</a>
    <button onclick=\"this.append(' pressed')\">Press</button>";

fn site() -> Site {
    Site::new(|request| match request.path.as_str() {
        "/login" => Response::redirect("/persons").header("Set-Cookie", "user=ada"),
        path => {
            Response::html(format!("<h1>{path} for [{}]</h1>{LINKS}", request.header("cookie")))
        }
    })
}

fn signed_in_person(home: &Home, site: &Site) -> Person {
    let person = Person::new(home);
    let blank = eventually("a first tab", || person.tabs().pop());
    person.open(&site.url("/login"));
    person.close(&blank.1);
    person
}

/// Waits until the person's browser has tabs at exactly these paths, given in order.
#[track_caller]
fn comes_to_have(person: &Person, paths: &[&str]) {
    eventually(&format!("the tabs {paths:?}"), || {
        let tabs = person.tabs();
        tabs.iter()
            .filter_map(|(url, _)| url.rsplit('/').next())
            .eq(paths.iter().copied())
            .then_some(())
    });
}

#[test]
fn a_further_session_shares_the_login_and_has_only_its_own_tabs() {
    let (home, site) = (Home::warming(), site());
    let person = signed_in_person(&home, &site);
    let mut proxy = home.proxy_with(&["--cdp-endpoint", &person.endpoint()]);
    let first = Session::new(&mut proxy);
    first.tabs(&mut proxy).has("/persons");

    let [ann, bob] = ["anns", "bobs"].map(|path| {
        let session = Session::new(&mut proxy);
        session.open(&mut proxy, &site.url(&format!("/{path}"))).has("[user=ada]");
        session
    });
    ann.ok(&mut proxy, "browser_click", json!({ "target": "#tab" })).has("/popup");
    ann.evaluate(&mut proxy, "() => console.error('Anns error')").has("Anns error");
    // Only one tab is in front, and each session can click in its own all the same.
    for session in [&first, &bob, &ann] {
        session.ok(&mut proxy, "browser_click", json!({ "target": "button" })).has("Press pressed");
    }
    first
        .tabs(&mut proxy)
        .has("/persons")
        .lacks("anns")
        .lacks("/bobs")
        .lacks("/popup")
        .lacks("Anns");
    bob.tabs(&mut proxy).has("/bobs").lacks("/persons").lacks("anns").lacks("/popup").lacks("Anns");
    proxy.fails("browser_tabs", bob.with(json!({ "action": "close", "index": 1 })));
    comes_to_have(&person, &["anns", "bobs", "persons", "popup"]);

    // The tabs outlive Node, and each goes back to its session without being loaded again.
    ann.tabs(&mut proxy);
    signal(entries(&proxy)[0], "KILL");
    first.look_after_a_death(&mut proxy).has("/persons").lacks("/anns");
    bob.look_after_a_death(&mut proxy).has("/bobs for");
    ann.look_after_a_death(&mut proxy).has("/anns for");
    assert_eq!([site.hits("/anns"), site.hits("/bobs")], [1, 1]);

    ann.ok(&mut proxy, "browser_close", json!({}));
    comes_to_have(&person, &["bobs", "persons"]);
    first.ok(&mut proxy, "browser_close", json!({}));
    bob.evaluate(&mut proxy, "() => location.pathname").has("/bobs");
    first.tabs(&mut proxy).has("/persons").lacks("/bobs");
    proxy.close();
    comes_to_have(&person, &["persons"]);
}

#[test]
fn all_sessions_use_one_connection_to_the_browser() {
    let (home, site) = (Home::warming(), site());
    let person = signed_in_person(&home, &site);
    let (address, path) = person.socket["ws://".len()..].split_once('/').unwrap();
    // A relay that takes one connection, as a browser whose owner consents once.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let relay = format!("ws://{}/{path}", listener.local_addr().unwrap());
    let browser = std::net::TcpStream::connect(address).unwrap();
    std::thread::spawn(move || {
        let (client, _) = listener.accept().unwrap();
        drop(listener);
        std::thread::scope(|scope| {
            scope.spawn(|| std::io::copy(&mut &client, &mut &browser));
            let _ = std::io::copy(&mut &browser, &mut &client);
        });
    });
    let mut proxy = home.proxy_with(&["--cdp-endpoint", &relay]);
    for path in ["/one", "/two", "/three"] {
        Session::new(&mut proxy).open(&mut proxy, &site.url(path)).has("[user=ada]");
    }
}

#[test]
fn sessions_share_a_profile_folder_and_its_one_viewport() {
    let (home, site) = (Home::warming(), site());
    let folder = home.path("profile");
    let mut proxy = home.proxy_with(&["--user-data-dir", folder.to_str().unwrap()]);
    let first = Session::new(&mut proxy);
    first.open(&mut proxy, &site.url("/login"));
    let ann = Session::new(&mut proxy);
    ann.open(&mut proxy, &site.url("/anns")).has("[user=ada]");
    ann.tabs(&mut proxy).lacks("/persons");
    proxy.fails("create_new_session", json!({ "viewport": "500x400" })).has("browser_resize");
    first.ok(&mut proxy, "browser_close", json!({}));
    ann.evaluate(&mut proxy, "() => location.pathname").has("/anns").lacks("lost");
    assert_nothing_outlives(proxy);

    let home = home.with("PWPROXY_SESSIONS_PER_BROWSER", "1");
    let mut proxy = home.proxy_with(&["--user-data-dir", folder.to_str().unwrap()]);
    proxy.navigate(&site.url("/"));
    proxy.fails("create_new_session", json!({})).has("PWPROXY_SESSIONS_PER_BROWSER");
}

#[test]
fn a_further_session_that_wakes_writes_nothing_to_the_profile() {
    let (home, site) =
        (Home::warming().with("PWPROXY_MAX_LIVE_SESSIONS", "2"), crate::recovery::person::site());
    let person = Person::new(&home);
    let mut proxy = home.proxy_with(&["--cdp-endpoint", &person.endpoint()]);
    let first = Session::new(&mut proxy);
    first.tabs(&mut proxy);
    let ann = Session::new(&mut proxy);
    ann.open(&mut proxy, &site.url("/login?old"));
    ann.open(&mut proxy, &site.url("/anns"));
    // A third session takes the place of the longest idle. The first is kept busy, so that is Ann.
    proxy.start(
        "browser_evaluate",
        first.with(json!({ "function": "() => new Promise(() => {})" })),
    );
    Session::new(&mut proxy).open(&mut proxy, "data:text/html,Third");
    let tabs = person.tabs();
    assert!(!tabs.iter().any(|(url, _)| url.ends_with("/anns")), "she is still awake: {tabs:?}");
    person.visit(&site.url("/login?new"));
    ann.ok(&mut proxy, "browser_snapshot", json!({}))
        .has("/anns")
        .has("cookie user=new, stored new");
    assert_eq!(person.visit(&site.url("/")), "cookie user=new, stored new");
}
