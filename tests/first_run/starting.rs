use super::*;

#[test]
fn the_handshake_and_the_tool_list_do_not_wait_for_upstream() {
    let home = Home::warming();
    let silent = home.write("cli.js", "setInterval(() => {}, 1000)");
    let home = home.with("PLAYWRIGHT_MCP_CLI_PATH", silent.to_str().unwrap());
    let names = home.proxy_with(&["--caps", "pdf"]).tool_names();
    for name in ["browser_navigate", "browser_pdf_save", "get_content", "create_new_session"] {
        assert!(names.contains(&name.into()), "no {name} in {names:?}");
    }
}

/// A Node that leaves a mark when it is run, and an old one for `PATH`.
fn with_nodes(usable: &str) -> Home {
    let (home, real) = (Home::finding_a_browser().with_pipeline(""), which::which("node").unwrap());
    write_program(&home, "old/node", "echo v16.20.0");
    write_program(&home, usable, &format!(": >\"$HOME/used\"\nexec '{}' \"$@\"", real.display()));
    let folder = home.path("");
    home.with("HOME", folder.to_str().unwrap())
}

#[track_caller]
fn assert_a_desktop_app_uses_it(home: &Home) {
    let mut command = home.command(&[]);
    command.current_dir("/").env("PATH", home.path("old"));
    // A viewport is tried on upstream at once, and needs no browser.
    Proxy::spawn(command).initialized().ok("create_new_session", json!({ "viewport": "800x600" }));
    assert!(home.path("used").exists());
}

#[test]
fn an_old_node_first_on_path_is_passed_over() {
    for usable in [
        ".nvm/versions/node/v22.1.0/bin/node",
        ".local/share/fnm/node-versions/v22.1.0/installation/bin/node",
        ".volta/bin/node",
        ".local/share/mise/installs/node/22.1.0/bin/node",
    ] {
        assert_a_desktop_app_uses_it(&with_nodes(usable));
    }
}

#[test]
fn the_node_that_init_found_is_used_where_it_is_not_on_path() {
    let home = with_nodes("my tools/node");
    let mut init = home.command(&["init", "cursor"]);
    assert!(init.env("PATH", home.path("my tools")).output().unwrap().status.success());
    std::fs::remove_file(home.path("used")).unwrap();
    assert_a_desktop_app_uses_it(&home);
}

#[test]
fn with_no_usable_node_the_client_stays_connected_and_hears_the_fix() {
    let home = Home::warming();
    write_program(&home, "old/node", "echo v16.20.0");
    let mut command = home.command(&[]);
    // This ends every real Node before it can print its version, wherever it is installed.
    command.env("NODE_OPTIONS", "--no-such-option").env("PATH", home.path("old"));
    let mut proxy = Proxy::spawn(command).initialized();
    assert!(proxy.tool_names().contains(&"browser_navigate".into()));
    for _ in 0..2 {
        let reply = proxy.fails("browser_navigate", json!({ "url": "about:blank" }));
        reply.has("needs Node.js 20 or newer").has("is 16.20.0").has("https://nodejs.org");
    }
}

#[test]
fn upstream_is_installed_once_and_an_interrupted_install_is_done_again() {
    let home = Home::warming().with("PLAYWRIGHT_MCP_CLI_PATH", "");
    for leftover in
        ["upstream/installing/node_modules", "upstream/0.0.86/node_modules/@playwright/mcp"]
    {
        std::fs::create_dir_all(home.data(leftover)).unwrap();
    }
    home.proxy().navigate("data:text/html,<h1>Installed</h1>").has("Installed");
    let offline = home.with("npm_config_registry", "http://127.0.0.1:1");
    offline.proxy().navigate("data:text/html,<h1>Again</h1>").has("Again");
    assert_eq!(offline.log().matches("Installing @playwright/mcp@0.0.86").count(), 1);
}

#[test]
fn settings_are_read_as_people_save_them() {
    let home = Home::warming();
    let config = |text: &str| std::fs::write(home.data("config.toml"), text).unwrap();
    config("\u{feff}# Mine\r\ndatabase_path = 'my files/a b.db'\r\nAUTO_REHYDRATE = 1\r\n");
    home.write(
        ".env",
        "\u{feff}export PWPROXY_AUTO_REHYDRATE=True\r\nPWPROXY_LOG_LEVEL = \"Debug\"\r\n",
    );
    assert_has(&home.ok(&["db", "vacuum"]), home.data("my files/a b.db").to_str().unwrap());

    config("log_level = 'info'\r\nretention_dayz = 3\r\n");
    assert_has(&home.fails(&["stats"]), "config.toml:2: `retention_dayz` is not a setting.");
    assert_has(&home.fails(&["stats"]), "Did you mean `retention_days`?");
    config("auto_rehydrate = True\n");
    assert_has(&home.fails(&["stats"]), "Write true or false, in lower case");
    config("");
    let misspelt = Home::warming().with("PWPROXY_LOG_LEVL", "debug").run(&["stats"]).stderr;
    assert_has(
        &misspelt,
        "warning: PWPROXY_LOG_LEVL is not a setting. Did you mean `PWPROXY_LOG_LEVEL`?",
    );
    home.write(".env", "\r\nexport PWPROXY_LOG_LEVL=info\r\n");
    assert_has(&home.fails(&["stats"]), ".env:2: PWPROXY_LOG_LEVL is not a setting");
}

#[test]
fn the_example_dotenv_is_valid_with_every_line_in_force() {
    let (home, example) =
        (Home::warming(), std::fs::read_to_string(repository(".env.example")).unwrap());
    let in_force = example.lines().filter_map(|line| line.strip_prefix("# "));
    home.write(".env", Vec::from_iter(in_force.filter(|line| line.contains('='))).join("\n"));
    let printed = home.run(&["stats"]);
    assert!(printed.success && printed.stderr.is_empty(), "{}", printed.stderr);
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let on_a_terminal = |home: Home, arguments: &str| {
        let mut command = home.program("script");
        let line = format!("'{}' {arguments}", env!("CARGO_BIN_EXE_pwproxy"));
        command.args(["-qc", &line, "/dev/null"]).env("TERM", "xterm").env_remove("CLICOLOR_FORCE");
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    for arguments in ["history show nothing", "--help"] {
        assert_has(&on_a_terminal(Home::warming().with("NO_COLOR", ""), arguments), "\x1b[");
        assert_lacks(&on_a_terminal(Home::warming().with("NO_COLOR", "1"), arguments), "\x1b");
    }
    assert!(Home::warming().fails(&["history", "show", "nothing"]).starts_with("error: "));
}

#[test]
fn the_log_rotates_and_one_older_file_is_kept() {
    let home = Home::warming().with_pipeline("");
    std::fs::create_dir_all(home.data("logs")).unwrap();
    for filler in [b'a', b'b'] {
        std::fs::write(home.data("logs/pwproxy.log"), vec![filler; 5 << 20]).unwrap();
        home.proxy_with(&["--", "/nonexistent"]).fails("echo", json!({}));
        assert!((1..10_000).contains(&home.log().len()));
        assert_eq!(std::fs::read(home.data("logs/pwproxy.log.1")).unwrap()[0], filler);
    }
    assert_eq!(home.data("logs").read_dir().unwrap().count(), 2);
}

#[test]
fn bash_completes_commands_clients_and_upstreams_flags() {
    let home = Home::warming().with("PWPROXY_LOG_LEVEL", "wrong, which must not matter");
    home.write("pwproxy.bash", home.ok(&["completions", "bash"]));
    let complete = |line: &str| {
        let script = r#". ./pwproxy.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _pwproxy pwproxy "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
        let output = home.program("bash").args(["-c", script, "-"]).args(line.split(' ')).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(complete("pwproxy doc"), "doctor\n");
    assert_eq!(complete("pwproxy init claude"), "claude-code claude-desktop\n");
    assert_eq!(complete("pwproxy --headl"), "--headless\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_has(&home.ok(&["completions", shell]), "doctor");
    }
}
