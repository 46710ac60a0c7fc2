//! Finding an installed browser.

use std::path::PathBuf;

use crate::platform;

/// In order of preference, each with upstream's name for it and its commands.
const BROWSERS: [(&str, &[&str]); 3] = [
    ("chrome", &["google-chrome", "google-chrome-stable"]),
    ("chromium", &["chromium", "chromium-browser"]),
    ("msedge", &["microsoft-edge", "microsoft-edge-stable"]),
];

/// The name and program of the browser that is `wanted`, or else of any.
pub fn find(wanted: Option<&str>) -> Option<(&'static str, PathBuf)> {
    let locations = platform::browser_locations();
    let mut candidates =
        BROWSERS.into_iter().filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name));
    candidates.find_map(|(name, commands)| {
        let on_path = commands.iter().find_map(|command| which::which(command).ok());
        let installed = || {
            locations
                .iter()
                .find(|(of, path)| *of == name && path.is_file())
                .map(|(_, path)| path.clone())
        };
        Some((name, on_path.or_else(installed)?))
    })
}
