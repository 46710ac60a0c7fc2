//! The database: what is kept, how, and what happens when it cannot be.

mod edits;
mod history;
mod loss;

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::support::*;

fn count(home: &Home, table: &str) -> u32 {
    home.database()
        .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
        .unwrap()
}

#[test]
fn a_ref_id_survives_a_kill_right_after_its_reply() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let ref_id = proxy.ok("echo", json!({ "note": "remember me" })).field("ref_id");
    proxy.kill();
    let whole_id: String =
        home.database().query_row("SELECT id FROM requests", [], |row| row.get(0)).unwrap();
    let mut proxy = home.scripted();
    for id in [ref_id, whole_id.to_uppercase()] {
        proxy.ok("get_content", json!({ "ref_id": id, "page": 1 })).has("remember me");
    }
    proxy
        .fails("get_content", json!({ "ref_id": "00000000" }))
        .has("No stored call has the ref_id");
}

#[test]
fn files_are_owner_only_and_a_large_body_is_compressed_and_kept_once() {
    let home = Home::new();
    let mut proxy = home.scripted();
    for _ in 0..3 {
        proxy.ok("big", json!({ "bytes": 1_000_000 }));
    }
    let sql = "SELECT count(DISTINCT blob), max(length(data)) FROM responses JOIN blobs ON blob = id WHERE name = ':result'";
    let (copies, bytes): (u32, u32) =
        home.database().query_row(sql, [], |row| row.try_into()).unwrap();
    assert_eq!((count(&home, "requests"), copies), (3, 1));
    assert!(bytes < 10_000, "{bytes}");
    assert_eq!(
        home.database()
            .query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0))
            .unwrap(),
        "wal"
    );
    for file in ["proxy.db", "proxy.db-wal", "proxy.db-shm"] {
        assert_eq!(home.data(file).metadata().unwrap().permissions().mode() & 0o077, 0, "{file}");
    }
}

#[test]
fn nine_proxies_share_a_new_folder_and_leave_each_others_sessions_alone() {
    let home = Home::new();
    let starting: Vec<_> = (0..8).map(|_| Proxy::spawn(home.scripted_command(&[]))).collect();
    let mut proxies: Vec<_> = starting.into_iter().map(Proxy::initialized).collect();
    let calls: Vec<_> = proxies.iter_mut().map(|proxy| proxy.start("echo", json!({}))).collect();
    for (proxy, call) in proxies.iter_mut().zip(calls) {
        proxy.finish(call).has("ref_id").lacks("History is off");
    }
    let listed = home.scripted().ok("list_sessions", json!({}));
    assert_eq!(listed.text.matches(" active").count(), 8, "{}", listed.text);
}

#[test]
fn a_damaged_database_is_set_aside_and_never_deleted() {
    let home = Home::new();
    let damaged = "not a database, but somebody's bytes ".repeat(100);
    std::fs::write(home.data("proxy.db"), &damaged).unwrap();
    assert_has(&home.fails(&["stats"]), "Move it aside");

    let mut proxy = home.scripted();
    proxy.ok("echo", json!({})).has("was set aside").has("ref_id");
    proxy.ok("echo", json!({})).lacks("set aside");
    let is_copy = |entry: std::fs::DirEntry| {
        std::fs::read_to_string(entry.path()).is_ok_and(|text| text == damaged)
    };
    assert!(home.data("").read_dir().unwrap().flatten().any(is_copy));
}

#[test]
fn a_database_from_a_newer_release_is_refused_untouched() {
    let home = Home::new();
    home.database().execute_batch("CREATE TABLE future (x); PRAGMA user_version = 99").unwrap();
    let before = std::fs::read(home.data("proxy.db")).unwrap();
    assert_has(&home.fails(&["history", "list"]), "from a newer pwproxy");

    let mut proxy = home.scripted();
    let reply = proxy.ok("big", json!({ "bytes": 100_000 }));
    reply.has("History is off").has("upgrade pwproxy");
    assert!(reply.text.len() <= 8_000);
    proxy
        .ok("get_content", json!({ "ref_id": reply.field("ref_id"), "page": 2 }))
        .has("A line of a large reply");
    proxy.close();
    assert_eq!(std::fs::read(home.data("proxy.db")).unwrap(), before);
}

#[test]
fn when_the_disk_fills_calls_go_on_and_replies_say_that_history_is_off() {
    let home = Home::new();
    home.scripted().ok("echo", json!({}));
    // A limit on file size stands in for a full disk.
    let mut command = home.program("sh");
    command.args([
        "-c",
        "trap '' XFSZ; ulimit -f 1000; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_pwproxy"),
        "--",
        "node",
    ]);
    command.arg(repository("tests/upstream/scripted.js"));
    let mut proxy = Proxy::spawn(command).initialized();
    let stored = proxy.ok("echo", json!({})).lacks("History is off").field("ref_id");
    eventually("the disk to fill", || {
        proxy.ok("echo", json!({})).text.contains("History is off").then_some(())
    });
    proxy.ok("echo", json!({ "still": "served" })).has("History is off").has("served");
    proxy.close();
    assert_has(&home.ok(&["history", "show", &stored]), "echo");
}

#[test]
fn retention_prunes_by_age_and_by_size() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let old = proxy.ok("echo", json!({ "age": "old" })).field("ref_id");
    let noise = |seed: u32| {
        (0..4_000_u32)
            .map(|n| {
                format!(
                    "{:016x}",
                    xxhash_rust::xxh3::xxh3_64(&[seed, n].map(u32::to_le_bytes).concat())
                )
            })
            .collect::<String>()
    };
    let recent: Vec<_> = (0..30)
        .map(|seed| proxy.ok("echo", json!({ "noise": noise(seed) })).field("ref_id"))
        .collect();
    proxy.close();
    home.database()
        .execute("UPDATE requests SET at = at - 8 * 86400000 WHERE ref_id = ?1", [&old])
        .unwrap();

    home.ok(&["db", "prune"]);
    assert_eq!(count(&home, "requests"), 30);
    assert_has(&home.fails(&["history", "show", &old]), "old calls are pruned");

    let home = home.with("PWPROXY_RETENTION_MB", "1");
    home.ok(&["db", "prune"]);
    home.ok(&["db", "vacuum"]);
    assert!(home.data("proxy.db").metadata().unwrap().len() <= 1 << 20);
    home.fails(&["history", "show", &recent[0]]);
    home.ok(&["history", "show", &recent[29]]);

    let kept = count(&home, "requests");
    home.database()
        .execute("INSERT INTO logins VALUES ('large', '', 0, zeroblob(3000000))", [])
        .unwrap();
    home.ok(&["db", "prune"]);
    assert!(count(&home, "requests") + 2 >= kept, "history was pruned to make room for a login");
}

#[test]
fn retention_prunes_the_output_files_of_a_running_session() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let id = proxy.ok("create_new_session", json!({})).field("session_id");
    let set_age = |path: &Path, days: u64| {
        let then = SystemTime::now() - Duration::from_secs(days * 86_400);
        File::open(path).unwrap().set_modified(then).unwrap();
    };
    let file = |path: PathBuf, days: u64, kilobytes: usize| {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, vec![0; kilobytes << 10]).unwrap();
        set_age(&path, days);
        path
    };
    let folder = home.data(&format!("output/{id}"));
    let files = [("traces/old", 8, 1), ("oldest", 4, 1), ("older", 3, 600), ("newer", 2, 600)]
        .map(|(name, days, kilobytes)| file(folder.join(name), days, kilobytes));
    let left = || files.each_ref().map(|file| file.exists());
    let users_own = file(home.path("mine/old"), 8, 1);
    std::os::unix::fs::symlink(home.path("mine"), folder.join("link")).unwrap();
    file(home.data("output/00000000/old"), 8, 1);
    set_age(&home.data("output/00000000"), 8);
    let there_before = ["output/notes", "output/reports/old"].map(|at| file(home.data(at), 8, 1));
    set_age(&home.data("output/reports"), 8);

    home.ok(&["db", "prune"]);
    assert_eq!(left(), [false, true, true, true]);
    assert!(there_before.iter().all(|file| file.exists()));
    assert!(users_own.exists() && !home.data("output/00000000").exists());

    let home = home.with("PWPROXY_RETENTION_MB", "1");
    home.ok(&["db", "prune"]);
    assert_eq!(left(), [false, false, true, true]);

    let download = file(folder.join("download"), 1, 2_000);
    file(folder.join("screenshot"), 0, 1);
    home.ok(&["db", "prune"]);
    assert_eq!((left(), download.exists()), ([false; 4], true));
}

#[test]
fn history_stats_and_backup_read_what_a_running_proxy_stored() {
    let home = Home::new();
    let mut proxy = home.scripted();
    let ref_id = proxy.ok("echo", json!({ "fruit": "Quince \u{1b}[31m" })).field("ref_id");
    proxy.ok("big", json!({ "bytes": 400_000 }));
    let json = |arguments: &[&str]| {
        serde_json::from_str::<Value>(&home.ok(&[arguments, &["--json"]].concat())).unwrap()
    };

    assert_eq!(json(&["history", "list"]).as_array().unwrap().len(), 2);
    assert_eq!(json(&["history", "list", "--tool", "echo"])[0]["ref_id"], *ref_id);
    assert_eq!(json(&["history", "search", "quince"])[0]["ref_id"], *ref_id);
    assert_eq!(home.ok(&["history", "search", "100%' OR 1"]), "No stored call matches.\n");
    assert_has(json(&["history", "show", &ref_id])["delivered"].as_str().unwrap(), &ref_id);
    assert_lacks(&home.ok(&["history", "show", &ref_id]), "\u{1b}");

    let stats = json(&["stats"]);
    assert_eq!(
        (&stats["tools"][0]["tool"], &stats["tools"][0]["raw_bytes"]),
        (&json!("big"), &json!(400_000))
    );
    assert!(stats["tools"][0]["tokens_saved"].as_i64().unwrap() >= 98_000);
    assert_has(&home.ok(&["stats"]), "shrink");

    home.ok(&["db", "backup", "copy.db"]);
    assert_has(&home.fails(&["db", "backup", "copy.db"]), "exists already");
    let copy = home.path("copy.db");
    assert_has(
        &home.with("PWPROXY_DATABASE_PATH", copy.to_str().unwrap()).ok(&["history", "list"]),
        &ref_id,
    );
}
