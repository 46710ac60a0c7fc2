//! What a CLI printed, and the files that it points to, as a reply.

use std::path::Path;
use std::process::Output;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::chain::{Block, Reply};

/// The file in the CLI's home that it is told to write a screenshot to.
pub const SCREENSHOT: &str = "screenshot.png";

/// Where playwright-cli puts the page after an action.
const SNAPSHOTS: &str = ".playwright-cli";

pub fn text(printed: &Output) -> String {
    String::from_utf8_lossy(&[&printed.stdout[..], &printed.stderr].concat()).trim().into()
}

pub fn reply(printed: &Output, home: &Path) -> Reply {
    let (text, screenshot) = (text(printed), home.join(SCREENSHOT));
    if let Ok(image) = std::fs::read(&screenshot) {
        let _ = std::fs::remove_file(screenshot);
        let image = json!({ "type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(image) });
        let mut reply = Reply::new("The screenshot was taken.");
        reply.blocks.push(Block::from_json(image));
        return reply;
    }
    let line = |line: &str| match line.strip_prefix("### ") {
        // Plugins would take these headings for upstream's, and drop what is under them.
        Some(heading) => format!("{heading}:"),
        None => linked_snapshot(line, home).unwrap_or_else(|| line.into()),
    };
    let says_error = ["### Error", "error: "].iter().any(|start| text.starts_with(start));
    Reply {
        is_error: says_error || !printed.status.success(),
        ..Reply::new(&text.lines().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// The model cannot read files. A page could forge the line, so only a name is taken from it.
fn linked_snapshot(line: &str, home: &Path) -> Option<String> {
    let name = Path::new(line.strip_prefix("- [Snapshot](")?.strip_suffix(')')?).file_name()?;
    std::fs::read_to_string(home.join(SNAPSHOTS).join(name)).ok()
}
