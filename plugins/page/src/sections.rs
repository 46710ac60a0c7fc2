//! Reads the `###` sections of an upstream reply.
//!
//! Upstream does not escape page text, so a line that looks like a header proves nothing. What a
//! page cannot do is come after upstream's last word. So sections are taken off the end, in
//! upstream's order, and only while every line has the form that upstream gives it. What is left is
//! the result or the error, and stays text whatever it looks like.

/// What is known about a reply without reading it.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    pub tool: &'a str,
    pub is_error: bool,
    /// Whether a dialog or file chooser is open, if the side channel says.
    pub modal: Option<bool>,
    /// The page's URL, if the side channel says.
    pub url: Option<&'a str>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Sections<'a> {
    /// What plugins further in or the host put before upstream's text.
    pub preamble: &'a str,
    /// The error or the result.
    pub body: &'a str,
    pub code: &'a str,
    pub tabs: &'a str,
    pub page: &'a str,
    /// Upstream's error for an action that closed the last tab.
    pub closed: &'a str,
    pub modal: &'a str,
    pub snapshot: Option<Snapshot<'a>>,
    pub events: &'a str,
    pub paused: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Snapshot<'a> {
    Inline(&'a str),
    File(&'a str),
}

impl<'a> Sections<'a> {
    /// `None` for text that has no section, such as an error of the host's.
    pub fn read(text: &'a str, expected: Expected) -> Option<Self> {
        let start = if text.starts_with("### ") { 0 } else { text.find("\n### ")? + 1 };
        let mut rest = Rest(&text[start..]);
        let mut sections = Self { preamble: text[..start].trim_end(), ..Self::default() };
        // These results end in whatever the page or its server sent.
        let is_raw = matches!(
            expected.tool,
            "browser_console_messages"
                | "browser_network_request"
                | "browser_network_requests"
                | "browser_webmcp_call"
        );
        let has_own_result = matches!(expected.tool, "browser_wait_for" | "browser_tabs");
        let ends_in_snapshot =
            !expected.is_error && (has_own_result || !rest.0.starts_with("### Result\n"));

        // A dialog's message can hold anything, but upstream's own words close it.
        if !rest.ends_in_modal() {
            sections.paused = rest
                .take("Paused", |it| it.lines().count() == 2 && it.contains("\n- Use any tools"));
        }
        if !rest.ends_in_modal() {
            sections.events = rest.take("Events", |it| all_lines(it, is_event));
        }
        if !rest.ends_in_modal() && ends_in_snapshot {
            sections.snapshot = snapshot(rest.take("Snapshot", |it| snapshot(it).is_some()));
        }
        if expected.modal != Some(false) {
            sections.modal = rest.take_modal();
        }
        if rest.0.contains("### Open tabs\nNo open tabs.") {
            sections.closed =
                rest.take("Error", |it| it.starts_with("No open tabs. The page was closed"));
        }
        sections.page = rest.take("Page", |it| {
            let url = field(it, "Page URL");
            url.is_some()
                && all_lines(it, |line| line.starts_with("- "))
                && (!is_raw || expected.url.is_none_or(|it| Some(it) == url))
        });
        sections.tabs = rest.take("Open tabs", |it| all_lines(it, is_tab));
        if !is_raw {
            sections.code = fenced(rest.take("Ran Playwright code", |it| fenced(it).is_some()))
                .unwrap_or_default();
        }
        let header = ["### Error\n", "### Result\n"].iter().find_map(|it| rest.0.strip_prefix(it));
        sections.body = header.unwrap_or(rest.0);
        Some(sections)
    }

    /// A line of the `Page` section, such as `Page Title`.
    pub fn page_field(&self, name: &str) -> Option<&'a str> {
        field(self.page, name)
    }
}

/// Whether a reply may say that a tab has changed or a dialog is open.
pub fn mentions_page(text: &str) -> bool {
    let titles = ["Page\n", "Open tabs\n", "Modal state\n"];
    text.split("### ").skip(1).any(|rest| titles.iter().any(|it| rest.starts_with(it)))
}

/// The sections that have not been taken yet.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    /// Takes the last section if it has this title and fits, and gives its content.
    fn take(&mut self, title: &str, fits: impl Fn(&'a str) -> bool) -> &'a str {
        let start = self.0.rfind("\n### ").map_or(0, |at| at + 1);
        let content = self.0[start..]
            .strip_prefix("### ")
            .and_then(|it| it.strip_prefix(title)?.strip_prefix('\n'));
        content.filter(|it| fits(it)).inspect(|_| self.cut(start)).unwrap_or_default()
    }

    fn cut(&mut self, start: usize) {
        self.0 = &self.0[..start.saturating_sub(1)];
    }

    fn ends_in_modal(&self) -> bool {
        ["browser_handle_dialog", "browser_file_upload"].iter().any(|tool| {
            self.0.strip_suffix(tool).is_some_and(|it| it.ends_with("]: can be handled by "))
        })
    }

    /// It runs from its first header, since any later one is part of a message.
    fn take_modal(&mut self) -> &'a str {
        const HEADER: &str = "### Modal state\n";
        if !self.ends_in_modal() {
            return "";
        }
        let text = self.0;
        let mut starts = text.match_indices(HEADER).map(|(at, _)| at);
        let start = starts.find(|&at| at == 0 || text[..at].ends_with('\n'));
        start.inspect(|&at| self.cut(at)).map_or("", |at| &text[at + HEADER.len()..])
    }
}

fn all_lines(content: &str, fits: impl Fn(&str) -> bool) -> bool {
    !content.is_empty() && content.lines().all(fits)
}

fn field<'a>(content: &'a str, name: &str) -> Option<&'a str> {
    content.lines().find_map(|line| line.strip_prefix("- ")?.strip_prefix(name)?.strip_prefix(": "))
}

fn is_event(line: &str) -> bool {
    ["- New console entries: ", "- Downloading file ", "- Downloaded file "]
        .iter()
        .any(|it| line.starts_with(it))
}

fn is_tab(line: &str) -> bool {
    line.starts_with("No open tabs.")
        || line
            .strip_prefix("- ")
            .and_then(|it| it.split_once(':'))
            .is_some_and(|it| it.0.parse::<u32>().is_ok())
}

fn fenced(content: &str) -> Option<&str> {
    Some(
        content
            .strip_prefix("```")?
            .split_once('\n')?
            .1
            .strip_suffix("```")?
            .trim_end_matches('\n'),
    )
}

fn snapshot(content: &str) -> Option<Snapshot<'_>> {
    match content.strip_prefix("- [Snapshot](") {
        Some(link) => link.strip_suffix(')').filter(|it| !it.contains('\n')).map(Snapshot::File),
        None => fenced(content).map(Snapshot::Inline),
    }
}
