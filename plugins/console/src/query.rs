//! The arguments of the two tools that read the console.

use page_tree::Query as Pattern;
use pwproxy_sdk::{Call, Value};
use tool_arguments::{optional_text, quote};

use crate::level::Level;

pub struct Query {
    pub ref_id: Option<String>,
    pub whole_session: bool,
    /// The least severe level to show.
    pub level: Level,
    pub search: Option<(String, Pattern)>,
    pub page: usize,
}

/// `browser_console_messages` has no pages, so those of the whole session are read with this
/// `ref_id`. No id looks like it.
const WHOLE_SESSION: &str = "all";

impl Query {
    pub fn of(call: &Call) -> Result<Self, String> {
        let arguments = call.arguments();
        let is_upstreams = call.tool() == "browser_console_messages";
        let level = match optional_text(arguments, "level")? {
            Some(name) => Level::parse(name).ok_or_else(|| {
                format!("Unknown level {}. Use debug, info, warn or error.", quote(name))
            })?,
            None if is_upstreams => Level::Info,
            None => Level::Debug,
        };
        let ref_id = optional_text(arguments, "ref_id")?.map(str::trim);
        let search = optional_text(arguments, "search_for")?;
        Ok(Self {
            ref_id: ref_id.filter(|&id| id != WHOLE_SESSION).map(Into::into),
            whole_session: ref_id == Some(WHOLE_SESSION) || arguments["all"] == true,
            level,
            search: search
                .map(|it| Pattern::parse(it).map(|found| (it.into(), found)))
                .transpose()?,
            page: page_number(&arguments["page"])?,
        })
    }

    /// The call that reads another page of the same, up to where the page's number goes.
    pub fn as_call(&self) -> String {
        let ref_id = if self.whole_session { Some(WHOLE_SESSION) } else { self.ref_id.as_deref() };
        let arguments = [
            ("ref_id", ref_id),
            ("level", Some(self.level).filter(|&level| level != Level::Debug).map(Level::name)),
            ("search_for", self.search.as_ref().map(|(text, _)| text.as_str())),
        ];
        let given = arguments.into_iter().filter_map(|(name, value)| Some((name, value?)));
        given.fold("get_console_content(".into(), |call, (name, value)| {
            format!("{call}{name}={}, ", page_tree::quote(value))
        })
    }
}

fn page_number(page: &Value) -> Result<usize, String> {
    let number = if page.is_null() { Some(1) } else { page.as_u64() };
    let number =
        number.and_then(|number| usize::try_from(number).ok()).filter(|&number| number > 0);
    number.ok_or_else(|| "`page` must be a whole number, from 1.".into())
}
