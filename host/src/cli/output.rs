//! Printing for a person or a script. A closed pipe, as after `| head`, is no error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::text;

/// Prints a line, with control characters made harmless.
pub fn say(line: impl AsRef<str>) {
    let _ = writeln!(std::io::stdout(), "{}", text::printable(line.as_ref()));
}

/// Prints to standard error, so that it never mixes with what a script reads.
pub fn warn(line: impl Display) {
    labelled(anstream::stderr(), Tone::Doubtful, "warning:", &format!("{line:#}"));
}

pub fn error(line: impl Display) {
    labelled(anstream::stderr(), Tone::Bad, "error:", &format!("{line:#}"));
}

/// Prints a line that starts with how something went.
pub fn verdict(tone: Tone, label: &str, line: &str) {
    labelled(anstream::stdout(), tone, label, line);
}

pub enum Tone {
    Good,
    Doubtful,
    Bad,
    Faint,
}

/// anstream takes the colour out again unless the stream is a terminal and `NO_COLOR` is unset.
fn labelled(mut stream: impl Write, tone: Tone, label: &str, line: &str) {
    let style = match tone {
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Doubtful => AnsiColor::Yellow.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
        Tone::Faint => Style::new().dimmed(),
    };
    let _ = writeln!(stream, "{style}{label}{style:#} {}", text::printable(line));
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> std::io::Result<bool> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

pub fn json(value: &impl Serialize) {
    let _ = writeln!(std::io::stdout(), "{:#}", serde_json::json!(value));
}

/// Prints aligned columns. Those whose heading ends in a space are aligned to the right.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> =
        [headings.map(|heading| heading.trim_end().to_owned())].into_iter().chain(rows).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
    };
    let widths: [usize; N] = std::array::from_fn(width);
    for row in &rows {
        let cell = |column: usize| {
            let (text, width) = (row[column].replace(['\n', '\t'], " "), widths[column].min(1_000));
            if headings[column].ends_with(' ') {
                format!("{text:>width$}")
            } else {
                format!("{text:<width$}")
            }
        };
        say((0..N).map(cell).collect::<Vec<_>>().join("  ").trim_end());
    }
}

/// `12,345`
pub fn thousands(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if number < 0 { "-" } else { "" }, groups.join(","))
}
