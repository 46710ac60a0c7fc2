//! The background proxy's life: races, deaths, upgrades, and who may reach it.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use super::*;

/// The process and the socket of the only background proxy.
#[track_caller]
fn the_proxy(home: &Home) -> (u32, PathBuf) {
    let notes = home.background_proxies();
    assert_eq!(notes.len(), 1, "{notes:?}");
    (notes[0]["pid"].as_u64().unwrap() as u32, notes[0]["address"].as_str().unwrap().into())
}

fn await_end(pid: u32) {
    eventually("the proxy to end", || running().iter().all(|it| it.pid != pid).then_some(()));
}

#[test]
fn a_session_outlives_its_proxy_and_says_so() {
    let (home, site) = (Home::new(), Site::with_login());
    browser(&home, &format!("open {} --viewport-size 600x400", site.url("/login?ada")));
    // It runs after the checkpoint of the call before.
    browser(&home, "tabs");
    let is_back = |printed: String| {
        ["was resumed", "user=ada", "Width 600"].iter().for_each(|it| assert_has(&printed, it));
    };
    let (killed, socket) = the_proxy(&home);
    signal(killed, "KILL");
    await_end(killed);
    assert!(socket.exists());
    is_back(browser(&home, "look"));
    assert!(!socket.exists());

    // Another setting needs another proxy, to which the session moves.
    let mut with_setting = browser_command(&home, "open /");
    with_setting.env("BASE_URL", &site.origin);
    is_back(succeeds(with_setting));
    assert_lacks(&browser(&home, "open /"), "was resumed");

    let upgraded = home.data("pwproxy");
    let built = env!("CARGO_BIN_EXE_pwproxy");
    std::fs::hard_link(built, &upgraded)
        .or_else(|_| std::fs::copy(built, &upgraded).map(drop))
        .unwrap();
    let mut command = home.program(&upgraded);
    command.args(["browser", "look"]);
    is_back(succeeds(command));
    let program = &home.background_proxies()[0]["background"]["program"];
    assert_has(program.as_str().unwrap(), "home/pwproxy");
    the_proxy(&home);
}

#[test]
fn an_interrupt_cancels_the_call_and_a_death_during_one_is_told() {
    let (home, site) = (Home::new(), Site::pages(&[("/", FORM)]));
    browser(&home, &format!("open {}", site.url("/")));
    let under_way = |mark: &str| {
        let steps = format!("eval \"fetch('{mark}')\"\nwait --time 3\nopen {}", site.url("/late"));
        let child = start(browser_command(&home, "batch"), &steps);
        eventually("the batch to begin", || (site.hits(mark) > 0).then_some(()));
        child
    };
    let child = under_way("/first");
    signal(child.id(), "INT");
    assert_eq!(finish(child), (false, "error: interrupted\n".into()));
    assert_has(&browser(&home, "look"), "Form");
    assert_eq!(site.hits("/late"), 0);

    let child = under_way("/second");
    signal(the_proxy(&home).0, "KILL");
    let (success, printed) = finish(child);
    assert!(!success && printed.contains("may or may not have run"), "{printed}");
}

#[test]
fn ten_first_commands_share_one_proxy_and_one_session_in_a_long_home() {
    let home = Home::new();
    let database = home.data(&format!("{}/proxy.db", "long".repeat(40)));
    let home = home.with("PWPROXY_DATABASE_PATH", database.to_str().unwrap());
    let start_one = |_| start(browser_command(&home, "list_sessions --json"), "");
    let children = Vec::from_iter((0..10).map(start_one));
    let sessions =
        children.into_iter().map(|child| json_of(&finish(child).1)["session_id"].clone());
    let mut sessions = Vec::from_iter(sessions);
    sessions.dedup();
    assert!(sessions.len() == 1 && sessions[0].is_string(), "{sessions:?}");

    // Its socket is in a temporary folder, which gets cleaned.
    let (first, socket) = the_proxy(&home);
    assert!(!socket.starts_with(home.data("")));
    std::fs::remove_file(&socket).unwrap();
    assert_has(&browser(&home, "list_sessions"), "this is a new, blank one");
    await_end(first);
    assert!(!socket.parent().unwrap().exists());
    the_proxy(&home);
}

#[test]
fn it_holds_no_pipe_of_its_starter_and_ends_when_idle() {
    let home = Home::new();
    let mut shell = home.program("sh");
    shell.args(["-c", "\"$0\" call list_sessions 7>&1", env!("CARGO_BIN_EXE_pwproxy")]);
    succeeds(shell);
    let (pid, _) = the_proxy(&home);
    std::fs::remove_dir_all(home.data("proxy.db.proxies")).unwrap();
    await_end(pid);

    let home = home.with("PWPROXY_BACKGROUND_IDLE_TIMEOUT", "1");
    home.ok(&["call", "list_sessions"]);
    eventually("its note to go", || home.background_proxies().is_empty().then_some(()));
}

#[test]
fn another_user_cannot_connect() {
    let home = Home::new();
    home.ok(&["call", "list_sessions"]);
    let (_, socket) = the_proxy(&home);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&socket), mode(socket.parent().unwrap())), (0o600, 0o700));
    // Only root can be someone else.
    if !rustix::process::geteuid().is_root() {
        return;
    }
    let ask_as = |user| {
        let script = "http.get({ socketPath: process.argv[1], path: '/shell/idle' }, \
                      (it) => console.log(it.resume().statusCode)).on('error', (it) => console.log(it.code))";
        let mut node = Command::new("node");
        node.args(["-e", script]).arg(&socket).current_dir("/").uid(user).gid(user);
        succeeds(node)
    };
    assert_eq!(ask_as(0), "200\n");
    assert_eq!(ask_as(65_534), "EACCES\n");
    for path in
        socket.ancestors().take_while(|path| path.starts_with(home.data("").parent().unwrap()))
    {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o777)).unwrap();
    }
    assert_ne!(ask_as(65_534), "200\n");
}
