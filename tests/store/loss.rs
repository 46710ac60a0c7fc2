//! The database or its key goes while a proxy runs. What is then said to be saved is kept.

use super::*;

fn scenario(name: &str) -> Value {
    let step = json!({ "tool": "browser_navigate", "arguments": { "url": "about:blank" } });
    json!({ "name": name, "steps": [step] })
}

#[test]
fn once_the_data_folder_is_deleted_a_save_is_an_error_and_browsing_goes_on() {
    let (home, site) = (Home::new(), Site::with_login());
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/login?ada"));
    proxy.ok("browser_session_save", json!({ "name": "before" }));
    // The proxy may write a file while the folder is being emptied.
    eventually("the folder to go", || std::fs::remove_dir_all(home.data("")).ok());

    proxy.fails("browser_session_save", json!({ "name": "after" })).has("deleted or replaced");
    proxy.fails("browser_save_test", scenario("after")).has("not saved");
    let page = proxy.navigate(&site.url("/"));
    page.has("[user=ada]").has("a ref_id lasts only until pwproxy ends");
    proxy.ok("get_content", json!({ "ref_id": page.field("ref_id") })).has("[user=ada]");
}

#[test]
fn a_database_that_is_deleted_or_replaced_is_noticed_and_its_successor_stays_whole() {
    for change in ["proxy.db", "proxy.db-wal", "replace"] {
        let home = Home::new();
        let mut proxy = home.scripted();
        let early = proxy.ok("echo", json!({})).field("ref_id");
        home.ok(&["db", "backup", "copy.db"]);
        proxy.ok("echo", json!({})).lacks("History is off");
        match change {
            "replace" => std::fs::rename(home.path("copy.db"), home.data("proxy.db")).unwrap(),
            file => std::fs::remove_file(home.data(file)).unwrap(),
        }
        proxy.ok("echo", json!({})).has("History is off").has("deleted or replaced");
        proxy.close();

        home.scripted().ok("echo", json!({})).lacks("History is off").lacks("damaged");
        let expected = match change {
            "proxy.db" => 1,
            "replace" => 2,
            _ => 3,
        };
        assert_eq!(count(&home, "requests"), expected, "{change}");
        assert_eq!(home.run(&["history", "show", &early]).success, change != "proxy.db");
    }
}

#[test]
fn a_login_that_is_saved_after_the_key_went_can_be_read_by_another_process() {
    let (home, site) = (Home::new(), Site::with_login());
    let mut proxy = home.proxy();
    let mut save = |name: &str| {
        proxy.navigate(&site.url(&format!("/login?{name}")));
        proxy.ok("browser_session_save", json!({ "name": name }));
    };
    save("ada");
    std::fs::remove_file(home.data("checkpoint.key")).unwrap();
    save("grace");
    for name in ["ada", "grace"] {
        assert_has(&home.ok(&["sessions", "export", name]), name);
    }
    std::fs::write(home.data("checkpoint.key"), [7; 32]).unwrap();
    save("edith");
    assert_has(&home.ok(&["sessions", "export", "edith"]), "edith");

    std::fs::write(home.data("checkpoint.key"), "short").unwrap();
    proxy.fails("browser_session_save", json!({ "name": "joan" })).has("is damaged");
}

#[test]
fn a_save_whose_commit_fails_is_an_error() {
    let home = Home::new();
    let mut proxy = home.proxy();
    proxy.ok("browser_save_test", scenario("first"));
    let fault = "CREATE TRIGGER fault BEFORE INSERT ON plugin_state WHEN new.key LIKE '%second'
                 BEGIN SELECT raise(ABORT, 'refused'); END";
    home.database().execute_batch(fault).unwrap();
    proxy.fails("browser_save_test", scenario("second")).has("did not reach the disk");
}
