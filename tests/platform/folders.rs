//! Plugins that ask for a folder.

use std::os::unix::fs::symlink;

use super::*;

/// Manifests that differ have to be compiled, so one plugin wants every kind of folder.
const WANTED: [&str; 5] =
    ["dir:audit", "dir:logs/2026/calls", "dir:./old", "dir:../beside", "dir:~/pwproxy audit"];

fn project_with_plugin() -> Home {
    let home = project(SHORT);
    let user = home.data("user");
    let home = home.with("HOME", user.to_str().unwrap());
    home.write("old/kept.txt", "kept");
    pack(&home, "p.wasm", &format!("name = 'audit'\nversion = '1'\ncapabilities = {WANTED:?}"));
    home
}

#[track_caller]
fn assert_only_lacks_redact(home: &Home) {
    let Printed { success, stderr, .. } = home.run(&["pipeline", "check"]);
    assert!(success && stderr.lines().count() == 1, "{stderr}");
    assert_has(&stderr, "has no `redact`");
}

#[test]
fn every_kind_of_folder_can_be_packed_inspected_added_checked_loaded_and_tested() {
    let home = project_with_plugin();
    assert_has(&home.ok(&["plugins", "inspect", "p.wasm"]), "read and write in the folder audit");
    refused(&home, &["plugins", "add", "p.wasm"], "no terminal");
    assert!(!home.path("audit").exists());

    home.ok(&["plugins", "add", "p.wasm", "--yes"]);
    let absolute = home.data("elsewhere/audit");
    let grant = format!("dir:{}", absolute.display());
    home.ok(&["plugins", "update", "audit", "--allow", &grant, "--yes"]);
    home.ok(&["plugins", "add", "storage"]);
    assert_only_lacks_redact(&home);
    let mut folders = Vec::from(["audit", "logs/2026/calls", "../beside"].map(|it| home.path(it)));
    folders.extend([home.data("user/pwproxy audit"), absolute]);

    // As in a fresh clone, and from another working directory.
    folders.iter().for_each(|folder| std::fs::remove_dir(folder).unwrap());
    let mut command = home.scripted_command(&[]);
    command.current_dir(home.path("old")).env("PWPROXY_PIPELINE", "../pipeline.toml");
    let mut proxy = Proxy::spawn(command).initialized();
    proxy.ok("echo", json!({}));
    proxy.close();
    assert!(folders.iter().all(|folder| folder.is_dir()), "{folders:?}");
    assert_eq!(read(&home, "old/kept.txt"), "kept");
    home.ok(&["plugins", "test"]);
}

#[test]
fn a_link_or_a_file_in_a_folders_way_is_refused() {
    let home = project_with_plugin();
    let add = ["plugins", "add", "p.wasm", "--yes"];
    for (link, target, grant) in [
        ("audit", home.data(""), "dir:audit"),
        ("audit", home.data("nothing"), "dir:audit"),
        ("logs", home.data(""), "dir:logs/2026/calls"),
    ] {
        symlink(target, home.path(link)).unwrap();
        refused(&home, &add, &format!("`{grant}` leads through a symbolic link"));
        home.ok(&["plugins", "inspect", "p.wasm"]);
        std::fs::remove_file(home.path(link)).unwrap();
    }
    assert!(!home.data("2026").exists() && !home.data("nothing").exists());
    home.write("audit", "a file");
    refused(&home, &add, "audit cannot be created");
}

#[test]
fn a_link_to_the_project_itself_is_no_obstacle() {
    let home = project_with_plugin();
    symlink(home.path(""), home.data("linked")).unwrap();
    let pipeline = home.data("linked/pipeline.toml");
    home.ok(&["--pipeline", pipeline.to_str().unwrap(), "plugins", "add", "p.wasm", "--yes"]);
    assert!(home.path("audit").is_dir());
}

#[test]
fn a_folder_does_not_hide_what_a_glob_beside_it_grants() {
    let home = project(SHORT);
    pack(&home, "p.wasm", "name = 'audit'\nversion = '1'\ncapabilities = ['call:echo']");
    home.ok(&["plugins", "add", "p.wasm", "--allow", "call:*", "--allow", "dir:audit"]);
    assert_only_lacks_redact(&home);
}
