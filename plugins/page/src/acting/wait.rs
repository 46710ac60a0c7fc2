//! `browser_wait_for`: until a text is seen anywhere, or nowhere, or the page is quiet.

use page_tree::{clip, inert, quote};
use pwproxy_sdk::{browser, json, script, session};
use serde::Deserialize;
use tool_arguments::optional_text;

use super::{Attempt, Halt, Outgoing};
use crate::{PagePlugin, tools};

/// Upstream's defaults, and its limit on `time`.
const USUAL_SECONDS: f64 = 5.0;
const LONGEST_TIME: f64 = 30.0;
const LONGEST_TIMEOUT: f64 = 600.0;
/// A call may have only so many browser operations.
const MOST_LOOKS: u64 = 150;
const STILL_MS: u64 = 500;
/// What is kept of the call's time for the look that follows.
const RESERVE_MS: u64 = 1500;

/// A batch that has shortened a wait has already kept more than a twentieth back.
fn time_for_waiting(left_ms: u64) -> u64 {
    left_ms - RESERVE_MS.min(left_ms / 20)
}

#[derive(Deserialize)]
struct Seen {
    shown: [bool; 2],
    /// Whether anything but a number has changed since the last time, or something says that it is busy.
    is_stirred: bool,
}

impl PagePlugin {
    pub(super) fn wait(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let given = outgoing.call.arguments();
        let texts = [optional_text(given, "text")?, optional_text(given, "textGone")?];
        let timeout = tools::number(given, "timeout", 0.001, LONGEST_TIMEOUT)?;
        let wants_quiet = tools::is_given(&given["quiet"]);
        let time = given["time"].as_f64().filter(|it| *it > 0.0).map(|it| it.min(LONGEST_TIME));
        if texts != [None, None] || wants_quiet {
            let seconds = timeout.or(time).unwrap_or(USUAL_SECONDS);
            match self.watch(outgoing, texts, wants_quiet, seconds) {
                Err(Halt::NoReader) if !wants_quiet => {}
                watched => return watched,
            }
        }
        let mut arguments = outgoing.arguments();
        if let Some(timeout) = timeout.filter(|_| time.is_none() || texts != [None, None]) {
            arguments["time"] = timeout.into();
        }
        Ok(Attempt::of(outgoing.send(&arguments, None)?))
    }

    fn watch(
        &mut self,
        outgoing: &Outgoing,
        texts: [Option<&str>; 2],
        wants_quiet: bool,
        seconds: f64,
    ) -> Result<Attempt, Halt> {
        let wanted = (seconds * 1000.0) as u64;
        let (began, limit) =
            (session::now(), wanted.min(time_for_waiting(outgoing.call.time_left())));
        let left = || (began + limit).saturating_sub(session::now());
        let [text, gone] = texts.map(|it| it.map(|it| clip(it, 200)));
        let (mut said, mut still_since) = ((texts == [None, None]).then(String::new), began);
        for round in 0.. {
            let argument =
                json!({ "texts": texts.map(Option::unwrap_or_default), "wantsQuiet": wants_quiet });
            let frames = self.reader.ask_all::<Seen>("shows", |_| argument.clone());
            let frames = match frames.map_err(|it| self.halt(it, None)) {
                Err(Halt::NoReader) if round > 0 && left() > 0 => None,
                frames => Some(frames?),
            };
            let shown = |which: usize| Some(frames.as_ref()?.iter().any(|it| it.shown[which]));
            said = said
                .or_else(|| {
                    text.as_ref()
                        .filter(|_| shown(0) == Some(true))
                        .map(|it| format!("Waited for {}", inert(it)))
                })
                .or_else(|| {
                    gone.as_ref()
                        .filter(|_| shown(1) == Some(false))
                        .map(|it| format!("Waited for {} to be gone", inert(it)))
                });
            let is_busy = || {
                browser::wait(left().min(STILL_MS))
                    .ok()
                    .flatten()
                    .is_some_and(|it| !it.busy.is_empty())
            };
            if wants_quiet
                && (said.is_none()
                    || frames.is_none_or(|all| all.iter().any(|it| it.is_stirred))
                    || is_busy())
            {
                still_since = session::now();
            }
            if let Some(said) =
                said.as_ref().filter(|_| !wants_quiet || session::now() >= still_since + STILL_MS)
            {
                let quiet = wants_quiet.then(|| "Waited for the page to go quiet".to_owned());
                let lines = Some(said.clone())
                    .filter(|it| !it.is_empty())
                    .into_iter()
                    .chain(quiet)
                    .collect();
                return Ok(Attempt { lines, has_acted: true, ..Attempt::default() });
            }
            if left() == 0 {
                break;
            }
            let pause = (limit / MOST_LOOKS).max(25 + 10 * round.min(10)).min(left());
            for _ in 0..pause.div_ceil(1000) {
                script::pause(pause.min(1000) as u32).map_err(|it| self.halt(it, None))?;
            }
        }
        let what = match (said, text, gone) {
            (None, Some(text), _) => format!("{} did not appear", quote(&text)),
            (None, _, Some(gone)) => format!("{} was not gone", quote(&gone)),
            _ => "The page did not go quiet".into(),
        };
        let advice = if limit < wanted {
            "One call can wait no longer. Call again to keep waiting."
        } else {
            "For longer, give a `timeout` in seconds."
        };
        let failed = Attempt::failed(format!(
            "{what} within {} s. {advice}",
            (limit as f64 / 100.0).round() / 10.0
        ));
        Ok(Attempt { has_acted: true, ..failed })
    }
}
