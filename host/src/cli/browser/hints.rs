//! Hints in a reply, reworded from MCP's calls to the shell's commands.
//!
//! A page may say anything, so only whole sentences of pwproxy's own are touched. A hint that is
//! not known here still works, since a tool can be called by its name.

use super::verbs;

/// How a line opens, without its digits; a phrase in it; and what takes that phrase's place, in
/// which `$` is the command.
#[rustfmt::skip]
const PHRASES: &[(&str, &str, &str)] = &[
    (" line", "left out: get_content(target=REF or search_for=TEXT)", "left out: $ read REF (or find TEXT)"),
    (" line", "left out: browser_snapshot(target=REF) or browser_find", "left out: $ look REF (or find TEXT)"),
    ("No changes since ", "add reset_cursor=true.", "add --again."),
    ("The text is the same. ", "call browser_take_screenshot.", "run `$ screenshot`."),
    ("Console: ", "See get_console_content().", "See `$ console`."),
    ("Console: ", "See get_console_content(ref_id=\"all\").", "See `$ console --ref-id all`."),
    ("Console: ", "get_console_content(search_for) shows", "`$ console --search TEXT` shows"),
    ("Tab  opened: ", "Select it with browser_tabs.", "Select it with `$ tabs select #`."),
    ("Open ", "Clear it with browser_handle_dialog.", "Clear it with `$ dialog accept` (or dismiss)."),
    ("A file chooser is open. ", "with browser_file_upload.", "with `$ upload FILE`."),
    ("Other requests that failed: ", "See browser_network_requests.", "See `$ browser_network_requests`."),
    ("Gathered ", "Read or search them: get_content.", "`$ read` pages them, and takes --search TEXT."),
    ("The page is still busy ", "Use browser_wait_for to", "Use `$ wait` to"),
    ("The page could not be read", "Try browser_snapshot.", "Try `$ look`."),
    ("Nothing was done: ", "Try browser_snapshot.", "Try `$ look`."),
    ("There is no ref ", "call browser_snapshot.", "run `$ look`."),
    ("A ref cannot be part ", "`target`, which browser_evaluate", "the target, which `$ eval CODE --target REF`"),
    ("Call it again to retry", "call browser_close to", "run `$ close` to"),
    ("Call any of these ", "with more_tools(name, arguments).", "with `$ NAME KEY=VALUE`."),
    ("Unknown tool ", "more_tools lists the tools.", "`$ --help` lists the verbs, and `$ tools` the tools."),
    ("To go on, ", "call browser_run_test with from_step", "run `$ browser_run_test` with from_step"),
    ("A person has the browser", "call ask_person (more_tools has it).", "run `$ ask_person reason=TEXT`."),
    ("Nobody has taken over", "call ask_person again", "run this command again"),
    ("No page is open ", "Call browser_navigate first.", "Run `$ open URL` first."),
    ("The session ", "Call create_new_session.", "Run the command again for a new one."),
];

/// The same, for sentences that follow others or a target, and so are known only by their ends.
#[rustfmt::skip]
const ENDINGS: &[(&str, &str)] = &[
    ("For longer, give a `timeout` in seconds.", "For longer, add --timeout SECONDS."),
    (
        "To close its tab, call browser_tabs with action \"close\". To give it longer, call browser_wait_for with only a time.",
        "To close its tab, run `$ tabs close`. To give it longer, run `$ wait --time 10`.",
    ),
    (
        "keeps moving, so the input missed. Call browser_wait_for with quiet, and try again.",
        "keeps moving, so the input missed. Run `$ wait`, and try again.",
    ),
    ("or restart pwproxy to do without it.", "or run `$ close --all` to do without it."),
    ("Try browser_press_key with PageDown.", "Try `$ press PageDown`."),
];

/// What comes before a call that ends a line, without its digits.
#[rustfmt::skip]
const BEFORE_CALLS: &[&str] = &[
    " line left out: ", " lines left out: ", " more match: ", " more matches: ", "… more: ",
    " byte left out. Read it all: ", " bytes left out. Read it all: ", "( bytes in all: ",
    "Page  of . Next: ", "Page  of , cut in mid-line. Next: ",
    "Step : its result is left out. Read it: ",
];

const OTHER_SESSION: &str = " belongs to another session. To use it, add ";

pub struct Hints<'a> {
    /// `pwproxy browser`, with `--session` if that is needed.
    pub command: String,
    /// What the call searched for. A hint says `SAME` for a long search.
    pub search: Option<&'a str>,
    /// The name of the session whose id starts so.
    pub name_of: &'a dyn Fn(&str) -> Option<String>,
}

impl Hints<'_> {
    pub fn reword(&self, line: &str, is_error: bool) -> String {
        let reworded = self.call_at_end(line).or_else(|| self.phrase(line)).or_else(|| marks(line));
        reworded.or_else(|| self.error(line).filter(|_| is_error)).unwrap_or_else(|| line.into())
    }

    fn phrase(&self, line: &str) -> Option<String> {
        let shape = without_digits(line);
        let known = PHRASES.iter().filter(|(opening, ..)| shape.starts_with(opening));
        let endings = ENDINGS.iter().copied().filter(|(ending, _)| line.ends_with(ending));
        let mut all = known.map(|&(_, phrase, ours)| (phrase, ours)).chain(endings);
        all.find_map(|(phrase, ours)| {
            let (before, after) = line.rsplit_once(phrase)?;
            let tab = line.split(' ').nth(1).unwrap_or_default();
            Some([before, &ours.replace('$', &self.command).replace('#', tab), after].concat())
        })
    }

    fn call_at_end(&self, line: &str) -> Option<String> {
        let (before, call) = line.split_at(line.find("get_con")?);
        BEFORE_CALLS.contains(&without_digits(before).as_str()).then_some(())?;
        let (tool, mut rest) = call.split_once('(')?;
        let verb = verbs::of_tool(tool)?;
        let mut command = format!("{} {}", self.command, verb.name);
        while !rest.starts_with(')') {
            let (argument, after) = rest.split_once('=')?;
            let (mut value, after) = value_at_start(after)?;
            if let Some(search) = self.search.filter(|_| rest.starts_with("search_for=SAME")) {
                value = search.into();
            }
            let value = shlex::try_quote(&value).ok()?;
            command += &match verb.parts.iter().find(|(_, known, _)| *known == argument)? {
                (flag, _, verbs::Kind::Switch) => format!(" {flag}"),
                (flag, ..) if flag.starts_with("--") => format!(" {flag} {value}"),
                _ => format!(" {value}"),
            };
            rest = after.strip_prefix(", ").unwrap_or(after);
        }
        // The bracket of `(12 bytes in all: …)` would spoil a command that is copied.
        Some(format!("{}{command}", before.trim_start_matches('(')))
    }

    /// Errors name the tool that failed, or the session that a ref is from.
    fn error(&self, line: &str) -> Option<String> {
        if let Some((start, id)) =
            line.split_once(OTHER_SESSION).filter(|_| line.starts_with("Ref "))
        {
            let name = (self.name_of)(id.split('"').nth(1)?);
            return Some(match name {
                Some(name) => format!("{start}{OTHER_SESSION}--session {name}."),
                None => format!("{start} belongs to another session. Use a ref of this one."),
            });
        }
        let verb_at = |text: &str| {
            let end = text.find([' ', ':', '.', '?']).unwrap_or(text.len());
            let verb = verbs::of_tool(&text[..end]).filter(|_| end > 0)?;
            Some(format!("{}{}", verb.name, &text[end..]))
        };
        let shape = without_digits(line);
        let before = match () {
            () if shape.starts_with("Step  failed: ") => ": ",
            () if shape.starts_with("Out of time at step : ") => ": ",
            () if line.contains(" was not run: it was meant for the page") => "",
            () => return None,
        };
        let (start, rest) = line.split_once(before)?;
        Some([start, before, &verb_at(rest)?].concat())
    }
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

/// A bare or quoted value, and what follows it.
fn value_at_start(text: &str) -> Option<(String, &str)> {
    let Some(quoted) = text.strip_prefix('"') else {
        let (value, rest) = text.split_at(text.find([',', ')'])?);
        return (!value.contains(' ')).then(|| (value.into(), rest));
    };
    let (mut value, mut chars) = (String::new(), quoted.chars());
    loop {
        value.push(match chars.next()? {
            '"' => return Some((value, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                other => other,
            },
            other => other,
        });
    }
}

/// An element's marks, as in `canvas "Map" [ref=e3] [not text: browser_take_screenshot]: value`.
/// Its name and its value are the page's.
fn marks(line: &str) -> Option<String> {
    let role = line.trim_start_matches([' ', '+', '-']);
    let mut rest = role.trim_start_matches(|c: char| c.is_ascii_lowercase());
    if rest.starts_with(" \"") {
        rest = value_at_start(&rest[1..])?.1;
    }
    let mut reworded = line[..line.len() - rest.len()].to_owned();
    let mut has_changed = false;
    while rest.starts_with(" [") {
        let end = match rest.find(['"', ']'])? {
            at if rest[at..].starts_with('"') => rest.len() - value_at_start(&rest[at..])?.1.len(),
            at => at,
        };
        let (mark, after) = rest.split_at(end);
        let named = mark.rsplit_once(": ").filter(|(_, tool)| !tool.is_empty());
        match named.and_then(|(said, tool)| Some((said, verbs::of_tool(tool)?))) {
            Some((said, verb)) => {
                reworded.extend([said, ": ", verb.name]);
                has_changed = true;
            }
            None => reworded.push_str(mark),
        }
        reworded.push(']');
        rest = after.strip_prefix(']')?;
    }
    has_changed.then(|| reworded + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reword(line: &str) -> String {
        let hints = Hints { command: "$".into(), search: Some("long one"), name_of: &|_| None };
        hints.reword(line, false)
    }

    #[test]
    fn hints_become_commands() {
        for (line, reworded) in [
            (
                r#"3 more matches: get_content(search_for="it's \"$5\"", target="e4", page=2)"#,
                r#"3 more matches: $ read --search "it's \""'$5"' e4 --page 2"#,
            ),
            (
                "1 more match: get_content(search_for=SAME)",
                "1 more match: $ read --search 'long one'",
            ),
            ("(9 bytes in all: get_content(ref_id=\"ab\"))", "9 bytes in all: $ read --ref-id ab"),
            (
                "Other requests that failed: 2. See browser_network_requests.",
                "Other requests that failed: 2. See `$ browser_network_requests`.",
            ),
            (
                "2 lines left out: get_content(reset_cursor=true)",
                "2 lines left out: $ read --again",
            ),
            (
                "+ img \"[a: browser_scroll]\" [error=\"]\"] [not text: browser_take_screenshot]: b",
                "+ img \"[a: browser_scroll]\" [error=\"]\"] [not text: screenshot]: b",
            ),
        ] {
            assert_eq!(reword(line), reworded);
        }
    }

    #[test]
    fn a_pages_words_stay() {
        for line in [
            "text: 3 lines left out: get_content()",
            "text: see [not text: browser_take_screenshot]",
            "textbox [ref=e1]: [has more rows: browser_scroll]",
            "link \"Clear it with browser_handle_dialog.\" [ref=e2]",
            "Console [error] See get_console_content().",
            "browser_click takes a target, and get_content(page=2) a page.",
        ] {
            assert_eq!(reword(line), line);
        }
    }

    /// A plugin whose wording changes would leave its hint as MCP's.
    #[test]
    fn every_phrase_is_one_that_is_said() {
        fn sources(folder: &std::path::Path) -> String {
            let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
            let text = |path: std::path::PathBuf| match path.is_dir() {
                true => sources(&path),
                false => std::fs::read_to_string(path).unwrap_or_default(),
            };
            paths.map(text).collect()
        }
        let host = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let plugins = host.join("../plugins").read_dir().unwrap();
        let folders = plugins
            .map(|it| it.unwrap().path().join("src"))
            .chain(["src/session", "src/pipeline"].map(|it| host.join(it)));
        let bare = |text: &str| text.replace([' ', '\\', '\n', '\r'], "");
        let said = bare(&String::from_iter(folders.map(|folder| sources(&folder))));
        let phrases = PHRASES.iter().map(|it| it.1).chain(ENDINGS.iter().map(|it| it.0));
        // These are put together from parts.
        let is_whole = |it: &&str| !it.contains("with browser_") && !it.starts_with("more_tools");
        // Two spaces stand where a number was.
        let openings = PHRASES.iter().flat_map(|it| it.0.split("  "));
        for phrase in phrases.filter(is_whole).chain(openings).chain([OTHER_SESSION]) {
            assert!(said.contains(&bare(phrase.trim_start_matches("left out: "))), "{phrase}");
        }
    }
}
