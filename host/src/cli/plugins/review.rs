//! Showing the user what they are about to approve, and asking.

use std::io::IsTerminal;

use anyhow::{Result, ensure};

use super::capabilities;
use super::summary::one_line;
use crate::cli::output::say;
use crate::pipeline::fetch::without_credentials;
use crate::pipeline::{Finding, Survey, not_granted};

/// Shows a plugin that is not built in, and what its entry grants.
pub fn show_plugin(finding: &Finding) {
    let (entry, manifest) = (finding.entry, finding.loaded().map(|found| &found.manifest));
    let about = manifest.map(|found| format!("{}  {}", found.version, found.description));
    say(one_line(&format!(
        "{} {}",
        entry.id(),
        about.as_deref().unwrap_or("(not downloaded yet)")
    )));
    let source = without_credentials(entry.source.as_deref().unwrap_or_default());
    say(format!("  Source: {}", one_line(&source)));
    let digest = finding.digest.as_deref();
    say(format!(
        "  SHA-256: {}",
        digest.unwrap_or("not in the lock file; it will be pinned to what is served now")
    ));
    let tools = manifest.iter().flat_map(|found| &found.tools);
    let tools: Vec<_> = tools.map(|tool| tool.name.as_str()).collect();
    if !tools.is_empty() {
        say(format!("  Adds tools: {}", tools.join(", ")));
    }
    let seen = entry
        .tools
        .as_ref()
        .map_or("every call".into(), |only| format!("calls of {}", only.join(", ")));
    say(format!("  It sees {}, and can answer or change the reply.", one_line(&seen)));
    capabilities::show("Capabilities to grant", &entry.allow);
    let withheld = manifest.map(|found| not_granted(&found.capabilities, &entry.allow));
    if let Some(withheld) = withheld.filter(|withheld| !withheld.is_empty()) {
        capabilities::show("Wanted, and not granted", &withheld);
    }
}

/// Shows a file that is not approved yet. Its choice and config of built-ins is a policy too.
pub fn show_file(survey: &Survey) {
    say(format!("{} is not approved yet. Its chain is:", survey.origin));
    let mut enabled = survey.file.entries.iter().filter(|entry| entry.is_enabled()).peekable();
    if enabled.peek().is_none() {
        say("  empty");
    }
    for entry in enabled {
        let config =
            if entry.config.is_empty() { String::new() } else { entry.config_json().to_string() };
        let plugin =
            if entry.name == entry.id() { String::new() } else { format!("({})", entry.name) };
        say(format!("  {}", one_line(&format!("{} {plugin} {config}", entry.id()))));
    }
}

/// Asks on the terminal, unless a flag has `answered`. `flags` tells a script what it can pass.
pub fn confirm(question: &str, answered: bool, flags: &str) -> Result<()> {
    if answered {
        return Ok(());
    }
    ensure!(
        std::io::stdin().is_terminal(),
        "this needs your approval, and there is no terminal to ask on. Pass {flags}. Nothing was changed."
    );
    ensure!(crate::cli::output::confirm(question)?, "not approved. Nothing was changed.");
    Ok(())
}
