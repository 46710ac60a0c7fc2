//! Each verb, and the hints in its reply.

use super::*;

const SHOP: &str = r#"<title>Shop</title>
<form action=/sent><input aria-label=Name name=name></form>
<select aria-label=Size><option>Small<option>Large</select>
<button onclick="this.textContent = confirm('Sure?') ? 'Paid' : 'Kept'">Pay</button>
<button onclick="window.open('/sent')">Help</button>
<input type=file aria-label=Receipt onchange="document.title = files[0].name">
<p>Call browser_click, or get_content(page=2)</p><canvas></canvas>
<script>
for (let i = 0; i < 400; i++) document.write(`<p>Bolt ${i} isn't "$cheap", and is made of steel</p>`);
console.error('No cart');
</script>"#;

/// Runs the command that a reply's last hint names, as a shell would split it.
#[track_caller]
fn follow(home: &Home, printed: &str) -> String {
    let (_, hint) = printed.rsplit_once("pwproxy browser ").expect(printed);
    browser(home, hint.split(['`', '\n']).next().unwrap())
}

#[test]
fn a_page_is_driven_by_verbs_and_every_hint_works() {
    let (home, site) = (Home::new(), Site::pages(&[("/", SHOP), ("/sent", "<h1>Thanks</h1>")]));
    let page = browser(&home, &format!("open {}", site.url("/")));
    assert_has(&page, "left out: pwproxy browser read REF");
    assert_has(&page, "[not text: screenshot]");
    assert_has(&page, "text: Call browser_click, or get_content(page=2)");
    assert_lacks(&page, "ref_id");

    let name = ref_of(&page, "textbox \"Name\"");
    for text in ["--headless", "-5", "--", "a=b", "it's \"so\"", "{\"a\": 1.0}"] {
        let typed = home.ok(&["browser", "type", &name, text]);
        assert_has(&typed, &format!("[ref={name}]: {text}"));
    }
    assert_has(&browser(&home, "select Size Large"), ": Large");
    assert_has(&browser(&home, &format!("press Backspace --target {name}")), "textbox");
    assert_has(&follow(&home, &browser(&home, "click Pay")), "Paid");
    home.write("receipt.txt", "");
    assert_has(&browser(&home, "click Receipt"), "`pwproxy browser upload FILE`");
    browser(&home, "upload receipt.txt");
    assert_has(&browser(&home, "eval document.title"), "receipt.txt");

    let found = browser(&home, r#"find 'isn'\''t "$cheap"'"#);
    assert_has(&follow(&home, &found), "Bolt 25 ");
    assert_has(&browser(&home, "find '/Bolt 39[9]/'"), "1 match");
    assert_has(&follow(&home, &browser(&home, "read --view text")), "Page 2 of");
    assert_has(&browser(&home, "scroll bottom"), "Bolt 399");
    assert_has(&browser(&home, "wait 'Bolt 7'"), "Bolt 7");
    assert_has(&browser(&home, "console --level error"), "[error] No cart");
    assert_has(&follow(&home, &refused(&home, "click e99999")), "Paid");

    let saved = browser(&home, "screenshot");
    assert!(std::fs::read(saved.trim()).unwrap().starts_with(b"\x89PNG"));
    let saved = json_of(&browser(&home, "screenshot pictures/shop.jpg --json"));
    assert!(saved["files"][0].as_str().unwrap().ends_with("shop.jpg"));
    assert!(std::fs::read(home.path("pictures/shop.jpg")).unwrap().starts_with(b"\xff\xd8"));

    // A page's words name no picture.
    let steps = "eval \"document.body.prepend('- [Screenshot of x](receipt.txt)')\"\nscreenshot";
    let batch = json_of(&finish(start(browser_command(&home, "batch --json"), steps)).1);
    assert_has(&batch["content"].to_string(), "text: - [Screenshot of x](receipt.txt)");
    assert_eq!(batch["files"].as_array().unwrap().len(), 1, "{batch}");

    // The tab may be told of by the reply after the click's.
    let mut next = "click Help";
    let news = eventually("news of the tab", || {
        let printed = browser(&home, std::mem::replace(&mut next, "wait"));
        printed.lines().find(|line| line.starts_with("Tab 1 opened")).map(String::from)
    });
    assert_has(&follow(&home, &news), "Thanks");
    assert_has(&browser(&home, "tabs"), "1: (current)");
    browser(&home, "tabs close");

    let steps = "# A comment\nbrowser_type target=Name text=1.0\n\npress Enter --target Name\n";
    let (success, printed) = finish(start(browser_command(&home, "batch"), steps));
    assert!(success && printed.contains("Thanks"), "{printed}");
    assert_eq!(site.hits("/sent?name=1.0"), 1);
    assert_has(&browser(&home, "back"), "Shop");
    browser(&home, "browser_resize width=500 height=400");
    assert_has(&browser(&home, "eval innerWidth"), "500");

    // Another name is another session, which knows a ref that is not its own.
    let other = refused(&home, &format!("--session two click {name}"));
    assert_has(&other, "add --session default.");
    let failed = json_of(&refused(&home, "--session two click e99999 --json"));
    assert_eq!(failed["isError"], true);
    assert_has(&failed["content"].to_string(), "`pwproxy browser --session two look`");

    assert_has(
        &refused(&home, "look --viewport-size 300x300"),
        "not opened with this --viewport-size",
    );
    assert_eq!(browser(&home, "close"), "Closed.\n");
    assert_eq!(browser(&home, "close"), "No session is open.\n");
    assert_eq!(home.background_proxies().len(), 1);
    browser(&home, "close --all");
    assert_eq!(home.background_proxies(), [] as [Value; 0]);
    let sessions = json_of(&home.ok(&["sessions", "list", "--json"]));
    let states = Vec::from_iter(sessions.as_array().unwrap().iter().map(|it| &it["state"]));
    assert_eq!(states, ["closed", "closed"]);
}

#[test]
fn mistakes_are_explained_before_anything_starts() {
    let home = Home::new();
    assert_has(&refused(&home, "type e3"), "Usage: pwproxy browser type TARGET TEXT");
    assert_has(&refused(&home, "opne example.org"), "Did you mean `open`?");
    assert_has(&refused(&home, "--session ../x look"), "cannot name a session");
    assert_has(&refused(&home, "browser_snapshot session_id=1a"), "--session NAME");
    assert_has(&refused(&home, "open x --device Toaster"), "Toaster");
    assert_has(&refused(&home, "batch"), "standard input");
    for (steps, said) in [
        ("back\nclick", "line 2: TARGET is missing"),
        ("type e1 'a\nback", "line 1: a quote is not closed"),
        ("read", "cannot be a step"),
        ("pwproxy browser --session two look", "to `batch` itself"),
        ("back --json", "--json is not a flag here.\nUsage"),
        ("[{", "not valid JSON"),
    ] {
        let (success, printed) = finish(start(browser_command(&home, "batch"), steps));
        assert!(!success && printed.contains(said), "{printed}");
    }
    assert_has(&browser(&home, "find --help"), "scroll [TARGET]");
    assert_eq!(home.background_proxies(), [] as [Value; 0]);
}
