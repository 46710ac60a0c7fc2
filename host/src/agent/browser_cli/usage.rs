//! The commands that a model may run. One list both tells it of them and checks what it sends.

use crate::agent::policy::refusal_to_open;
use crate::text;

/// A command in the parts that a CLI is given.
#[derive(Debug, PartialEq)]
pub struct Checked {
    /// The command's name, and then its options.
    pub head: Vec<String>,
    /// What follows `--`, so that no value can pass for an option.
    pub values: Vec<String>,
}

/// Each line of `usage` is a command in lower case, its VALUES, its [OPTIONAL] ones and `--options`.
pub fn check(usage: &str, words: &[String]) -> Result<Checked, String> {
    let name_of = |line: &str| -> Vec<String> {
        let is_name = |word: &&str| word.starts_with(|c: char| c.is_ascii_lowercase());
        line.split(' ').take_while(is_name).map(String::from).collect()
    };
    let line = usage.lines().find(|line| words.starts_with(&name_of(line))).ok_or_else(|| {
        let given = text::clip(words.first().map_or("", String::as_str), 60);
        let all = usage.trim().replace('\n', "; ");
        format!("{given:?} is not a command here. Give each word as an item of its own: {all}")
    })?;
    let mut head = name_of(line);
    let (options, slots): (Vec<_>, Vec<_>) =
        line.split(' ').skip(head.len()).partition(|word| word.starts_with("--"));
    let (given, values): (Vec<_>, Vec<_>) =
        words[head.len()..].iter().cloned().partition(|word| word.starts_with("--"));

    let is_offered = |given: &String| {
        options.iter().any(|option| match option.split_inclusive('=').next() {
            Some(name) if name.ends_with('=') => given.starts_with(name),
            _ => given == option,
        })
    };
    let required = slots.iter().filter(|slot| !slot.starts_with('[')).count();
    if !given.iter().all(is_offered) || !(required..=slots.len()).contains(&values.len()) {
        return Err(format!("Nothing ran. The usage is: {line}"));
    }
    let mut addresses = slots.iter().zip(&values).filter(|(slot, _)| slot.contains("URL"));
    if let Some(reason) = addresses.find_map(|(_, address)| refusal_to_open(address)) {
        return Err(reason);
    }
    head.extend(given);
    Ok(Checked { head, values })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(line: &str) -> Result<Checked, String> {
        let words: Vec<_> = line.split_whitespace().map(String::from).collect();
        check("tab new [URL]\nfill REF TEXT\nshot --full --depth=N\n", &words)
    }

    #[test]
    fn a_value_is_never_an_option() {
        assert_eq!(checked("fill e1 -s=other").unwrap().values, ["e1", "-s=other"]);
        assert_eq!(checked("shot --depth=2 --full").unwrap().head, ["shot", "--depth=2", "--full"]);
    }

    #[test]
    fn what_is_not_listed_is_refused() {
        let refused = [
            "",
            "tab",
            "install",
            "shot a.png",
            "shot --filename=a",
            "shot --full=1",
            "fill e1",
            "tab new file:///a",
        ];
        for line in refused {
            assert!(checked(line).is_err(), "{line}");
        }
    }
}
