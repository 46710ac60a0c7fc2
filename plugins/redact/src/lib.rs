//! Finds passwords and masks them. A distinctive one goes to the host, which masks it everywhere; one
//! that is short, common or part of the page anyway is masked only where it stands for its field.

mod by_name;
mod echoes;
mod field_lookup;
mod logins;
mod markup;
mod network;
mod page_text;
mod pairs;
mod passwords;
mod patterns;
mod structure;
mod tree;
mod typing;

#[cfg(test)]
mod tests;

use pwproxy_sdk::browser::{self, Chore};
use pwproxy_sdk::parts::{CODE, Page, TREE, Typed};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, hints, secrets};

use crate::field_lookup::FieldLookup;
use crate::page_text::PageText;
use crate::passwords::Passwords;
use crate::patterns::Config;
use crate::typing::Typing;

struct Redact {
    passwords: Passwords,
    offers: by_name::Offers,
    has_patterns: bool,
}

impl Plugin for Redact {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        let has_patterns = config.impose()?;
        Ok(Self {
            passwords: Passwords::default(),
            offers: by_name::Offers::default(),
            has_patterns,
        })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let mut lookup = FieldLookup { call: &call, next, passwords: &mut self.passwords };
        let typing = Typing::examine(&mut lookup)?;
        let runs_script = matches!(call.tool(), "browser_evaluate" | "browser_run_code_unsafe");
        lookup.passwords.decide();
        lookup.passwords.expects_echo |= runs_script || !typing.hidden.is_empty();
        for name in ["url", "function", "code"] {
            logins::learn(call.arguments()[name].as_str().unwrap_or_default(), lookup.passwords);
        }
        if !typing.key_by_key.is_empty() {
            lookup.announce_typing(&typing.key_by_key);
        }
        if self.has_patterns || lookup.passwords.any_seen() {
            // A page may log a password, and upstream's log file cannot be masked.
            browser::take_over(&call, Chore::ConsoleLog)?;
        }
        let reply =
            match (typing.refusal.clone()).or(refusal_to_write(&mut lookup, self.has_patterns)?) {
                Some(reason) => Reply::error(reason),
                None => match &typing.revealed {
                    Some(arguments) => lookup.next.run(&call.with_arguments(arguments)?),
                    None => lookup.next.run(&call),
                },
            };
        if !typing.public.is_empty() || !typing.hidden.is_empty() {
            reply.put(&Typed { public: typing.public })?;
        }

        let page_text = reply.part(TREE);
        if let Some(page_text) = &page_text {
            mask_page(page_text, &reply, &mut lookup)?;
        }
        // A script can read a field that no snapshot has shown yet.
        if runs_script && page_text.is_none() || !typing.key_by_key.is_empty() {
            lookup.fields(&[])?;
        }
        let offer = page_text.as_ref().and_then(|text| self.offers.for_page(&reply, text));
        self.mask_addresses(&reply)?;
        match page_text {
            Some(page_text) => self.passwords.see(PageText::new(&reply, page_text)),
            None => {
                self.passwords.knows_page &=
                    tool_arguments::only_reads(call.tool(), call.arguments());
                self.passwords.decide();
            }
        }
        self.mask_text(&call, &reply, &typing.hidden);
        if let Some(offer) = offer {
            reply.prepend_text(&offer);
        }
        secrets::scrub(&reply)?;
        Ok(reply)
    }
}

impl Redact {
    /// A form that is sent with GET puts its password in the page's URL, and a URL can hold a login.
    fn mask_addresses(&mut self, reply: &Reply) -> Result<()> {
        let Some(mut page) = reply.get::<Page>() else { return Ok(()) };
        let found = pairs::in_urls(&page.url, |name| self.passwords.is_name(name));
        if found.is_empty() && logins::find(&page.url).next().is_none() {
            return Ok(());
        }
        logins::learn(&page.url, &self.passwords);
        // With its name it is distinctive, and the URL also turns up in links, the console and the log.
        for pair in &found {
            passwords::conceal(&page.url[pair.start..pair.value.end]);
        }
        // A page without a title goes by its URL.
        for text in [&mut page.title, &mut page.url] {
            let mut found = pairs::in_urls(text, |name| self.passwords.is_name(name));
            found.extend(logins::passwords_in(text));
            *text = pairs::mask(text, found);
        }
        reply.put(&page)
    }

    fn mask_text(&mut self, call: &Call, reply: &Reply, hidden: &[String]) {
        let text = reply.text();
        let mut found = pairs::in_urls(&text, |name| self.passwords.is_name(name));
        // "Show password" changes a field's type, but not its name.
        found.extend(markup::find(&text, |name, value| {
            self.passwords.holds(value) && self.passwords.is_name(name)
        }));
        if call.tool() == "browser_tabs" {
            logins::learn(&text, &self.passwords);
        }
        if network::is_tool(call.tool()) {
            let part = call.arguments()["part"].as_str();
            found.extend(network::find(&text, part, &mut self.passwords));
        }
        if reply.is_error() {
            found.extend(echoes::in_error(&text, hidden));
        }
        let masked = pairs::mask(&text, found);
        if masked != text {
            reply.set_text(&masked);
        }
        if let Some(code) = (!hidden.is_empty()).then(|| reply.part(CODE)).flatten() {
            reply.set_part(CODE, &echoes::in_code(&code, hidden));
        }
    }
}

fn mask_page(page_text: &str, reply: &Reply, lookup: &mut FieldLookup) -> Result<()> {
    let Some(masked) = tree::mask(page_text, lookup)? else { return Ok(()) };
    reply.set_part(TREE, &masked);
    if lookup.call.hint(hints::RENDERS_PAGE).is_none() {
        reply.set_text(&tree::mask_copied_lines(&reply.text(), page_text, &masked));
    }
    Ok(())
}

/// Upstream writes a file that a call asks for by itself, where nothing can mask it.
fn refusal_to_write(lookup: &mut FieldLookup, has_patterns: bool) -> Result<Option<String>> {
    let call = lookup.call;
    let writes = || !call.arguments()["filename"].is_null();
    if has_patterns && writes() && patterns::writes_text(call.tool()) {
        return Ok(Some("No file was written: it could hold text that is masked here. Call again without `filename`.".into()));
    }
    let at_risk = match call.tool() {
        tool if tool_arguments::is_look(tool) && writes() => {
            let fields = lookup.fields(&[])?;
            fields.filled.iter().any(|field| field.password.is_some() && !field.shown.is_empty())
        }
        "browser_network_request" if writes() => {
            call.arguments()["part"] == "request-body" && lookup.passwords.any_seen()
        }
        _ => false,
    };
    Ok(at_risk.then(|| {
        "No file was written: it could hold a password unmasked. Call again without `filename`."
            .into()
    }))
}

pwproxy_sdk::export!(Redact);
