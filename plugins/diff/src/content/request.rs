//! The arguments of `get_content`. Models send numbers as text and blanks for "none", and both are taken.

use page_tree::{Listing, Query, Search, clip};
use pwproxy_sdk::Value;

const VIEWS: [(&str, Listing); 4] = [
    ("outline", Listing::Structure),
    ("interactive", Listing::Interactive),
    ("text", Listing::Markdown),
    ("full", Listing::Full),
];

pub struct Request {
    pub ref_id: Option<String>,
    pub search: Option<Search>,
    pub target: Option<String>,
    pub view: Option<Listing>,
    pub page: Option<usize>,
    pub reset_cursor: bool,
}

impl Request {
    pub fn parse(arguments: &Value) -> Result<Self, String> {
        let page = number(arguments, "page", 1)?;
        let (before, after) =
            (number(arguments, "before_lines", 0)?, number(arguments, "after_lines", 0)?);
        // Clients that fill in every argument send 0 for both, and mean no more by it than by leaving them out.
        let [before, after] = [before, after].map(|lines| lines.filter(|&lines| lines > 0));
        let query = text(arguments, "search_for")?.map(|query| Query::parse(&query)).transpose()?;
        Ok(Self {
            ref_id: text(arguments, "ref_id")?,
            search: query.map(|query| Search {
                before,
                after,
                page: page.unwrap_or(1),
                ..Search::new(query)
            }),
            target: text(arguments, "target")?,
            view: text(arguments, "view")?.map(|name| view(&name)).transpose()?,
            page,
            reset_cursor: flag(arguments, "reset_cursor")?,
        })
    }

    /// A read that has none of the arguments that ignore the cursor.
    pub fn is_plain(&self) -> bool {
        self.search.is_none() && self.target.is_none() && self.view.is_none() && self.page.is_none()
    }

    /// The arguments that read the same thing again, each followed by a comma.
    pub fn scope(&self, ref_id: Option<&str>) -> String {
        let view = VIEWS.iter().find(|&&(_, view)| Some(view) == self.view).map(|&(name, _)| name);
        let target = self.target.as_deref().map(page_tree::bare_ref);
        let arguments = [("ref_id", ref_id), ("target", target), ("view", view)];
        arguments
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}=\"{}\", ", value?)))
            .collect()
    }
}

fn view(name: &str) -> Result<Listing, String> {
    let found = VIEWS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found
        .map(|&(_, view)| view)
        .ok_or_else(|| wrong("view", "outline, interactive, text or full", &name.into()))
}

fn text(arguments: &Value, name: &str) -> Result<Option<String>, String> {
    match &arguments[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Ok(Some(scalar.to_string())),
        other => Err(wrong(name, "text", other)),
    }
}

fn number(arguments: &Value, name: &str, least: usize) -> Result<Option<usize>, String> {
    let refuse = || wrong(name, &format!("a whole number from {least}"), &arguments[name]);
    let Some(text) = text(arguments, name).map_err(|_| refuse())? else { return Ok(None) };
    let number =
        text.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && *number >= least as f64);
    number.map(|number| Some(number.min(f64::from(u32::MAX)) as usize)).ok_or_else(refuse)
}

fn flag(arguments: &Value, name: &str) -> Result<bool, String> {
    match text(arguments, name).map(|text| text.unwrap_or_default().to_ascii_lowercase()).as_deref()
    {
        Ok("true" | "yes" | "1") => Ok(true),
        Ok("false" | "no" | "0" | "") => Ok(false),
        _ => Err(wrong(name, "true or false", &arguments[name])),
    }
}

fn wrong(name: &str, expected: &str, value: &Value) -> String {
    format!("get_content: {name} must be {expected}, not {}.", clip(&value.to_string(), 60))
}
