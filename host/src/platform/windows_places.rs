//! Where things are on Windows, given its variables. It calls no system, so any system can test it.

use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR_STR, PathBuf};

/// The usual values of the variables that look-ups need and that MCP clients leave out.
pub fn missing_variables(
    variable: impl Fn(&str) -> Option<OsString>,
) -> Vec<(&'static str, OsString)> {
    let given = |name| variable(name).filter(|value| !value.is_empty());
    let extended = |mut start: OsString, rest: &[&str]| {
        start.push(rest.join(MAIN_SEPARATOR_STR));
        start
    };
    let drive = given("SYSTEMDRIVE").unwrap_or("C:".into());
    let programs = given("PROGRAMFILES").unwrap_or(extended(drive, &["", "Program Files"]));
    let usual = [
        // Without it, `npm` does not find `npm.cmd`, nor `node` `node.exe`.
        ("PATHEXT", Some(".COM;.EXE;.BAT;.CMD".into())),
        ("PROGRAMFILES", Some(programs.clone())),
        // Edge is there even on a 64-bit system.
        ("PROGRAMFILES(X86)", Some(extended(programs, &[" (x86)"]))),
        // Docker's own default. The library that reads its logins would look under `HOME`.
        ("DOCKER_CONFIG", given("USERPROFILE").map(|home| extended(home, &["", ".docker"]))),
    ];
    let missing = usual.into_iter().filter(|(name, _)| given(name).is_none());
    missing.filter_map(|(name, value)| Some((name, value?))).collect()
}

/// Where browsers are installed, by upstream's name for each.
pub fn browsers(variable: impl Fn(&str) -> Option<OsString>) -> Vec<(&'static str, PathBuf)> {
    let browsers = [
        ("chrome", "Google/Chrome/Application/chrome.exe"),
        ("chromium", "Chromium/Application/chrome.exe"),
        ("msedge", "Microsoft/Edge/Application/msedge.exe"),
    ];
    let roots = ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"].map(variable);
    let under_roots = |(name, path): (&'static str, &'static str)| {
        let path = PathBuf::from_iter(path.split('/'));
        roots.iter().flatten().map(move |root| (name, PathBuf::from(root).join(&path)))
    };
    browsers.into_iter().flat_map(under_roots).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// What each client passes of the variables that the look-ups read.
    const CLIENTS: [&[&str]; 3] = [
        // The TypeScript SDK
        &["LOCALAPPDATA", "SYSTEMDRIVE", "USERPROFILE", "PROGRAMFILES"],
        // The Python SDK
        &["LOCALAPPDATA", "USERPROFILE", "PATHEXT", "PROGRAMFILES", "PROGRAMFILES(X86)"],
        // One that passes less than either
        &["LOCALAPPDATA", "SYSTEMDRIVE", "USERPROFILE"],
    ];

    fn native(path: &str) -> OsString {
        path.replace('\\', MAIN_SEPARATOR_STR).into()
    }

    fn completed(passed: &[&str]) -> BTreeMap<&'static str, OsString> {
        let machine = [
            ("SYSTEMDRIVE", "D:"),
            ("USERPROFILE", r"E:\Zoë B"),
            ("LOCALAPPDATA", r"E:\Zoë B\AppData\Local"),
            ("PATHEXT", ".EXE;.CMD;.PY"),
            ("PROGRAMFILES", r"D:\Program Files"),
            ("PROGRAMFILES(X86)", r"D:\Program Files (x86)"),
            ("DOCKER_CONFIG", r"E:\docker"),
        ];
        let passed = machine.into_iter().filter(|(name, _)| passed.contains(name));
        let mut variables = BTreeMap::from_iter(passed.map(|(name, value)| (name, native(value))));
        variables.extend(missing_variables(|name| variables.get(name).cloned()));
        variables
    }

    #[test]
    fn every_clients_variables_lead_to_the_browsers_npm_and_dockers_logins() {
        for variables in CLIENTS.map(completed) {
            let found = browsers(|name| variables.get(name).cloned());
            for (name, path) in [
                ("msedge", r"D:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe"),
                ("chrome", r"D:\Program Files\Google\Chrome\Application\chrome.exe"),
                ("chrome", r"E:\Zoë B\AppData\Local\Google\Chrome\Application\chrome.exe"),
            ] {
                assert!(found.contains(&(name, native(path).into())), "no {path} in {found:?}");
            }
            let extensions = variables["PATHEXT"].to_string_lossy();
            assert!(extensions.contains(".EXE") && extensions.contains(".CMD"));
            assert_eq!(variables["DOCKER_CONFIG"], native(r"E:\Zoë B\.docker"));
        }
    }

    #[test]
    fn what_was_passed_stays_and_nothing_need_be() {
        let variables = completed(&["PATHEXT", "DOCKER_CONFIG", "USERPROFILE"]);
        assert_eq!(variables["PATHEXT"], ".EXE;.CMD;.PY");
        assert_eq!(variables["DOCKER_CONFIG"], native(r"E:\docker"));
        assert_eq!(completed(&[])["PROGRAMFILES(X86)"], native(r"C:\Program Files (x86)"));
    }
}
