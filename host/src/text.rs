//! Text as people write and read it.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{DecoderResult, UTF_8};

/// No tokenizer is built in, so tokens are estimated from bytes.
pub const BYTES_PER_TOKEN: i64 = 4;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Reads a file that a person may have saved, in UTF-8 or UTF-16, with or without a byte order mark.
pub fn read_file(path: &Path) -> Result<String> {
    decode(&read_bytes(path)?).with_context(|| path.display().to_string())
}

/// The same, with U+FFFD for what is not text.
pub fn read_file_leniently(path: &Path) -> Result<String> {
    Ok(UTF_8.decode(&read_bytes(path)?).0.into())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let size = fs_err::metadata(path)?.len();
    ensure!(size <= MAX_FILE_BYTES, "{} is larger than the limit of 16 MiB", path.display());
    Ok(fs_err::read(path)?)
}

fn decode(bytes: &[u8]) -> Result<String> {
    let mut decoder = UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length(bytes.len()).context("the file is too large")?;
    let mut text = String::with_capacity(room);
    let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    let encoding = decoder.encoding();
    match result {
        DecoderResult::InputEmpty => Ok(text),
        // A tool that knows no UTF-16 may have added a newline of one byte.
        DecoderResult::Malformed(1, _) if encoding != UTF_8 => Ok(text),
        _ => {
            let line = line_of(&text, text.len());
            bail!("line {line} is not {}; save the file as UTF-8", encoding.name())
        }
    }
}

/// Encodes the new text of a file as its `old` bytes were, with the same byte order mark.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match old {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into(),
        _ => text.into(),
    }
}

/// The line, counted from 1, that holds a byte of `text`.
pub fn line_of(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset.min(text.len())].split(|byte| *byte == b'\n').count()
}

/// ` Did you mean `x`?` for the known word nearest to a misspelt one, or nothing if none is near.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = clip(word, 100).to_lowercase();
    let likeness =
        |other: &str| strsim::normalized_damerau_levenshtein(&word, &other.to_lowercase());
    known
        .into_iter()
        .map(|other| (likeness(other), other))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, other)| format!(" Did you mean `{other}`?"))
}

/// The start of `text`, of at most about `max_bytes`, with a mark where it was cut.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into()
}

/// Adds lines below `text`, with no blank line if either is empty.
pub fn add_line(text: &mut String, lines: &str) {
    if !text.is_empty() && !lines.is_empty() {
        text.push('\n');
    }
    text.push_str(lines);
}

/// Text from a page or a plugin, without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// An age in its largest unit, such as `3 min`.
pub fn age(seconds: u64) -> String {
    match seconds {
        ..120 => format!("{seconds} s"),
        120..7_200 => format!("{} min", seconds / 60),
        7_200..172_800 => format!("{} h", seconds / 3_600),
        _ => format!("{} days", seconds / 86_400),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_and_utf16_read_like_plain_text() {
        assert_eq!(decode(b"\xef\xbb\xbfa=1").unwrap(), "a=1");
        assert_eq!(decode(b"\xff\xfea\0=\0\xe9\0").unwrap(), "a=é");
        assert_eq!(decode(b"\xfe\xff\0a").unwrap(), "a");
        assert_eq!(decode(b"\xff\xfea\0\n").unwrap(), "a");
        assert!(decode(b"\xff\xfe\0\xd8").unwrap_err().to_string().contains("UTF-16"));
        assert!(decode(b"a\n\xe9").unwrap_err().to_string().contains("line 2"));
    }

    #[test]
    fn a_replacement_character_in_a_file_is_text_like_any_other() {
        assert_eq!(decode(b"\xff\xfe\xfd\xffa\0\n").unwrap(), "\u{fffd}a");
        assert!(decode(b"\xef\xbf\xbd\n\n\xe9").unwrap_err().to_string().contains("line 3"));
    }

    #[test]
    fn clipping_keeps_characters_whole() {
        assert_eq!(clip("aé", 2), "a…");
        assert_eq!(clip("aé", 3), "aé");
    }

    #[test]
    fn only_near_words_are_suggested() {
        assert_eq!(did_you_mean("shirnk", ["diff", "shrink"]), " Did you mean `shrink`?");
        assert_eq!(did_you_mean("zebra", ["diff", "shrink"]), "");
    }
}
