//! `BROWSER_CLI_MODE`, with the real CLIs.

use super::*;

const PASSWORD: &str = "-typed; $(secret)";

/// Its field has the focus, so that neither CLI's way of naming elements is needed to type.
const FORM: &str = "<h1>Sign in</h1><form action=/in method=post><input type=password name=p autofocus>\
    <button>Go</button></form>";

/// The daemons leave their parents, so they are known by the folder that they are given.
fn daemons(home: &Home, name: &str) -> Vec<Process> {
    let folder = home.data("t");
    let is_ours = |process: &Process| {
        std::fs::read_link(format!("/proc/{}/cwd", process.pid))
            .is_ok_and(|cwd| cwd.starts_with(&folder))
    };
    running()
        .into_iter()
        .filter(|process| process.command.contains(name) && is_ours(process))
        .collect()
}

fn signs_in(mode: &str, daemon: &str, [open, look, press]: [&str; 3], refused: &[&[&str]]) {
    let (model, site) = (Model::new(), Site::pages(&[("/", FORM), ("/in", "<h1>Welcome</h1>")]));
    let (tools, path) = (TOOLS.display(), std::env::var("PATH").unwrap());
    let path = format!("{tools}/node_modules/.bin:{tools}/venv/bin:{path}");
    let home = model.home().with("BROWSER_CLI_MODE", mode).with("PATH", &path);
    // The CLIs open tabs and read the screen, so they get the installed browser.
    let home = home.with("PLAYWRIGHT_MCP_EXECUTABLE_PATH", "");
    let agent = Agent::start(&home, &[]);
    let run = |args: &[&str]| call("run_browser_command", json!({ "args": args }));
    let mut replies = vec![
        run(&[open, &site.url("/")]),
        run(&[look]),
        run(&["type", PASSWORD]),
        run(&[press, "Enter"]),
        run(&[look]),
        run(&["screenshot"]),
        held(run(&[open, &format!("file://{}", home.write("a.html", "").display())])),
        navigate(&site.url("/")),
    ];
    replies.extend(refused.iter().map(|args| run(args)).chain([say("Signed in.")]));
    let mut events = agent.stream(&replies);
    let [cdp_url, _] = events.links();
    for step in [(); 6].map(|()| events.step()) {
        assert_eq!(step["status"], "completed", "{step}");
    }
    let daemons = daemons(&home, daemon);
    assert!(!daemons.is_empty() || !cfg!(target_os = "linux"));
    let started = [agent.processes(), daemons].concat();
    model.release();
    let response = events.end();
    assert_eq!(response["status"], "completed");
    assert_has_screenshot(&response);
    assert_nothing_is_left(&home, &started);

    let results = model.results();
    assert_has(&results[1], "Sign in");
    assert_has(&results[4], "Welcome");
    assert!(results[4].starts_with("ref_id: "), "it did not pass through the chain");
    assert!(results[6..].iter().all(|result| result.starts_with("Error: ")), "{results:#?}");
    assert_eq!(site.requests().pop().unwrap().body, "p=-typed%3B+%24%28secret%29");
    assert_eq!(model.asked()[0]["tools"].as_array().unwrap().len(), 1);
    for secret in [cdp_url.rsplit('/').next().unwrap(), PASSWORD] {
        assert_lacks(&(recorded(&home) + &results.concat()), secret);
    }
}

#[test]
fn playwright_cli_drives_the_tasks_browser() {
    let refused: [&[&str]; 3] =
        [&["run-code", "() => 1"], &["list"], &["snapshot", "--filename=a"]];
    signs_in("playwright-cli", "cliDaemon", ["goto", "snapshot", "press"], &refused);
}

#[test]
fn browser_use_drives_the_tasks_browser() {
    let refused: [&[&str]; 3] =
        [&["python", "1"], &["screenshot", "a.png"], &["state", "--headed"]];
    signs_in("browser-use", "skill_cli.daemon", ["open", "state", "keys"], &refused);
}
