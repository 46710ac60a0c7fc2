//! The steps of `pwproxy browser batch`: a verb to a line, or `browser_batch`'s own JSON.

use std::io::{IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};

use super::words;
use crate::server::local::shell::Step;

const MAX_BYTES: u64 = 16 << 20;

const HOW: &str = "batch reads its steps from standard input, one to a line, as in: \
                   printf 'type e3 Ada\\nclick e4\\n' | pwproxy browser batch";

pub fn read_into(batch: &mut Step) -> Result<()> {
    ensure!(!std::io::stdin().is_terminal(), HOW);
    let mut text = String::new();
    std::io::stdin().take(MAX_BYTES + 1).read_to_string(&mut text).context("standard input")?;
    ensure!(text.len() as u64 <= MAX_BYTES, "the steps are over the limit of 16 MiB.");
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('[') {
        let steps = serde_json::from_str(text).context("the steps are not valid JSON")?;
        batch.arguments.insert("steps".into(), steps);
        return Ok(());
    }
    let mut lines = (1..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        let mut line = line.to_owned();
        let words = loop {
            match shlex::split(&line) {
                Some(words) => break words,
                None => {
                    let (_, next) = lines
                        .next()
                        .with_context(|| format!("line {number}: a quote is not closed."))?;
                    line.extend(["\n", next]);
                }
            }
        };
        batch.steps.extend(step(&words).with_context(|| format!("line {number}"))?);
    }
    ensure!(!batch.steps.is_empty(), HOW);
    Ok(())
}

fn step(words: &[String]) -> Result<Option<Step>> {
    let whole_command = ["pwproxy", "browser"].map(String::from);
    let [verb, rest @ ..] = words.strip_prefix(&whole_command).unwrap_or(words) else {
        return Ok(None);
    };
    if ["batch", "close", "read", "tools"].contains(&verb.as_str()) {
        bail!("{verb} cannot be a step. Run it by itself. `look` and `find` can be steps.");
    }
    ensure!(
        !verb.starts_with("--"),
        "a step starts with its verb. Give --session and --json to `batch` itself."
    );
    let (mut step, _) = words::parse(verb, rest, &|_| None)?;
    if let Some(file) = super::take_file(&mut step) {
        step.arguments.insert("filename".into(), file.into());
    }
    Ok(Some(step))
}
