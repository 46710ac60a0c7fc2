//! `pwproxy browser` and `pwproxy call`, and the proxies that they reach.

#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod owners;
mod verbs;

use std::io::Write;
use std::process::{Child, Command, Stdio};

use crate::support::*;

#[cfg(unix)]
const FORM: &str = "<title>Form</title><input aria-label=Name>";

/// Runs `pwproxy browser` with the words of a shell's line, and returns what it printed.
#[track_caller]
fn browser(home: &Home, line: &str) -> String {
    succeeds(browser_command(home, line))
}

#[track_caller]
fn refused(home: &Home, line: &str) -> String {
    let (success, printed) = finish(start(browser_command(home, line), ""));
    assert!(!success, "{line} succeeded:\n{printed}");
    printed
}

fn browser_command(home: &Home, line: &str) -> Command {
    let mut command = home.command(&["browser"]);
    command.args(shlex::split(line).unwrap());
    command
}

#[track_caller]
fn succeeds(command: Command) -> String {
    let (success, printed) = finish(start(command, ""));
    assert!(success, "it failed:\n{printed}");
    printed
}

fn start(mut command: Command, input: &str) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child
}

/// It reads both pipes to their ends, which would never come if a background proxy held them.
fn finish(child: Child) -> (bool, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn json_of(printed: &str) -> Value {
    serde_json::from_str(printed).unwrap()
}

#[track_caller]
fn ref_of(printed: &str, element: &str) -> String {
    let line = printed.lines().find(|line| line.contains(element)).expect(printed);
    line.split("[ref=").nth(1).unwrap().split(']').next().unwrap().into()
}
