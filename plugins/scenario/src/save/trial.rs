//! Tries a scenario's last check on the open page, so that a wrong one shows when it is saved.

use std::collections::BTreeMap;

use pwproxy_sdk::parts::{Page, TREE};
use pwproxy_sdk::{Call, Next, Result, hints, history, json};

use crate::address;
use crate::run::{Audience, Values, unmet};
use crate::scenario::{Scenario, Step};

/// How far back history is searched for a sign that a page is open.
const MAX_CALLS: u32 = 200;

/// A line that says whether the check holds.
pub fn verdict(
    scenario: &Scenario,
    check: &Step,
    call: &Call,
    next: &mut dyn Next,
) -> Result<String> {
    let unchecked = |why: &str| Ok(format!("`expect` was not checked: {why}."));
    let (none_given, used) = (BTreeMap::new(), check.parameters());
    let values = Values::new(scenario, &none_given, "")?;
    if !values.missing(&used).is_empty() || values.unique(&used).is_some() {
        return unchecked("it uses a parameter that has no value yet");
    }
    // A look would start a browser.
    if !has_open_page() {
        return unchecked("no page is open");
    }
    let look = call.derive("browser_snapshot", &json!({}))?;
    look.set_hint(hints::RENDERS_PAGE, "1");
    let reply = next.run(&look);
    let Some(page) = reply.get::<Page>() else { return unchecked("the page cannot be read") };

    let [wanted, shown] =
        [Audience::Browser, Audience::Reply].map(|it| values.fill_step(check, it));
    let base = scenario.base_url.as_deref().and_then(|base| address::base(base).ok());
    Ok(match unmet(&wanted.expect, &shown.expect, base, &page, reply.part(TREE).as_deref()) {
        None => "`expect` holds on the open page.".into(),
        Some(unmet) => format!(
            "Warning: `expect` does not hold on the open page. {} If the steps end on this page, \
             a replay will fail: save again with `overwrite: true`.",
            unmet.words
        ),
    })
}

fn has_open_page() -> bool {
    let entries = history::recent(None, MAX_CALLS).unwrap_or_default();
    let mut since_closing = entries.iter().take_while(|entry| entry.tool() != "browser_close");
    since_closing.any(|entry| entry.get::<Page>().is_ok_and(|page| page.is_some()))
}
