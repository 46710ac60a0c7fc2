//! `browser_take_screenshot`, with refs drawn on it or zoomed on a target.

use pwproxy_sdk::{Value, json};

use super::{Attempt, Halt, Outgoing};
use crate::reader::ReadOptions;
use crate::{PagePlugin, tools};

const MOST_ZOOM: f64 = 8.0;

impl PagePlugin {
    pub(super) fn take_picture(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let given = outgoing.call.arguments();
        let zoom = tools::number(given, "zoom", 1.0, MOST_ZOOM)?;
        let mut arguments = outgoing.arguments();
        if zoom.is_some() || !outgoing.mapped.is_empty() {
            let aim = self
                .aim(outgoing, "/target")?
                .ok_or_else(|| String::from("`zoom` needs a `target` to zoom on."))?;
            arguments["target"] =
                self.name(&aim, json!({ "zoom": zoom, "onlyReads": true }))?.into();
        }
        if !tools::is_given(&given["labels"]) {
            return Ok(Attempt::of(outgoing.send(&arguments, None)?));
        }
        self.read(ReadOptions::default()).map_err(|it| self.halt(it, None))?;
        let frames = self.refs.latest().map(|it| &it.frames);
        let is_whole_page = given["fullPage"] == true || tools::is_given(&given["target"]);
        let wishes = |frame: u32| {
            let runs = frames.and_then(|all| all.get(&frame)).map(|it| it.runs.as_slice());
            json!({ "runs": runs.unwrap_or_default(), "isWholePage": is_whole_page })
        };
        let drawn = self.reader.ask_all::<Value>("label", wishes);
        let reply = outgoing.send(&arguments, None);
        _ = self.reader.ask_all::<Value>("unlabel", |_| Value::Null);
        drawn.map_err(|it| self.halt(it, None))?;
        Ok(Attempt::of(reply?))
    }
}
