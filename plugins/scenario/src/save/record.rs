//! Reads steps out of this session's history.

use pwproxy_sdk::history::{self, Entry};
use pwproxy_sdk::parts::{CODE, Page, Part, Targets};
use pwproxy_sdk::{Result, Value, json, session};
use tool_arguments::{only_reads, quote, targets};

use crate::address;
use crate::export::leading_locator;
use crate::run::Toolbox;
use crate::scenario::{Expect, Scenario, Step, template};

/// How far back a recording can reach.
const MAX_CALLS: u32 = 5000;

/// The session's actions as a scenario, and how many were left out because they failed.
pub fn record(
    from: Option<&str>,
    to: Option<&str>,
    toolbox: &Toolbox,
) -> Result<(Scenario, usize)> {
    let mut entries = history::recent(None, MAX_CALLS)?;
    entries.reverse();
    let (start, end) = range(&entries, from, to)?;

    let mut page = entries[..start].iter().rev().find_map(page_of);
    let mut recorded: Vec<(Step, Option<Page>)> = Vec::new();
    let mut failed = 0;
    for entry in &entries[start..end] {
        let after = page_of(entry);
        match (is_action(entry, toolbox), entry.is_error()) {
            (true, false) => {
                let step = durable(entry)?;
                // A recording that starts in the middle of a visit first opens the page it was on.
                if let Some(page) = &page
                    && recorded.is_empty()
                    && step.tool() != "browser_navigate"
                    && address::is_web(&page.url)
                {
                    let url = template::literal(&page.url);
                    let open = Step::call("browser_navigate", json!({ "url": url }));
                    recorded.push((open, Some(page.clone())));
                }
                recorded.push((step, after.clone()));
            }
            (true, true) => failed += 1,
            (false, _) => {}
        }
        page = after.or(page);
    }
    while recorded.pop_if(|(step, _)| step.tool() == "browser_close").is_some() {}
    if recorded.is_empty() {
        return Err("there is no action to record. Do the task first, or give `steps`.".into());
    }
    Ok((with_expectations(recorded), failed))
}

/// Where the calls from `from` to `to` lie. A batch is stored after its steps, and stands for them.
fn range(entries: &[Entry], from: Option<&str>, to: Option<&str>) -> Result<(usize, usize)> {
    let id_of = |ref_id: &str| Ok::<_, String>(history::get(ref_id)?.id());
    let foreign = |ref_id: &str| format!("{} is not a recent call of this session.", quote(ref_id));
    let start = match from {
        None if entries.len() >= MAX_CALLS as usize => {
            return Err(format!("the session has over {MAX_CALLS} calls. Give `from`.").into());
        }
        None => 0,
        Some(from) => {
            let id = id_of(from)?;
            let is_first = |entry: &Entry| entry.id() == id || entry.parent().as_ref() == Some(&id);
            entries.iter().position(is_first).ok_or_else(|| foreign(from))?
        }
    };
    let Some(to) = to else { return Ok((start, entries.len())) };
    let id = id_of(to)?;
    match entries.iter().position(|entry| entry.id() == id).ok_or_else(|| foreign(to))? {
        last if last < start => Err("`to` is earlier than `from`.".into()),
        last => Ok((start, last + 1)),
    }
}

fn page_of(entry: &Entry) -> Option<Page> {
    entry.get().ok().flatten()
}

/// Whether a replay should repeat the call: it acts on the browser, or checks it.
fn is_action(entry: &Entry, toolbox: &Toolbox) -> bool {
    let name = entry.tool();
    let Some(tool) = toolbox.get(&name) else { return false };
    let says_it_reads = tool.rest.get("annotations").is_some_and(|it| it["readOnlyHint"] == true);
    let keeps_house = matches!(name.as_str(), "clear_cache" | "browser_session_save");
    name == "browser_wait_for"
        || name.starts_with("browser_verify_")
        || !(says_it_reads || keeps_house || only_reads(&name, &entry.arguments()))
}

/// The call as a step that names its elements in a way that outlasts the page.
fn durable(entry: &Entry) -> Result<Step> {
    let mut step = Step::call(&entry.tool(), entry.arguments());
    drop_defaults(&mut step);
    let described = entry.get::<Targets>()?.unwrap_or_default().targets;
    let pointers = targets(&step.arguments);
    for pointer in &pointers {
        if element_identity::typed_ref(step.argument(pointer)).is_none() {
            continue;
        }
        let description = described.iter().find(|it| it.pointer == *pointer);
        // Upstream's own locator may know an id that the tree does not show.
        let locator = || leading_locator(&entry.part(CODE).ok()??).filter(|_| pointers.len() == 1);
        let Some(target) = description.and_then(|it| it.description.clone()).or_else(locator)
        else {
            return Err(format!(
                "the element of {} (ref_id {}) differs from another only by its position. \
                 Give `steps` with a selector for it, or leave it out with `from` and `to`.",
                step.tool(),
                entry.ref_id()
            )
            .into());
        };
        replace_ref(&mut step, pointer, target);
    }
    Ok(step.map_strings(&mut |_, text| template::literal(text)))
}

fn replace_ref(step: &mut Step, pointer: &str, target: String) {
    if let Some(value) = step.arguments.pointer_mut(pointer) {
        *value = target.into();
    }
}

/// Takes out of a form's fields what `tool-arguments` fills in, and fills in again at a replay.
pub fn drop_defaults(step: &mut Step) {
    let is_form = step.tool() == "browser_fill_form";
    let fields = step.arguments.get_mut("fields").filter(|_| is_form).and_then(Value::as_array_mut);
    for field in fields.into_iter().flatten().filter_map(Value::as_object_mut) {
        let target = field.get("target").cloned();
        field.retain(|key, value| match key.as_str() {
            "name" => Some(&*value) != target.as_ref(),
            "type" => value != "textbox",
            _ => true,
        });
    }
}

/// Replaces refs in given steps by descriptions, where the session has acted on those refs.
pub fn describe_refs(steps: &mut [Step]) {
    let mut known = None;
    for step in steps {
        for pointer in targets(&step.arguments) {
            let reference = step.argument(&pointer);
            if element_identity::typed_ref(reference).is_none() {
                continue;
            }
            let known = known.get_or_insert_with(|| {
                let entries = history::recent(Some(Targets::NAME), MAX_CALLS).unwrap_or_default();
                let parts = entries.iter().filter_map(|entry| entry.get::<Targets>().ok()?);
                parts.flat_map(|part| part.targets).collect::<Vec<_>>()
            });
            let target = known.iter().find(|target| target.reference == reference);
            if let Some(description) = target.and_then(|target| target.description.as_deref()) {
                replace_ref(step, &pointer, template::literal(description));
            }
        }
    }
}

/// Makes the URLs relative, and has each step that changed the page expect where it led.
fn with_expectations(recorded: Vec<(Step, Option<Page>)>) -> Scenario {
    let mut scenario = Scenario { base_url: base_of(&recorded), ..Scenario::default() };
    let mut before = Page::default();
    for (mut step, page) in recorded {
        if let Some(page) = page {
            let is_new = page.document != before.document;
            let pattern =
                |page: &Page| address::pattern_for(&page.url, scenario.base_url.as_deref());
            let url = pattern(&page).filter(|url| is_new || pattern(&before).as_ref() != Some(url));
            step.expect = Expect {
                url: url.as_deref().map(template::literal),
                status: page.http_status.filter(|&status| is_new && status >= 400),
                ..Expect::default()
            };
            // It was given with no scheme, or as relative to BASE_URL.
            if step.url().is_some_and(|url| !url.contains("://") && !url.starts_with('/'))
                && address::is_web(&page.url)
            {
                step.arguments["url"] = template::literal(&page.url).into();
            }
            before = page;
        }
        let step = scenario.rebased(&step);
        scenario.steps.push(step);
    }
    scenario
}

/// BASE_URL if the first page is under it, or else that page's origin.
fn base_of(recorded: &[(Step, Option<Page>)]) -> Option<String> {
    let first = recorded.iter().find_map(|(step, page)| {
        let reached = page.as_ref().map(|page| page.url.as_str());
        [step.url(), step.url().and(reached)].into_iter().flatten().find(|it| address::is_web(it))
    })?;
    let setting = session::setting("base-url").unwrap_or_default();
    let setting =
        address::base(&setting).ok().filter(|base| address::relative(first, base).is_some());
    Some(setting.unwrap_or(address::split_origin(first).0).into())
}
