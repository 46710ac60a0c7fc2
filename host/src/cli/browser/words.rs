//! From a verb's words to its call. Text may look like a flag, so these are not left to clap.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Number, Value};

use super::verbs::{self, Kind, Part, VERBS, Verb};
use crate::chain::JsonObject;
use crate::cli::call::by_name;
use crate::server::local::shell::Step;
use crate::text::{clip, did_you_mean};

const DIRECTIONS: [&str; 6] = ["down", "up", "left", "right", "top", "bottom"];

/// Whether a flag that is not a verb's takes a value, if there is such a flag.
pub type OtherFlags<'a> = &'a dyn Fn(&str) -> Option<bool>;

#[derive(Default)]
struct Sorted {
    placed: Vec<String>,
    arguments: JsonObject,
    other_flags: Vec<String>,
}

/// The call, and the flags among `words` that are for pwproxy or Playwright MCP.
pub fn parse(name: &str, words: &[String], others: OtherFlags) -> Result<(Step, Vec<String>)> {
    let Some(verb) = verbs::named(name) else {
        let Sorted { placed, other_flags, .. } = sort(&[], words, others, None)?;
        let step = by_name(name, &placed).map_err(|error| {
            let nearest = did_you_mean(name, VERBS.iter().map(|verb| verb.name));
            anyhow!("{name:?} is not a verb.{nearest} If it is a tool, {error}.")
        })?;
        ensure!(
            step.tool == "resume_session" || step.words.iter().all(|(key, _)| key != "session_id"),
            "sessions have names here, as in --session NAME. `pwproxy call` takes a session_id."
        );
        return Ok((step, other_flags));
    };
    let attempt = |text_at| {
        let Sorted { placed, mut arguments, other_flags } =
            sort(verb.parts, words, others, text_at)?;
        place(verb, placed, &mut arguments)?;
        adjust(verb, &mut arguments)?;
        anyhow::Ok((Step { tool: verb.tool.into(), arguments, ..Default::default() }, other_flags))
    };
    // If the words make no sense otherwise, what stands where the text belongs is the text.
    let text_at = verb.places().position(|(name, ..)| name.contains("TEXT") || *name == "VALUE...");
    let needs_text = verb.places().any(|(name, ..)| ["TEXT", "VALUE..."].contains(name));
    attempt(None)
        .or_else(|error| attempt(text_at.filter(|_| needs_text)).map_err(|_| error))
        .map_err(|error| anyhow!("{error}\nUsage: pwproxy browser {}", verb.usage()))
}

fn sort(
    parts: &[Part],
    words: &[String],
    others: OtherFlags,
    text_at: Option<usize>,
) -> Result<Sorted> {
    let (mut sorted, mut rest) = (Sorted::default(), words.iter());
    while let Some(word) = rest.next() {
        if !word.starts_with("--") || text_at == Some(sorted.placed.len()) {
            sorted.placed.push(word.clone());
            continue;
        }
        if word == "--" {
            sorted.placed.extend(rest.cloned());
            break;
        }
        let (flag, attached) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
        let mut value = || {
            let value = attached.or_else(|| rest.next().map(String::as_str));
            value.with_context(|| format!("{flag} needs a value."))
        };
        match (parts.iter().find(|(name, ..)| *name == flag), others(&flag[2..])) {
            (Some((_, argument, Kind::Switch)), _) => {
                ensure!(attached.is_none(), "{flag} takes no value.");
                sorted.arguments.insert((*argument).into(), true.into());
            }
            (Some(&(_, argument, kind)), _) => {
                let value = value()?;
                let value = if kind == Kind::Number { number(flag, value)? } else { value.into() };
                sorted.arguments.insert(argument.into(), value);
            }
            (None, Some(true)) => sorted.other_flags.push(format!("{flag}={}", value()?)),
            (None, Some(false)) => sorted.other_flags.push(word.clone()),
            (None, None) => {
                // A batch's step has only its verb's flags.
                let shared = ["--session", "--json"].into_iter();
                let shared = shared.filter(|it| others(&it[2..]).is_some());
                let ours = parts.iter().map(|(name, ..)| *name).chain(shared);
                let mut advice = did_you_mean(flag, ours);
                if parts.iter().any(|(name, ..)| *name == "[TEXT]") {
                    advice += " If it is the text, put `--` before it.";
                }
                bail!("{} is not a flag here.{advice}", clip(flag, 60));
            }
        }
    }
    Ok(sorted)
}

fn number(what: &str, text: &str) -> Result<Value> {
    let number = text.parse::<Number>().ok();
    Ok(number.with_context(|| format!("{what} takes a number, not {:?}.", clip(text, 60)))?.into())
}

fn place(verb: &Verb, words: Vec<String>, arguments: &mut JsonObject) -> Result<()> {
    let mut words = words.into_iter();
    for &(name, argument, kind) in verb.places() {
        let Some(word) = words.next() else {
            ensure!(name.starts_with('['), "{name} is missing.");
            break;
        };
        let value = match kind {
            Kind::List => [word].into_iter().chain(words.by_ref()).collect(),
            _ => word.into(),
        };
        arguments.insert(argument.into(), value);
    }
    match words.next() {
        Some(extra) => {
            bail!("{:?} is one word too many. Quote text that has spaces.", clip(&extra, 60))
        }
        None => Ok(()),
    }
}

/// The few cases in which a word's place does not say which argument it is.
fn adjust(verb: &Verb, arguments: &mut JsonObject) -> Result<()> {
    let text = |name: &str| arguments.get(name).and_then(Value::as_str).map(String::from);
    let is_direction = |word: &String| DIRECTIONS.contains(&word.as_str());
    match verb.name {
        "scroll" if text("target").as_ref().is_some_and(is_direction) => {
            let direction = arguments.shift_remove("target").unwrap_or_default();
            let target = arguments.insert("direction".into(), direction);
            arguments.extend(target.map(|target| ("target".into(), target)));
        }
        "wait" if arguments.keys().all(|name| name == "timeout") => {
            arguments.insert("quiet".into(), true.into());
        }
        "find" if text("text").as_deref().is_some_and(is_pattern) => {
            let pattern = arguments.shift_remove("text").unwrap_or_default();
            arguments.insert("regex".into(), pattern);
        }
        "tabs" => match (text("action").as_deref(), text("url")) {
            (None, _) => drop(arguments.insert("action".into(), "list".into())),
            (Some("list" | "close"), None) | (Some("new"), _) => {}
            (Some(action @ ("select" | "close")), index) => {
                arguments.shift_remove("url");
                arguments.insert("index".into(), number(action, &index.unwrap_or_default())?);
            }
            _ => bail!("the action is one of: list, new [URL], select N, close [N]."),
        },
        "dialog" => match text("accept").as_deref() {
            Some(answer @ ("accept" | "dismiss")) => {
                arguments["accept"] = (answer == "accept").into()
            }
            _ => bail!("the answer is accept or dismiss."),
        },
        "screenshot" => {
            let file = text("file").unwrap_or_default().to_lowercase();
            let kind = match file.rsplit('.').next() {
                Some("jpg" | "jpeg") => "jpeg",
                Some("webp") => "webp",
                Some("png" | "") => return Ok(()),
                _ => {
                    bail!("FILE must end in .png, .jpg or .webp. An element is given as --target.")
                }
            };
            arguments.insert("type".into(), kind.into());
        }
        _ => {}
    }
    Ok(())
}

fn is_pattern(text: &str) -> bool {
    let parts = text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
    parts.is_some_and(|(pattern, flags)| !pattern.is_empty() && ["", "i"].contains(&flags))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parsed(line: &str) -> Result<(Value, String)> {
        let words = shlex::split(line).unwrap();
        let others = |flag: &str| ["json", "session"].contains(&flag).then_some(flag == "session");
        let (step, flags) = parse(&words[0], &words[1..], &others)?;
        Ok((step.arguments.into(), flags.join(" ")))
    }

    #[test]
    fn text_is_taken_as_it_is() {
        for text in ["-5", "--force", "--submit", "--json", "--session", "--", "a=b", "1.0", ""] {
            let found = parsed(&format!("type --session b e3 '{text}'")).unwrap();
            assert_eq!(found, (json!({ "target": "e3", "text": text }), "--session=b".into()));
        }
        let submitted = json!({ "target": "e3", "text": "--x", "submit": true });
        for line in ["type e3 --x --submit", "type e3 --submit -- --x", "type --submit e3 --x"] {
            assert_eq!(parsed(line).unwrap().0, submitted, "{line}");
        }
    }

    #[test]
    fn words_find_their_arguments() {
        for (line, arguments) in [
            ("scroll up", json!({ "direction": "up" })),
            ("scroll top e4", json!({ "direction": "top", "target": "e4" })),
            (
                "scroll e4 top --screens 0.5",
                json!({ "direction": "top", "target": "e4", "screens": 0.5 }),
            ),
            ("wait", json!({ "quiet": true })),
            ("tabs select 1", json!({ "action": "select", "index": 1 })),
            ("select e1 a b", json!({ "target": "e1", "values": ["a", "b"] })),
            ("find /usr/bin", json!({ "text": "/usr/bin" })),
            ("find /a.c/", json!({ "regex": "/a.c/" })),
            ("dialog dismiss", json!({ "accept": false })),
        ] {
            assert_eq!(parsed(line).unwrap().0, arguments, "{line}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (line, said) in [
            ("click", "TARGET is missing.\nUsage: pwproxy browser click TARGET"),
            ("type e3 two words", "\"words\" is one word too many"),
            ("type e3 a --sumbit", "Did you mean `--submit`?"),
            ("dialog accept --force", "put `--` before it"),
            ("read --page two", "--page takes a number"),
            ("clik e3", "Did you mean `click`?"),
            ("screenshot e3", "--target"),
            ("tabs 1", "select N"),
        ] {
            let error = parsed(line).unwrap_err().to_string();
            assert!(error.contains(said), "{line}: {error}");
        }
    }
}
