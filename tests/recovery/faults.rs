//! A few kills of the fault benchmark: one for each victim, in each kind of browser at least once.

use std::process::Command;

use crate::support::*;

#[test]
fn nothing_is_lost_repeated_or_left_by_kills_at_random_moments() {
    let output = Command::new("node")
        .arg(repository("bench/faults.js"))
        .args(["--kills", "4", "--untimed"])
        .env("PWPROXY_BIN", env!("CARGO_BIN_EXE_pwproxy"))
        // It holds the tests' compile cache.
        .env("PWPROXY_BENCH_CACHE", env!("CARGO_TARGET_TMPDIR"))
        .output()
        .unwrap();
    let [report, progress] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{report}\n{progress}");
    assert_has(&progress, "4/4");
}
