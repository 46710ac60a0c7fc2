use std::process::Command;

use super::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_pwproxy");

/// The working directory is also the user's home folder.
fn home() -> Home {
    let home = Home::finding_a_browser();
    let folder = home.path("");
    let moved = ["XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"];
    let home = moved.into_iter().fold(home, |home, name| home.with(name, ""));
    home.with("HOME", folder.to_str().unwrap()).with("PLAYWRIGHT_MCP_CLI_PATH", "")
}

fn read(home: &Home, file: &str) -> String {
    std::fs::read_to_string(home.path(file)).unwrap()
}

fn parse(home: &Home, file: &str) -> Value {
    match file.ends_with(".toml") {
        true => toml_edit::de::from_str(&read(home, file)).unwrap(),
        false => serde_json::from_str(&read(home, file)).unwrap(),
    }
}

/// With the test's own paths replaced by short words.
fn portable(home: &Home, text: &str) -> String {
    text.replace(PROGRAM, "PWPROXY").replace(home.data("").to_str().unwrap(), "DATA")
}

#[test]
#[cfg(target_os = "linux")]
fn each_client_gets_an_entry_where_it_looks_for_one() {
    for (client, user_file, project_file, servers) in [
        ("claude-code", ".claude.json", ".mcp.json", "mcpServers"),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", "", "mcpServers"),
        ("cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".config/Code/User/mcp.json", ".vscode/mcp.json", "servers"),
        ("codex", ".codex/config.toml", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    ] {
        let (user, project) = (home(), home().with("HOME", "/nonexistent"));
        assert_has(&user.ok(&["init", client]), "`browser` is added");
        assert_eq!(parse(&user, user_file)[servers]["browser"]["command"], PROGRAM, "{client}");
        assert_has(&user.ok(&["init", client]), "already runs this pwproxy");
        if project_file.is_empty() {
            assert_has(&project.fails(&["init", client, "--project"]), "no project files");
        } else {
            project.ok(&["init", client, "--project"]);
            assert_eq!(parse(&project, project_file)[servers]["browser"]["command"], PROGRAM);
        }
    }
}

/// On Windows, `data` is `%LOCALAPPDATA%` and `.config` is `%APPDATA%`.
#[test]
#[cfg(target_os = "linux")]
fn claude_desktop_as_a_package_gets_the_entry_in_the_file_that_it_reads() {
    let usual = ".config/Claude/claude_desktop_config.json";
    let packaged = "data/Packages/Claude_a1/LocalCache/Roaming/Claude/claude_desktop_config.json";
    for (existing, read_by_it, other) in [
        (&[usual, packaged][..], packaged, usual),
        (&[], packaged, usual),
        (&[usual], usual, packaged),
    ] {
        let home = home();
        for package in ["Claude_a1", "ClaudeNotes_b2"] {
            std::fs::create_dir_all(home.path("data/Packages").join(package)).unwrap();
        }
        existing.iter().for_each(|file| drop(home.write(file, "{}")));
        let data = home.path("data");
        let home = home.with("XDG_DATA_HOME", data.to_str().unwrap());
        assert_has(&home.ok(&["init", "claude-desktop"]), read_by_it);
        assert_eq!(parse(&home, read_by_it)["mcpServers"]["browser"]["command"], PROGRAM);
        let untouched = existing.contains(&other).then(|| "{}".to_owned());
        assert_eq!(std::fs::read_to_string(home.path(other)).ok(), untouched);
    }
}

#[test]
fn the_entry_runs_from_any_folder_with_the_flags_it_was_given() {
    let home = home();
    home.write("my \"odd\" files/mark.js", "window.mark = 'from the script'");
    home.write("chain.toml", "");
    let script = "my \"odd\" files/mark.js";
    home.ok(&["init", "codex", "--headless", "--init-script", script, "--pipeline", "chain.toml"]);

    let entry = &parse(&home, ".codex/config.toml")["mcp_servers"]["browser"];
    let mut command = Command::new(entry["command"].as_str().unwrap());
    command
        .args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()))
        .env("PWPROXY_HOME", entry["env"]["PWPROXY_HOME"].as_str().unwrap())
        .env("PLAYWRIGHT_MCP_CLI_PATH", repository("node_modules/@playwright/mcp/cli.js"))
        .current_dir("/");
    let mut proxy = Proxy::spawn(command).initialized();
    proxy.navigate("data:text/html,Hello").lacks("ref_id");
    proxy.ok("browser_evaluate", json!({ "function": "() => mark" })).has("from the script");
}

#[test]
fn a_playwright_entry_keeps_its_flags_and_the_file_its_comments() {
    let (home, file) = (home(), ".vscode/mcp.json");
    let before = r#"// My servers
{
	"inputs": [1.50],
	"servers": {
		"files": { "command": "npx", "args": ["files-server"] }, // Keep this
		/* The browser */
		"playwright": {
			"command": "npx",
			"args": [
				"-y",
				"@playwright/mcp@latest",
				"--device", // As our users
				"iPhone 15",
				"--port=8931",
				"--vision",
				"--save-trace",
				"--output-dir=${workspaceFolder}/out",
			],
			"env": { "DEBUG": "1" },
		},
	},
}
"#
    .replace('\n', "\r\n");
    home.write(file, format!("\u{feff}{before}"));
    let printed = home.run(&["init", "vscode", "--project", "--headless"]);
    assert_has(&printed.stdout, "`playwright` runs pwproxy in place of Playwright MCP");
    assert_has(&printed.stderr, "--port was left out");
    assert_has(&printed.stderr, "--save-trace was left out");

    let after = read(&home, file);
    assert!(after.starts_with('\u{feff}') && !after.replace("\r\n", "").contains('\n'));
    insta::assert_snapshot!(portable(&home, &after[3..].replace("\r\n", "\n")));
    let copy = home.data("backups").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(std::fs::read_to_string(copy).unwrap()[3..], before);
}

#[test]
fn codexs_toml_keeps_its_comments_too() {
    let (home, file) = (home(), ".codex/config.toml");
    let before = r#"# Mine
model = "any"

[mcp_servers.playwright] # The browser
command = "npx" # Was slow
args = ["@playwright/mcp@latest", "--browser", "firefox", "--caps=pdf"] # Both needed
startup_timeout_sec = 30

[profiles.quick]
model = 'other'
"#;
    home.write(file, before.replace('\n', "\r\n"));
    home.ok(&["init", "codex", "--browser", "webkit"]);
    let after = read(&home, file);
    assert!(!after.replace("\r\n", "").contains('\n'));
    insta::assert_snapshot!(portable(&home, &after.replace("\r\n", "\n")));
}

#[test]
fn claude_codes_entry_for_this_project_is_taken_over_and_no_other() {
    let home = home();
    let entry =
        json!({ "mcpServers": { "pw": { "command": "npx", "args": ["@playwright/mcp"] } } });
    let here = home.path("").canonicalize().unwrap().display().to_string();
    let projects = json!({ &here: entry, "/": entry });
    let cut_emoji = r#""history":"\ud83d","#;
    home.write(".claude.json", format!("{{{cut_emoji}\"projects\":{projects}}}"));
    home.ok(&["init", "claude-code"]);
    assert_has(&read(&home, ".claude.json"), cut_emoji);
    home.write(".claude.json", read(&home, ".claude.json").replace(cut_emoji, ""));
    let config = parse(&home, ".claude.json");
    assert_eq!(config["projects"][&here]["mcpServers"]["pw"]["command"], PROGRAM);
    assert_eq!((&config["projects"]["/"], &config["mcpServers"]), (&entry, &Value::Null));
}

#[test]
fn playwright_mcp_in_the_clients_other_file_is_pointed_out() {
    let (home, entry) = (home(), json!({ "command": "npx", "args": ["@playwright/mcp"] }));
    home.write(".mcp.json", json!({ "mcpServers": { "pw": entry } }).to_string());
    let warned = home.run(&["init", "claude-code"]).stderr;
    assert_has(&warned, ".mcp.json still runs Playwright MCP. Run this with --project too.");
    assert_eq!(home.run(&["init", "claude-code", "--project"]).stderr, "");
    for file in [".claude.json", ".mcp.json"] {
        assert_eq!(parse(&home, file)["mcpServers"]["pw"]["command"], PROGRAM);
    }
}

#[test]
fn print_shows_the_entry_alone_and_writes_nothing() {
    let (home, file) = (home(), ".cursor/mcp.json");
    let entry = json!({ "command": "npx @playwright/mcp --isolated", "env": { "KEY": "hush" } });
    let before = json!({ "mcpServers": { "pw": entry } }).to_string();
    home.write(file, &before);
    let printed = home.ok(&["init", "cursor", "--print"]);
    let entry = &serde_json::from_str::<Value>(&printed).unwrap()["mcpServers"]["pw"];
    assert_eq!((&entry["command"], &entry["args"]), (&json!(PROGRAM), &json!(["--isolated"])));
    assert_lacks(&printed, "hush");
    assert_eq!(read(&home, file), before);
}

#[test]
fn another_server_is_fronted_under_a_name_of_its_own() {
    let home = home();
    let entry = json!({ "command": "sh", "args": ["--port", "1"] });
    home.write(".gemini/settings.json", json!({ "mcpServers": { "files": entry } }).to_string());
    assert_has(&home.fails(&["init", "gemini", "--", "sh", "x"]), "--name");
    assert_has(
        &home.fails(&["init", "gemini", "--name", "files", "--", "sh", "x"]),
        "another server",
    );
    home.ok(&["init", "gemini", "--name", "files", "--log-level=warn", "--", "sh", "--port", "1"]);
    home.ok(&["init", "gemini", "--name", "files", "--", "sh", "--port", "1"]);
    home.ok(&["init", "gemini"]);
    let servers = &parse(&home, ".gemini/settings.json")["mcpServers"];
    assert_eq!(
        servers["files"]["args"],
        json!(["--log-level=warn", "--", which::which("sh").unwrap(), "--port", "1"])
    );
    assert_eq!(servers["browser"]["args"], json!([]));
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_left_as_it_is() {
    let (home, file) = (home(), ".cursor/mcp.json");
    let other = r#"{ "command": "other" }"#;
    for (before, reason) in [
        ("{\n\"a\": 1\n\"b\": 2 }".into(), "mcp.json:2: Expected comma"),
        ("[]".into(), "must hold an object"),
        (r#"{ "mcpServers": [] }"#.into(), "`mcpServers` must be a table"),
        (format!(r#"{{ "mcpServers": {{ "browser": {other} }} }}"#), "--name"),
        (format!(r#"{{ "mcpServers": {{}}, "mcpServers": {{ "a": {other} }} }}"#), "twice"),
    ] {
        home.write(file, &before);
        assert_has(&home.fails(&["init", "cursor"]), reason);
        assert_eq!(read(&home, file), before);
    }
    std::fs::set_permissions(home.write(file, "{}"), PermissionsExt::from_mode(0o444)).unwrap();
    assert_has(&home.fails(&["init", "cursor"]), "is read-only");
    assert_has(&home.fails(&["init", "cursur"]), "similar value exists: 'cursor'");
}

#[test]
fn an_empty_file_is_filled_and_a_link_stays_a_link() {
    let home = home();
    std::os::unix::fs::symlink(home.write("dotfiles/mcp.json", ""), home.path("mcp.json")).unwrap();
    home.ok(&["init", "cursor", "--file", "mcp.json"]);
    assert!(home.path("mcp.json").is_symlink());
    assert_eq!(parse(&home, "dotfiles/mcp.json")["mcpServers"]["browser"]["command"], PROGRAM);
}

#[test]
fn each_client_gets_the_skill_where_it_looks_for_one() {
    let skill = home().ok(&["skill"]);
    assert!(skill.starts_with("---\nname: pwproxy\ndescription: "), "{skill}");
    for (client, of_user, of_project) in [
        ("claude-code", ".claude", ".claude"),
        ("cursor", ".cursor", ".cursor"),
        ("vscode", ".copilot", ".github"),
        ("codex", ".agents", ".agents"),
        ("gemini", ".gemini", ".gemini"),
    ] {
        let (user, project) = (home(), home().with("HOME", "/nonexistent"));
        user.ok(&["init", client, "--skill"]);
        project.ok(&["init", client, "--skill", "--project"]);
        for (home, folder) in [(user, of_user), (project, of_project)] {
            assert!(read(&home, &format!("{folder}/skills/pwproxy/SKILL.md")).starts_with(&skill));
        }
    }
    let moved = home().with("CLAUDE_CONFIG_DIR", "moved");
    moved.ok(&["init", "claude-code", "--skill"]);
    assert!(read(&moved, "moved/skills/pwproxy/SKILL.md").starts_with(&skill));
    assert!(!moved.path("moved/.claude.json").exists());
}

#[test]
fn a_skill_says_how_to_run_pwproxy_and_replaces_an_older_one() {
    let (file, install) = (".cursor/skills/pwproxy/SKILL.md", ["init", "cursor", "--skill"]);
    let hidden = home().with("PATH", "/nonexistent");
    assert_has(&hidden.ok(&["init", "cursor", "--skill", "--print"]), &format!("\"{PROGRAM}\""));
    assert!(!hidden.path(file).exists());

    let home = home().with("PATH", PROGRAM.rsplit_once('/').unwrap().0);
    home.write(file, "an older skill");
    let said = home.ok(&install);
    let backup = said.lines().find_map(|line| line.strip_prefix("The file as it was: ")).unwrap();
    assert_eq!(std::fs::read_to_string(backup).unwrap(), "an older skill");
    assert_eq!(read(&home, file), home.ok(&["skill"]));
    assert_has(&home.ok(&install), "already has this skill");

    assert_has(&home.fails(&["init", "claude-desktop", "--skill"]), "Leave out --skill");
    assert_has(&home.fails(&["init", "cursor", "--skill", "--headless"]), "config.toml");
}
