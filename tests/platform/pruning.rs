//! Downloads and caches that nothing needs any more.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::*;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(folder.read_dir().unwrap().map(|file| file.unwrap().path()));
    files.sort();
    files
}

fn age_all(folder: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 86_400);
    for file in files_in(folder) {
        std::fs::File::open(file).unwrap().set_modified(then).unwrap();
    }
}

/// Serves the builds `first` and `second`, and gives the places where their downloads are kept.
fn publish(home: &Home) -> (Site, [PathBuf; 2]) {
    let builds = ["first", "second"].map(|tool| build(home, "p.wasm", tool));
    let kept = builds.each_ref().map(|bytes| home.data(&format!("plugins/{}.wasm", sha256(bytes))));
    let site = Site::new(move |request| {
        let bytes = builds[usize::from(request.path == "/second")].clone();
        Response::new(200, "application/wasm", bytes)
    });
    (site, kept)
}

/// Prunes from a folder to which no pipeline applies.
fn prune(home: &Home) {
    assert!(
        home.command(&["db", "prune"])
            .current_dir(home.data(""))
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_download_goes_once_it_is_long_unused_and_no_lock_file_pins_it() {
    let home = project(SHORT);
    let (site, [first, second]) = publish(&home);
    home.ok(&["plugins", "add", &site.url("/first"), "--yes"]);
    home.ok(&["plugins", "update", "policy", "--to", &site.url("/second"), "--yes"]);
    home.ok(&["plugins", "disable", "policy"]);
    let (own, cut_short) = (home.data("plugins/mine.wasm"), home.data("plugins/.tmpAb12Cd"));
    [&own, &cut_short].iter().for_each(|file| std::fs::write(file, "").unwrap());

    age_all(&home.data("plugins"), 29);
    prune(&home);
    assert!(first.exists() && cut_short.exists());
    age_all(&home.data("plugins"), 31);
    prune(&home);
    assert_eq!(files_in(&home.data("plugins")), [second.clone(), own]);

    // Using it counts, for a pipeline that is out of sight by the next pruning.
    home.ok(&["plugins", "enable", "policy"]);
    std::fs::remove_file(home.path("pipeline.lock")).unwrap();
    prune(&home);
    assert!(second.exists());
    age_all(&home.data("plugins"), 31);
    prune(&home);
    assert!(!second.exists());
}

#[test]
fn what_may_still_be_pinned_is_kept() {
    let home = project(SHORT);
    let (site, [first, second]) = publish(&home);
    home.ok(&["plugins", "add", &site.url("/first"), "--yes"]);
    home.ok(&["plugins", "inspect", &site.url("/second")]);
    age_all(&home.data("plugins"), 400);

    let approvals = std::fs::read(home.data("trust/approved.json")).unwrap();
    std::fs::write(home.data("trust/approved.json"), "{").unwrap();
    prune(&home);
    assert!(first.exists() && second.exists());

    std::fs::write(home.data("trust/approved.json"), approvals).unwrap();
    home.write("pipeline.lock", format!("<<<<<<< HEAD\n{}", read(&home, "pipeline.lock")));
    prune(&home);
    assert!(first.exists() && !second.exists());
}

#[test]
fn running_proxies_prune_the_caches_and_keep_what_they_use() {
    let home = project("[[interceptor]]\nname = 'storage'");
    // The tests' shared cache must not be aged.
    std::fs::remove_file(home.data("cache/compiled")).unwrap();
    let mut earlier = home.scripted();
    earlier.tools();
    earlier.ok("echo", json!({}));
    earlier.close();
    let caches = ["cache/compiled", "cache/tools"].map(|cache| home.data(cache));
    let used = caches.each_ref().map(|cache| files_in(cache));
    let digest = "0".repeat(64);
    let unused = [caches[0].join(format!("{digest}-1.cwasm")), caches[1].join(&digest)];
    unused.iter().for_each(|file| std::fs::write(file, "").unwrap());
    caches.iter().for_each(|cache| age_all(cache, 31));

    let mut proxies = [home.scripted(), home.scripted()];
    proxies.iter_mut().for_each(|proxy| _ = proxy.ok("echo", json!({})));
    eventually("pruning", || unused.iter().all(|file| !file.exists()).then_some(()));
    assert_eq!(caches.each_ref().map(|cache| files_in(cache)), used);
    proxies.iter_mut().for_each(|proxy| _ = proxy.ok("echo", json!({})));
}
