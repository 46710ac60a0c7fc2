//! A text as pieces of an earlier one, and what is new between them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Piece {
    New(String),
    /// A range of the earlier text's bytes.
    Kept(usize, usize),
}

/// About what a piece takes in JSON, beside its text.
const PIECE_BYTES: usize = 20;

/// Where each line of a text starts, by its hash.
pub struct Lines(HashMap<u64, usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let mut start = 0;
        let place = |line: &str| {
            start += line.len();
            (xxh3_64(line.as_bytes()), start - line.len())
        };
        Self(text.split_inclusive('\n').map(place).collect())
    }
}

/// Nothing if the pieces would take more than `most` bytes. Only lines that differ are looked up.
pub fn between(base: &str, lines: &Lines, mut text: &str, most: usize) -> Option<Vec<Piece>> {
    let (mut pieces, mut size) = (Vec::new(), 0);
    while let Some(line) = text.split_inclusive('\n').next() {
        let start = lines.0.get(&xxh3_64(line.as_bytes())).copied();
        let start = start.filter(|&start| base[start..].starts_with(line));
        let taken = start.map_or(line.len(), |start| whole_lines_in_common(&base[start..], text));
        match (start, pieces.last_mut()) {
            (Some(start), _) => pieces.push(Piece::Kept(start, start + taken)),
            (None, Some(Piece::New(new))) => new.push_str(line),
            (None, _) => pieces.push(Piece::New(line.into())),
        }
        size += if start.is_some() { PIECE_BYTES } else { line.len() };
        if size > most {
            return None;
        }
        text = &text[taken..];
    }
    Some(pieces)
}

fn whole_lines_in_common(base: &str, text: &str) -> usize {
    const BLOCK: usize = 1024;
    let (base, text) = (base.as_bytes(), text.as_bytes());
    let blocks = base.chunks_exact(BLOCK).zip(text.chunks_exact(BLOCK));
    let mut same = BLOCK * blocks.take_while(|(one, other)| one == other).count();
    same += base[same..].iter().zip(&text[same..]).take_while(|(one, other)| one == other).count();
    if same == text.len() {
        return same;
    }
    text[..same].iter().rposition(|&byte| byte == b'\n').map_or(same, |end| end + 1)
}

/// Nothing if a range is not one of `base`, or the result would be over `most` bytes.
pub fn apply(pieces: &[Piece], base: &str, most: usize) -> Option<String> {
    pieces.iter().try_fold(String::new(), |whole, piece| {
        let text = match piece {
            Piece::New(text) => text,
            Piece::Kept(start, end) => base.get(*start..*end)?,
        };
        (whole.len() + text.len() <= most).then(|| whole + text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_edit_of_a_text_is_made_again_from_few_pieces() {
        let base = String::from_iter((0..500).map(|number| format!("línea {number}\n"))) + "end";
        let edited = [
            base.clone(),
            base.replace("línea 250\n", "lìnea 250\n"),
            base.replace("línea 7\n", "") + "línea 7\n",
            format!("first\n{base}ing"),
            base[..base.len() - 1].into(),
            String::new(),
        ];
        for text in edited {
            let pieces = between(&base, &Lines::of(&base), &text, 100).unwrap();
            assert_eq!(apply(&pieces, &base, usize::MAX), Some(text));
        }
        assert_eq!(between(&base, &Lines::of(&base), &base.to_uppercase(), 100), None);
    }
}
