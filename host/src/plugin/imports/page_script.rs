//! A plugin's script in the page. The side channel's `script/` is the other end.

use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use wasmtime::Result;

use super::or_refuse;
use crate::chain::BrowserFailure;
use crate::files;
use crate::plugin::bindings::page_script::{
    Answer, Answers, Failure, Host, Outcome, Place, Question,
};
use crate::plugin::state::{Script, State};

/// The side channel's name for it, which `browser.request` refuses.
pub const OPERATION: &str = "script";

const CAPABILITY: &str = "page-script";
const MAX_SOURCE_BYTES: usize = 1 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct ScriptReply<'a> {
    /// `unknown` if the side channel has yet to be sent the source.
    failure: Option<&'a str>,
    #[serde(default)]
    reason: String,
    #[serde(borrow)]
    status: Option<&'a RawValue>,
    #[serde(borrow, default)]
    items: Vec<Item<'a>>,
}

#[derive(Deserialize)]
struct Item<'a> {
    frame: u32,
    #[serde(borrow)]
    value: Option<&'a RawValue>,
    threw: Option<String>,
    missing: Option<&'a str>,
}

impl State {
    fn may_use_the_page(&self) -> Result<(), Failure> {
        self.plugin.grants.require(CAPABILITY).map_err(Failure::Denied)?;
        match &self.invocation.visit {
            Some(visit) if visit.next.turn().is_abandoned() => Err(Failure::Abandoned),
            _ => Ok(()),
        }
    }

    async fn ask_page(&mut self, questions: Vec<Question>, acts: bool) -> Result<Answers, Failure> {
        let browser = self.surroundings().map_err(|_| Failure::Absent)?.browser.clone();
        let script = self.script.as_ref();
        let script = script.ok_or_else(|| Failure::Failed("No script is installed.".into()))?;
        let questions: Vec<_> = questions.into_iter().map(to_json).collect::<Result<_, _>>()?;
        let mut arguments = json!({
            "owner": self.namespace, "digest": script.digest, "questions": questions, "acts": acts,
        });
        loop {
            let text = arguments.to_string();
            let asking = browser.request(&self.namespace, OPERATION, &text);
            let answer = self.stopwatch.pause_for(asking).await.map_err(|it| match it {
                BrowserFailure::Absent => Failure::Absent,
                BrowserFailure::Failed(reason) => Failure::Failed(reason),
            })?;
            let said: ScriptReply =
                serde_json::from_str(&answer).map_err(|it| Failure::Failed(it.to_string()))?;
            match said.failure {
                Some("unknown") if arguments["source"].is_null() => {
                    arguments["source"] = script.source.as_str().into();
                }
                Some("unsupported") => return Err(Failure::Unsupported(said.reason)),
                Some("blocked") => return Err(Failure::Blocked),
                Some("stuck") => return Err(Failure::Stuck),
                Some(other) => return Err(Failure::Failed(other.into())),
                None => {
                    let items = said.items.into_iter().map(to_answer).collect();
                    return Ok(Answers { status: text_of(said.status), items });
                }
            }
        }
    }
}

fn to_json(Question { place, method, argument }: Question) -> Result<Value, Failure> {
    let argument: Value = serde_json::from_str(&argument)
        .map_err(|error| Failure::Failed(format!("The argument is not JSON: {error}")))?;
    Ok(match place {
        Place::Frame(frame) => json!({ "frame": frame, "method": method, "argument": argument }),
        Place::Selector(it) => json!({ "selector": it, "method": method, "argument": argument }),
    })
}

fn to_answer(Item { frame, value, threw, missing }: Item) -> Answer {
    let outcome = match (threw, missing) {
        (Some(error), _) => Outcome::Threw(error),
        (_, Some("late")) => Outcome::Late,
        (_, Some(_)) => Outcome::Gone,
        _ => Outcome::Value(text_of(value)),
    };
    Answer { frame, outcome }
}

fn text_of(value: Option<&RawValue>) -> String {
    value.map_or("null", RawValue::get).into()
}

impl Host for State {
    fn install(&mut self, source: String) -> Result<Result<(), Failure>> {
        or_refuse!(self.plugin.grants.require(CAPABILITY).map_err(Failure::Denied));
        if source.len() > MAX_SOURCE_BYTES {
            return Ok(Err(Failure::Failed("A script can be 1 MiB at most.".into())));
        }
        self.script = Some(Script { digest: files::sha256(source.as_bytes()), source });
        Ok(Ok(()))
    }

    async fn call(
        &mut self,
        questions: Vec<Question>,
        acts: bool,
    ) -> Result<Result<Answers, Failure>> {
        or_refuse!(self.may_use_the_page());
        self.count_browser_operation()?;
        Ok(self.ask_page(questions, acts).await)
    }

    async fn pause(&mut self, milliseconds: u32) -> Result<Result<(), Failure>> {
        or_refuse!(self.may_use_the_page());
        self.count_browser_operation()?;
        let time = Duration::from_millis(milliseconds.into()).min(LONGEST_PAUSE);
        self.stopwatch.pause_for(tokio::time::sleep(time)).await;
        Ok(self.may_use_the_page())
    }

    fn note_page_size(&mut self, bytes: u64) -> Result<()> {
        if let (Ok(()), Some(session)) = (self.may_use_the_page(), &self.surroundings) {
            session.browser.note_page_size(bytes.min(u32::MAX.into()) as usize);
        }
        Ok(())
    }
}
