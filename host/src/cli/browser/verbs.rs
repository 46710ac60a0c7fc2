//! The verbs, each of which is a tool with its arguments in a shell's form.

use self::Kind::{List, Number, Switch, Text};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Number,
    Switch,
    /// All the words that are left.
    List,
}

/// A name on the command line, the tool's argument, and what it takes. A name is `WORD`, `[WORD]`
/// or `--flag`.
pub type Part = (&'static str, &'static str, Kind);

pub struct Verb {
    pub name: &'static str,
    pub tool: &'static str,
    pub parts: &'static [Part],
    about: &'static str,
}

const fn verb(
    name: &'static str,
    tool: &'static str,
    about: &'static str,
    parts: &'static [Part],
) -> Verb {
    Verb { name, tool, parts, about }
}

const TARGET: Part = ("TARGET", "target", Text);
const ANY_TARGET: Part = ("[TARGET]", "target", Text);
const TARGET_FLAG: Part = ("--target", "target", Text);
const SEARCH: Part = ("--search", "search_for", Text);
const REF_ID: Part = ("--ref-id", "ref_id", Text);
const PAGE: Part = ("--page", "page", Number);

#[rustfmt::skip]
pub const VERBS: &[Verb] = &[
    verb("open", "browser_navigate", "Open a page", &[("URL", "url", Text)]),
    verb("click", "browser_click", "Click", &[
        TARGET, ("--double", "doubleClick", Switch), ("--button", "button", Text),
    ]),
    verb("type", "browser_type", "Set a field's text", &[
        TARGET, ("TEXT", "text", Text), ("--submit", "submit", Switch),
        ("--slowly", "slowly", Switch), ("--caret", "caret", Switch),
    ]),
    verb("select", "browser_select_option", "Choose in a dropdown", &[
        TARGET, ("VALUE...", "values", List),
    ]),
    verb("press", "browser_press_key", "Press a key, such as Enter or Control+a", &[
        ("KEY", "key", Text), TARGET_FLAG, ("--repeat", "repeat", Number),
    ]),
    verb("hover", "browser_hover", "Move the pointer onto an element", &[TARGET]),
    verb("scroll", "browser_scroll", "Scroll down, up, left, right, or to the top or bottom", &[
        ANY_TARGET, ("[DIRECTION]", "direction", Text),
        ("--screens", "screens", Number), ("--gather", "gather", Number),
    ]),
    verb("wait", "browser_wait_for", "Wait for text, or else for the page to go quiet", &[
        ("[TEXT]", "text", Text), ("--gone", "textGone", Text), ("--quiet", "quiet", Switch),
        ("--time", "time", Number), ("--timeout", "timeout", Number),
    ]),
    verb("look", "browser_snapshot", "Show the page afresh", &[
        ANY_TARGET, ("--depth", "depth", Number),
    ]),
    verb("find", "browser_find", "Search the page for text or a /regex/", &[("TEXT", "text", Text)]),
    verb("read", "get_content", "Read what a reply left out", &[
        ANY_TARGET, ("--view", "view", Text), SEARCH, PAGE, REF_ID,
        ("--before", "before_lines", Number), ("--after", "after_lines", Number),
        ("--again", "reset_cursor", Switch),
    ]),
    verb("screenshot", "browser_take_screenshot", "Save a picture, and print its path", &[
        ("[FILE]", "file", Text), TARGET_FLAG,
        ("--full-page", "fullPage", Switch), ("--labels", "labels", Switch),
    ]),
    verb("console", "get_console_content", "Read the console", &[
        ("--level", "level", Text), SEARCH, PAGE, REF_ID,
    ]),
    verb("tabs", "browser_tabs", "List the tabs, or: new [URL], select N, close [N]", &[
        ("[ACTION]", "action", Text), ("[N|URL]", "url", Text),
    ]),
    verb("back", "browser_navigate_back", "Go back", &[]),
    verb("dialog", "browser_handle_dialog", "Answer a dialog", &[
        ("accept|dismiss", "accept", Text), ("[TEXT]", "promptText", Text),
    ]),
    verb("upload", "browser_file_upload", "Answer a file chooser", &[("[FILE...]", "paths", List)]),
    verb("eval", "browser_evaluate", "Run JavaScript in the page", &[
        ("CODE", "function", Text), TARGET_FLAG,
    ]),
    verb("batch", "browser_batch", "Run the steps on standard input, one to a line", &[]),
    verb("tools", "more_tools", "List the other tools", &[("[GLOB]", "name", Text)]),
    verb("close", "", "End the session, or all of this workspace and their proxy", &[
        ("--all", "all", Switch),
    ]),
];

pub fn named(name: &str) -> Option<&'static Verb> {
    VERBS.iter().find(|verb| verb.name == name)
}

pub fn of_tool(tool: &str) -> Option<&'static Verb> {
    VERBS.iter().find(|verb| verb.tool == tool)
}

impl Verb {
    pub fn places(&self) -> impl Iterator<Item = &'static Part> {
        self.parts.iter().filter(|(name, ..)| !name.starts_with("--"))
    }

    pub fn usage(&self) -> String {
        let written = |&(name, _, kind): &Part| match (name.strip_prefix("--"), kind) {
            (None, _) => format!(" {name}"),
            (Some(_), Switch) => format!(" [{name}]"),
            (Some(_), Number) => format!(" [{name} N]"),
            (Some("search" | "gone"), _) => format!(" [{name} TEXT]"),
            (Some(flag), _) => format!(" [{name} {}]", flag.to_uppercase()),
        };
        format!("{}{}", self.name, String::from_iter(self.parts.iter().map(written)))
    }
}

pub fn help() -> String {
    let entries = VERBS.iter().map(|verb| format!("  {}\n      {}\n", verb.usage(), verb.about));
    format!(
        "Drive a browser from a shell, in one lasting session for each workspace\n\n\
         Verbs:\n{}  TOOL [KEY=VALUE...]\n      Call any other tool by its name\n\n\
         A TARGET is a ref (e12), a description ('button \"Save\"') or a selector.",
        String::from_iter(entries)
    )
}
