//! JavaScript writes half of an emoji as a lone `\ud83d`, which Rust's strings cannot hold.
//! Claude Code's config has such text, so it is hidden from the parser and put back afterwards.

/// Unicode reserves this for a program's own use.
const MARK: char = '\u{fdd0}';

pub fn hide(source: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let source = source.replace(MARK, &format!("{MARK}="));
    let (mut hidden, mut rest) = (String::new(), source.as_str());
    while let Some(at) = rest.find('\\') {
        hidden += &rest[..at];
        rest = &rest[at..];
        let length = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                hidden.push(MARK);
                rest = &rest[1..];
                continue;
            }
            _ if rest.starts_with(r"\\") => 2,
            _ => 1,
        };
        hidden += &rest[..length];
        rest = &rest[length..];
    }
    hidden + rest
}

pub fn restore(hidden: &str) -> String {
    hidden.replace(&format!("{MARK}u"), r"\u").replace(&format!("{MARK}="), &MARK.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_halves_are_hidden_and_all_comes_back() {
        for whole in [r#""\ud83d\ude00""#, r#""\\ud83d""#, r#""\u00e9\n""#] {
            assert_eq!(hide(whole), whole);
        }
        for odd in [r#""\ud83d cut""#, r#""\ude00\ud83d\ud83d\ude00""#, "\"\u{fdd0}u\u{fdd0}=\""] {
            serde_json::from_str::<String>(&hide(odd)).unwrap();
            assert_eq!(restore(&hide(odd)), odd);
        }
    }
}
