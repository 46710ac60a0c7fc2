//! Hot reload, however the files are saved.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use super::*;

const RELOADED: &str = "reloaded the pipeline";
const STORAGE: &str = "[[interceptor]]\nname = 'storage'\n";

/// Each version of the file is known by the budget that it sets. All are of one length.
fn budget(bytes: usize) -> String {
    format!("[[interceptor]]\nname = 'shrink'\nconfig.max_bytes = {bytes}\n")
}

fn is_within(proxy: &mut Proxy, bytes: usize) -> bool {
    let reply =
        proxy.ok("big", json!({ "bytes": 20_000, "line": format!("{}\n", "x".repeat(70)) }));
    (bytes - 999..=bytes).contains(&reply.text.len())
}

#[track_caller]
fn await_budget(proxy: &mut Proxy, bytes: usize) {
    eventually(&format!("a budget of {bytes}"), || is_within(proxy, bytes).then_some(()));
}

#[test]
fn every_way_of_saving_reloads_once_and_reading_never_does() {
    let home = Home::new().with_pipeline(&budget(1000));
    let (file, mut proxy) = (home.path("pipeline.toml"), home.scripted());
    await_budget(&mut proxy, 1000);
    symlink("me@host.1234", home.path(".#pipeline.toml")).unwrap();
    let time = file.metadata().unwrap().modified().unwrap();
    for bytes in [2000, 3000, 4000] {
        fs::read(&file).unwrap();
        let saved = home.write("pipeline.toml~", budget(bytes));
        fs::File::open(&saved).unwrap().set_modified(time).unwrap();
        fs::rename(saved, &file).unwrap();
        await_budget(&mut proxy, bytes);
    }
    for bytes in [5000, 6000] {
        symlink(home.write(&format!("{bytes}/chain.toml"), budget(bytes)), home.path("link"))
            .unwrap();
        fs::rename(home.path("link"), &file).unwrap();
        await_budget(&mut proxy, bytes);
    }
    home.write("6000/chain.toml", budget(7000));
    await_budget(&mut proxy, 7000);
    assert_eq!(home.log().matches(RELOADED).count(), 6);
    assert_lacks(&home.log(), "did not reload");
}

#[test]
#[cfg(target_os = "linux")]
fn a_slow_copy_is_not_loaded_until_it_is_whole() {
    let home = project(&budget(1000));
    let second = build(&home, "p.wasm", "second");
    build(&home, "p.wasm", "first");
    home.ok(&["plugins", "add", "p.wasm", "--dev", "--yes"]);
    let (text, mut proxy) = (read(&home, "pipeline.toml").replace("1000", "2000"), home.scripted());
    await_budget(&mut proxy, 1000);
    // The start of a pipeline file is often a valid file, with a shorter chain.
    for (name, bytes, step) in [("pipeline.toml", text.as_bytes(), 4), ("p.wasm", &second, 8_000)] {
        let mut file = fs::File::create(home.path(name)).unwrap();
        for chunk in bytes.chunks(step) {
            assert!(offers(&mut proxy, "first"));
            file.write_all(chunk).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        drop(file);
        await_budget(&mut proxy, 2000);
    }
    await_tool(&mut proxy, "second");
}

#[test]
fn a_bad_edit_is_told_once_and_the_last_good_chain_serves() {
    let home = Home::new().with_pipeline(&budget(2000));
    let mut proxy = home.scripted();
    await_budget(&mut proxy, 2000);
    home.write("pipeline.toml", "[[interceptor]]\nname = 'shirnk'\n");
    let told = await_reply(&mut proxy, "did not reload");
    assert!(!told.has("pipeline.toml:2").has("Did you mean `shrink`?").is_error);
    home.write("pipeline.toml", "[[interceptor]]\nname = 'shirnk'\n\n");
    proxy.ok("echo", json!({})).lacks("did not reload");
    assert!(is_within(&mut proxy, 2000));
    fs::remove_file(home.path("pipeline.toml")).unwrap();
    await_reply(&mut proxy, "is gone");
    home.write("pipeline.toml", budget(3000));
    await_budget(&mut proxy, 3000);
    assert_eq!(home.log().matches("Did you mean").count(), 1);
}

#[test]
fn a_file_that_is_bad_at_the_start_refuses_calls_until_it_is_fixed() {
    for bad in ["[[interceptor]", "[[interceptor]]\nname = 'base-url'\nconfig.url = 'nowhere'"] {
        let home = Home::new().with_pipeline(bad);
        let mut proxy = home.scripted();
        proxy.fails("echo", json!({})).has("until its pipeline is fixed").has("pipeline.toml:");
        home.write("pipeline.toml", STORAGE);
        await_reply(&mut proxy, "ref_id");
        assert_eq!(proxy.ok("heard", json!({})).text.matches("echo").count(), 1);
    }
}

#[test]
fn a_call_in_flight_finishes_on_the_old_chain() {
    let home = Home::new().with_pipeline(STORAGE);
    let mut proxy = home.scripted();
    let held = proxy.start("hold", json!({ "until": home.path("release") }));
    proxy.notification("notifications/message");
    home.write("pipeline.toml", "");
    eventually("the reload", || home.log().contains(RELOADED).then_some(()));
    home.write("release", "");
    proxy.finish(held).has("released").has("ref_id");
    proxy.ok("echo", json!({})).lacks("ref_id");
}

#[test]
fn clients_of_both_eras_hear_that_tools_changed() {
    let home = project(SHORT);
    build(&home, "p.wasm", "first");
    let (mut older, mut newer) = (home.scripted(), Proxy::spawn(home.scripted_command(&[])));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let listen = json!({ "_meta": meta, "notifications": { "toolsListChanged": true } });
    newer.request("tools/list", json!({ "_meta": meta }));
    newer.start_request("subscriptions/listen", listen);
    newer.notification("notifications/subscriptions/acknowledged");
    assert!(!offers(&mut older, "first"));
    home.ok(&["plugins", "add", "p.wasm", "--yes"]);
    older.notification("notifications/tools/list_changed");
    newer.notification("notifications/tools/list_changed");
    assert!(offers(&mut older, "first"));
}

#[test]
fn a_compile_cache_that_is_corrupt_or_cannot_be_written_only_costs_time() {
    let home = Home::new().with_pipeline("[[interceptor]]\nname = 'settle'");
    let cache = home.data("cache/compiled");
    fs::remove_file(&cache).unwrap();
    home.scripted().ok("echo", json!({}));
    let files = cache.read_dir().unwrap().map(|file| file.unwrap().path());
    let code = files.into_iter().find(|file| file.extension().unwrap() == "cwasm").unwrap();
    fs::write(&code, "damaged").unwrap();
    home.scripted().ok("echo", json!({}));
    assert_ne!(fs::read(&code).unwrap(), b"damaged");
    // Permissions do not stop root, and a file in the folder's place does.
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "").unwrap();
    home.scripted().ok("echo", json!({}));
}
