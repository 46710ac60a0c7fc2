//! Mutates pages, and writes them as upstream would, so that a test knows what is really on them.

use std::fmt::Write;
use std::ops::Range;

use crate::Case;

/// Snapshots that Playwright MCP 0.0.86 took of three pages. No text in them needs an escape.
pub const SNAPSHOTS: [&str; 3] = [
    include_str!("../corpus/orders.yml"),
    include_str!("../corpus/article.yml"),
    include_str!("../corpus/form.yml"),
];

const ATTRIBUTES: [&str; 7] =
    ["active", "selected", "disabled", "aria-hidden", "cursor=pointer", "level=1", "level=1e+21"];

#[derive(Clone, Debug, Default)]
pub struct Element {
    pub depth: usize,
    pub role: String,
    pub name: String,
    pub value: String,
    pub reference: Option<String>,
    pub attributes: Vec<String>,
    /// Such as `url`, and its value.
    pub properties: Vec<(String, String)>,
}

/// Elements in document order, with refs from `e1` on.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub elements: Vec<Element>,
    refs: usize,
}

impl Case {
    /// A page of the corpus with parts moved, repeated and nested, and some hostile text.
    pub fn page(&mut self) -> Page {
        let mut page = Page::default();
        page.insert(0, 0, &read(self.pick(&SNAPSHOTS)));
        self.edited(&page)
    }

    /// The page after a few more changes. What stays keeps its ref.
    pub fn edited(&mut self, page: &Page) -> Page {
        let mut page = page.clone();
        for _ in 0..self.pick(&[1, 2, 4, 8, 30]) {
            self.edit(&mut page);
        }
        page.mend();
        self.noted(page.snapshot());
        page
    }

    fn edit(&mut self, page: &mut Page) {
        let at = self.number(..page.elements.len());
        let (subtree, depth) = (subtree(&page.elements, at), page.elements[at].depth);
        let is_small = page.elements.len() < 200;
        match self.number(..12) {
            0 if at > 0 => _ = page.elements.drain(subtree),
            1 if is_small => {
                let other = read(self.pick(&SNAPSHOTS));
                let from = self::subtree(&other, self.number(..other.len()));
                page.insert(at, depth, &other[from]);
            }
            2 if is_small => {
                let copy = page.elements[subtree].to_vec();
                (0..self.number(..=150 / copy.len())).for_each(|_| page.insert(at, depth, &copy));
            }
            3 if is_small => {
                let (wrapper, levels) = (self.pick(&page.elements), self.pick(&[1, 1, 2, 5, 110]));
                page.elements[subtree].iter_mut().for_each(|inner| inner.depth += levels);
                for level in 0..levels {
                    page.insert(at + level, depth + level, std::slice::from_ref(&wrapper));
                }
            }
            4 => page.elements[at].role = self.pick(&page.elements).role,
            5 => page.elements[at].attributes.push(self.pick(&ATTRIBUTES).into()),
            6 => page.elements[at].properties.iter_mut().for_each(|it| it.1 = self.pieces()),
            7..=9 => page.elements[at].name = self.pieces(),
            _ => page.elements[at].value = self.pieces(),
        }
    }
}

impl Page {
    /// Adds a copy of a subtree, with new refs.
    pub fn insert(&mut self, at: usize, depth: usize, subtree: &[Element]) {
        let copies = subtree.iter().map(|element| {
            self.refs += 1;
            Element {
                depth: element.depth - subtree[0].depth + depth,
                reference: element.reference.as_ref().map(|_| format!("e{}", self.refs)),
                ..element.clone()
            }
        });
        self.elements.splice(at..at, copies);
    }

    /// Takes away what upstream never writes, such as a value beside children.
    fn mend(&mut self) {
        for at in 0..self.elements.len() {
            let depth = self.elements[at].depth;
            let has_children = self.elements.get(at + 1).is_some_and(|next| next.depth > depth);
            let element = &mut self.elements[at];
            if has_children && element.role == "text" {
                element.role = "generic".into();
            }
            if element.role == "text" {
                let value = std::mem::take(&mut element.value);
                *element = Element { depth, role: "text".into(), value, ..Element::default() };
            } else if has_children || !element.properties.is_empty() {
                element.value.clear();
            }
        }
    }

    pub fn snapshot(&self) -> String {
        let mut text = String::new();
        for (at, element) in self.elements.iter().enumerate() {
            let indent = "  ".repeat(element.depth);
            let has_more = !element.properties.is_empty() || subtree(&self.elements, at).len() > 1;
            _ = match element.value.as_str() {
                "" => {
                    writeln!(text, "{indent}- {}{}", key(element), if has_more { ":" } else { "" })
                }
                value => writeln!(text, "{indent}- {}: {}", key(element), scalar(value)),
            };
            for (name, value) in &element.properties {
                _ = writeln!(text, "{indent}  - /{name}: {}", scalar(value));
            }
        }
        text
    }

    /// Fails if the text has what passes for a ref and is none of this page. A line may end in mid-ref.
    #[track_caller]
    pub fn assert_forges_no_ref(&self, text: &str) {
        for shown in crate::lines(text).flat_map(|line| line.split("[ref=").skip(1)) {
            let fits = |real: &String| match shown.split_once(']') {
                Some((whole, _)) => real == whole,
                None => real.starts_with(shown),
            };
            let mut refs = self.elements.iter().filter_map(|element| element.reference.as_ref());
            assert!(refs.any(fits), "[ref={shown} in {text:?}");
        }
    }
}

fn subtree(elements: &[Element], at: usize) -> Range<usize> {
    at..at + 1 + elements[at + 1..].iter().take_while(|it| it.depth > elements[at].depth).count()
}

/// Reads only what the corpus has, and shares no code with the parser under test.
fn read(snapshot: &str) -> Vec<Element> {
    let mut elements: Vec<Element> = Vec::new();
    for line in snapshot.lines() {
        let (indent, line) = line.split_once("- ").expect("a list item");
        let (key, value) = line.split_once(": ").unwrap_or((line.trim_end_matches(':'), ""));
        let value = value.trim_matches('"').to_owned();
        if let Some(name) = key.strip_prefix('/') {
            elements.last_mut().expect("an owner").properties.push((name.into(), value));
            continue;
        }
        let mut words = key.split(" [").map(|word| word.trim_end_matches(']'));
        let head = words.next().unwrap_or_default();
        let (role, name) = head.split_once(' ').unwrap_or((head, ""));
        let (mut refs, attributes): (Vec<_>, _) =
            words.map(String::from).partition(|word| word.starts_with("ref="));
        elements.push(Element {
            depth: indent.len() / 2,
            role: role.into(),
            name: name.trim_matches('"').into(),
            value,
            reference: refs.pop(),
            attributes,
            properties: Vec::new(),
        });
    }
    elements
}

fn key(element: &Element) -> String {
    let mut key = element.role.clone();
    if !element.name.is_empty() {
        _ = write!(key, " {}", serde_json::json!(element.name));
    }
    key.extend(element.attributes.iter().map(|attribute| format!(" [{attribute}]")));
    key.extend(element.reference.iter().map(|reference| format!(" [ref={reference}]")));
    if is_plain(&key) { key } else { format!("'{}'", key.replace('\'', "''")) }
}

fn scalar(text: &str) -> String {
    if is_plain(text) {
        return text.into();
    }
    let escaped = text.chars().map(|char| match char {
        '"' | '\\' => format!("\\{char}"),
        '\n' => "\\n".into(),
        _ if char.is_control() => format!("\\x{:02x}", u32::from(char)),
        _ => char.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Whether YAML takes it without quotes.
fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && text.trim() == text
        && !text.starts_with(|first| "-&*[],?!>|@\"'#%".contains(first))
        && !text.contains(|char: char| char.is_control() || "{}`".contains(char))
        && !text.ends_with(':')
        && !text.contains(": ")
        && !text.contains(" #")
}
