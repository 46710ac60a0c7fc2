//! One step of a scenario.

use element_identity::Description;
use page_tree::{clip, inert};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tool_arguments::{WITHHELD, quote, targets, typed_values};

use super::template;

/// A call, what must hold after it, or both. Its strings are templates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// An object, or null for none.
    pub arguments: Value,
    pub expect: Expect,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expect {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub no_text: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub element: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub no_element: Vec<String>,
    /// Texts, by the description of a field.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub value: Map<String, Value>,
}

/// Where in a step a string stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place<'a> {
    /// In the arguments, at this JSON pointer.
    Argument(&'a str),
    /// A name or a text within the description of an element.
    Description,
    Selector,
    ExpectedUrl,
    ExpectedText,
}

impl Step {
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self { tool: Some(tool.into()), arguments, expect: Expect::default() }
    }

    pub fn tool(&self) -> &str {
        self.tool.as_deref().unwrap_or_default()
    }

    /// The string at a JSON pointer into the arguments, or an empty one.
    pub fn argument(&self, pointer: &str) -> &str {
        self.arguments.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// The URL that it opens.
    pub fn url(&self) -> Option<&str> {
        let opens = matches!(self.tool(), "browser_navigate" | "browser_tabs");
        self.arguments["url"].as_str().filter(|url| opens && !url.is_empty())
    }

    /// The step with every string changed. Descriptions are taken apart, so their quoting holds.
    pub fn map_strings(&self, change: &mut dyn FnMut(Place, &str) -> String) -> Self {
        let mut step = self.clone();
        let targets = targets(&self.arguments);
        visit(&mut step.arguments, "", &mut |pointer, text| {
            *text = if targets.iter().any(|target| target == pointer) {
                map_target(text, change)
            } else {
                change(Place::Argument(pointer), text)
            };
        });
        let expect = &mut step.expect;
        expect.url = expect.url.as_ref().map(|url| change(Place::ExpectedUrl, url));
        for text in expect.title.iter_mut().chain(&mut expect.text).chain(&mut expect.no_text) {
            *text = change(Place::ExpectedText, text);
        }
        for target in expect.element.iter_mut().chain(&mut expect.no_element) {
            *target = map_target(target, change);
        }
        let values = self.expect.values().map(|(target, value)| {
            (map_target(target, change), change(Place::ExpectedText, value).into())
        });
        expect.value = values.collect();
        step
    }

    /// The names of the parameters that it uses.
    pub fn parameters(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.map_strings(&mut |_, text| {
            names.extend(template::parameters(text).map(String::from));
            text.into()
        });
        names
    }

    /// One line that says what it does. It holds nothing that is typed.
    pub fn summary(&self) -> String {
        let Some(tool) = &self.tool else { return "a check".into() };
        let mut pointers = targets(&self.arguments);
        pointers.push("/url".into());
        let objects = pointers.iter().map(|it| self.argument(it)).filter(|it| !it.is_empty());
        let line = format!("{tool} {}", objects.collect::<Vec<_>>().join(", "));
        inert(&clip(line.trim_end(), 160)).into()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let has_arguments = self.arguments.as_object().is_some_and(|it| !it.is_empty());
        if self.tool.is_none() && (has_arguments || self.expect == Expect::default()) {
            return Err("`tool` is missing. Only a step that just has `expect` needs none.".into());
        }
        if crate::TOOLS.contains(&self.tool()) {
            return Err(format!("{} cannot be a step of a scenario.", self.tool()));
        }
        let pointers = targets(&self.arguments);
        let mut named = pointers.iter().map(|pointer| self.argument(pointer));
        if let Some(reference) = named.find(|target| element_identity::typed_ref(target).is_some())
        {
            return Err(format!(
                "the ref {} lasts only as long as its page. Describe the element, as in `button \"Save\"`.",
                quote(reference)
            ));
        }
        let typed = typed_values(self.tool(), &self.arguments);
        if typed.iter().any(|pointer| self.argument(pointer).contains(WITHHELD)) {
            return Err(format!("it would type {WITHHELD}, a mask. Put a parameter in its place."));
        }
        self.expect.check()
    }
}

impl Expect {
    /// Each field's description, and what it should hold.
    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        self.value.iter().map(|(target, value)| (&**target, value.as_str().unwrap_or_default()))
    }

    /// Whether it is about the page's content, which takes a snapshot to see.
    pub fn needs_tree(&self) -> bool {
        let lists = [&self.text, &self.no_text, &self.element, &self.no_element];
        lists.iter().any(|list| !list.is_empty()) || !self.value.is_empty()
    }

    fn check(&self) -> Result<(), String> {
        if self.title.iter().chain(&self.text).chain(&self.no_text).any(|it| it.trim().is_empty()) {
            return Err("an expected text is empty, so it would check nothing.".into());
        }
        if let Some(url) = &self.url
            && !url.starts_with(['/', '*', '{'])
            && !url.contains(':')
        {
            return Err("`expect.url` must be a whole URL, or start with / or *.".into());
        }
        let mut targets = self.element.iter().chain(&self.no_element).chain(self.value.keys());
        targets.find(|target| Description::parse(target).is_none()).map_or(Ok(()), |target| {
            let target = quote(target);
            Err(format!("{target} under `expect` must be a description, as in `button \"Save\"`."))
        })
    }
}

fn visit(value: &mut Value, pointer: &str, on_string: &mut dyn FnMut(&str, &mut String)) {
    let members = |object: &mut Map<String, Value>,
                   on_string: &mut dyn FnMut(&str, &mut String)| {
        for (key, member) in object {
            let key = key.replace('~', "~0").replace('/', "~1");
            visit(member, &format!("{pointer}/{key}"), on_string);
        }
    };
    match value {
        Value::String(text) => on_string(pointer, text),
        Value::Object(object) => members(object, on_string),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                visit(item, &format!("{pointer}/{index}"), on_string);
            }
        }
        _ => {}
    }
}

fn map_target(target: &str, change: &mut dyn FnMut(Place, &str) -> String) -> String {
    let Some(before) = Description::parse(target) else { return change(Place::Selector, target) };
    let mut after = before.clone();
    for text in after.name.iter_mut().chain(after.within.iter_mut().map(|it| &mut it.text)) {
        *text = change(Place::Description, text);
    }
    if after == before { target.into() } else { after.to_string() }
}
