//! Reading a `.env` file as people write it.

use std::path::Path;

use anyhow::Result;

use crate::text;

const QUOTES: [char; 2] = ['"', '\''];

/// The line number, name and value of each assignment. Nothing enters the environment.
pub fn read_dotenv(path: &Path) -> Result<Vec<(usize, String, String)>> {
    let source = text::read_file(path)?.replace("\r\n", "\n").replace('\r', "\n");
    let (mut assignments, mut end, mut value_end) = (Vec::new(), 0, 0);
    for (index, line) in source.split_inclusive('\n').enumerate() {
        let is_in_value = end < value_end;
        end += line.len();
        let line = line.trim_start();
        let line =
            ["export ", "set "].iter().find_map(|word| line.strip_prefix(word)).unwrap_or(line);
        let Some((name, written)) = line.split_once('=') else { continue };
        if is_in_value || line.starts_with('#') {
            continue;
        }
        let start = end - written.trim_start_matches([' ', '\t']).len();
        let value = match quoted(&source[start..]) {
            Some(quoted) => {
                value_end = start + quoted.len();
                unquote(quoted)
            }
            None => before_comment(written).trim().trim_matches(QUOTES).into(),
        };
        assignments.push((index + 1, name.trim().to_owned(), value));
    }
    Ok(assignments)
}

/// The value in quotes that `text` starts with, which may take several lines, as a key does.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
    let mut ends = text.match_indices(quote).skip(1).map(|(at, _)| at);
    let last = ends.find(|&at| quote == '\'' || !text[..at].ends_with('\\'))?;
    let (quoted, rest) = text.split_at(last + 1);
    let after = rest.lines().next().unwrap_or_default().trim();
    (after.is_empty() || after.starts_with('#')).then_some(quoted)
}

fn unquote(quoted: &str) -> String {
    // dotenvy would expand `$NAME` from the environment.
    let line = format!("X={quoted}");
    let parsed = (!quoted.contains('$')).then(|| dotenvy::from_read_iter(line.as_bytes()).next());
    parsed
        .flatten()
        .and_then(Result::ok)
        .map_or_else(|| quoted[1..quoted.len() - 1].into(), |(_, value)| value)
}

fn before_comment(written: &str) -> &str {
    let mut marks = written.match_indices('#').map(|(at, _)| at);
    marks.find(|&at| written[..at].ends_with([' ', '\t'])).map_or(written, |at| &written[..at])
}
