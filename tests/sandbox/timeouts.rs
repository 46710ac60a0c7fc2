//! A timeout names the plugin that outlasted it, and the calls that had been made.

use super::*;

/// The reply to a call with these acts, which run out of time.
fn timed_out(acts: &str) -> Reply {
    let keys = "allow = ['call:*']\nlimits = { wall_ms = 600000 }";
    let home = Home::new().with_pipeline(&hostile(keys, &format!("slow = [{acts}]")));
    let home = home.with("MCP_TIMEOUT_SECONDS", "4");
    let mut proxy = home.scripted();
    eventually("a start", || (!provoke(&mut proxy, "quick").is_error).then_some(()));
    proxy.fails("echo", json!({ "word": "slow" }))
}

#[test]
fn a_plugin_that_outlasts_the_timeout_is_named() {
    let working = "while the plugin `hostile` was still working";
    timed_out("'sleep'").has(&format!("{working}, so it did not run.")).lacks("busy");
    timed_out("'next', 'sleep'").has(&format!("{working}. Already finished: echo."));
}

#[test]
fn of_several_calls_a_timeout_says_which_had_finished_and_which_was_in_flight() {
    let acts =
        ["pid", "pid", "fail", "hold", "heard"].map(|it| format!("{{ derive = ['{it}', {{}}] }}"));
    timed_out(&acts.join(", "))
        .has("while hold was in flight: outcome unknown.")
        .has("Finished before it: pid (2 times), fail (with an error). Nothing more will be sent.");
}
