//! A large page that changes little is stored as edits of an earlier one.

use super::*;

fn long_list() -> Site {
    let rows = String::from_iter((1..=1_000).map(|number| format!("<li>Pièce number {number}")));
    let html =
        format!("<button onclick='out.innerText++'>More</button><h1 id=out>0</h1><ul>{rows}");
    Site::pages(&[("/", &html)])
}

fn tree(home: &Home, reply: &Reply) -> String {
    home.ok(&["history", "show", &reply.field("ref_id"), "--part", "tree@1"])
}

fn is_edits(home: &Home, reply: &Reply) -> bool {
    let sql = "SELECT edits NOT NULL FROM responses JOIN requests ON seq = request
               WHERE ref_id = ?1 AND name = 'tree@1'";
    home.database().query_row(sql, [reply.field("ref_id")], |row| row.get(0)).unwrap()
}

fn expire(home: &Home, reply: &Reply) {
    let sql = "UPDATE requests SET at = 0 WHERE ref_id = ?1";
    home.database().execute(sql, [reply.field("ref_id")]).unwrap();
    home.ok(&["db", "prune"]);
    home.fails(&["history", "show", &reply.field("ref_id")]);
}

#[test]
fn it_reads_back_whole_also_once_the_earlier_one_is_pruned() {
    let (home, site) = (Home::new(), long_list());
    let mut proxy = home.proxy();
    let opened = proxy.navigate(&site.url("/"));
    let (more, first) = (opened.ref_of("button \"More\""), tree(&home, &opened));
    assert_has(&first, "Pièce number 1000");
    let assert_whole = |reply: &Reply, presses: u32| {
        let heading =
            |tree: &str| tree.lines().find(|it| it.contains("heading")).unwrap().to_owned();
        let rows = |tree: &str| tree[tree.find("- list").unwrap()..].to_owned();
        let stored = tree(&home, reply);
        assert_has(&heading(&stored), &format!("heading \"{presses}\""));
        assert_eq!(rows(&stored), rows(&first));
    };

    let clicked = proxy.click(&more);
    assert_eq!([is_edits(&home, &opened), is_edits(&home, &clicked)], [false, true]);
    assert_whole(&clicked, 1);
    let search = json!({ "ref_id": clicked.field("ref_id"), "search_for": "number 1000" });
    proxy.ok("get_content", search).has("Pièce number 1000");

    expire(&home, &opened);
    assert_whole(&clicked, 1);

    // Nothing holds the first page's blob now, though the running proxy still remembers it.
    expire(&home, &clicked);
    let later = [proxy.click(&more), proxy.click(&more)];
    assert_eq!(later.each_ref().map(|reply| is_edits(&home, reply)), [false, true]);
    assert_whole(&later[0], 2);
    assert_whole(&later[1], 3);
}

#[test]
fn a_database_of_format_1_is_migrated_keeps_its_rows_and_takes_edits() {
    let home = Home::new().with("PWPROXY_RETENTION_DAYS", "36500");
    for name in ["proxy.db", "checkpoint.key"] {
        let released = repository("tests/fixtures/releases/0.1.0").join(name);
        std::fs::copy(released, home.data(name)).unwrap();
    }
    let state = || -> (u32, [u32; 3]) {
        let format = home.database().query_row("PRAGMA user_version", [], |row| row.get(0));
        (format.unwrap(), ["requests", "responses", "blobs"].map(|table| count(&home, table)))
    };
    let (format, rows) = state();
    assert_eq!(format, 1);
    home.ok(&["history", "list"]);
    assert_eq!(state(), (3, rows));

    let (site, mut proxy) = (long_list(), home.proxy());
    let more = proxy.navigate(&site.url("/")).ref_of("button \"More\"");
    let clicked = proxy.click(&more);
    assert!(is_edits(&home, &clicked));
    assert_has(&tree(&home, &clicked), "Pièce number 1000");
}
