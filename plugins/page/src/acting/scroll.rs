//! `browser_scroll`: one move, or the gathering of a long list.

use pwproxy_sdk::script::{self, TOP};
use pwproxy_sdk::{Value, browser, json};
use serde::Deserialize;

use super::{Attempt, Halt, Outgoing};
use crate::refs::Node;
use crate::{PagePlugin, tools};

const DIRECTIONS: [&str; 6] = ["down", "up", "left", "right", "top", "bottom"];
const MOST_SCREENS: f64 = 1000.0;
const MOST_ROWS: f64 = 5000.0;
/// Each takes up to three of the browser operations that a call may have.
const MOST_STEPS: usize = 300;
const WAIT_MS: u64 = 3000;
/// A list that has ended gets this long to turn out endless.
const LAST_CHANCE_MS: u32 = 400;
/// What is kept of the call's time for reading and showing the list.
const RESERVE_MS: u64 = 8000;

#[derive(Deserialize)]
struct Progress {
    rows: usize,
    is_full: bool,
    has_moved: bool,
    has_grown: bool,
}

impl PagePlugin {
    pub(super) fn scroll(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        self.try_to_scroll(outgoing).map_err(|halt| match halt {
            Halt::NoReader => String::from(
                "Nothing was scrolled: no page is open, the target matches nothing, or it is not supported here. \
                 Try browser_press_key with PageDown.",
            )
            .into(),
            other => other,
        })
    }

    fn try_to_scroll(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let given = outgoing.call.arguments();
        let direction = tool_arguments::optional_text(given, "direction")?;
        if direction.is_some_and(|it| !DIRECTIONS.contains(&it)) {
            return Err(format!("`direction` must be one of {}.", DIRECTIONS.join(", ")).into());
        }
        let screens = tools::number(given, "screens", 0.05, MOST_SCREENS)?;
        let limit = tools::number(given, "gather", 1.0, MOST_ROWS)?;
        let mut wishes = json!({ "direction": direction.or(screens.map(|_| "down")), "screens": screens.unwrap_or(1.0), "limit": limit });
        let aim = self.aim(outgoing, "/target")?;
        let frame = match aim.as_ref().map(|it| (&it.node, self.frame_in(&it.node))) {
            None => TOP,
            Some((_, Some(inner))) => inner,
            Some((Node { frame, instance, id }, None)) => {
                (wishes["instance"], wishes["id"]) = (instance.as_str().into(), (*id).into());
                *frame
            }
        };
        match self
            .reader
            .ask(frame, "scroll", &wishes, true)
            .map_err(|it| self.halt(it, aim.as_ref()))?
        {
            (_, Some(true)) => _ = browser::wait(WAIT_MS.min(outgoing.call.time_left() / 2)),
            (status, _) => {
                return Err(aim.map_or(Halt::NoReader, |it| it.gone(Some(&status.document)).into()));
            }
        }
        let attempt = Attempt { has_acted: true, ..Attempt::default() };
        if limit.is_none() {
            return Ok(attempt);
        }
        let (said, rows) = self.gather(outgoing, frame)?;
        Ok(Attempt { lines: vec![said], gathered: (rows > 0).then_some(frame), ..attempt })
    }

    /// The frame that a node holds, if it is an `<iframe>`.
    fn frame_in(&mut self, node: &Node) -> Option<u32> {
        let children = &self.refs.latest()?.frames.get(&node.frame)?.children;
        children.iter().find(|child| child.id == node.id)?.frame
    }

    fn gather(&mut self, outgoing: &Outgoing, frame: u32) -> Result<(String, usize), Halt> {
        let reserve = RESERVE_MS.min(outgoing.call.time_left() / 3);
        let (mut rows, mut was_idle) = (0, false);
        let mut ending = "and there was no time for more";
        for _ in 0..MOST_STEPS {
            let asked = self.reader.ask::<Progress>(frame, "gather", &Value::Null, true);
            let progress = asked.map_err(|it| self.halt(it, None))?.1.ok_or(Halt::NoReader)?;
            let is_idle = !progress.has_moved && !progress.has_grown;
            rows = progress.rows;
            if progress.is_full || is_idle && was_idle {
                ending = if progress.is_full {
                    "which is the limit. The list may have more"
                } else {
                    "which is all of the list"
                };
                break;
            }
            if outgoing.call.time_left() <= reserve {
                break;
            }
            _ = browser::wait(WAIT_MS.min(outgoing.call.time_left() - reserve));
            if is_idle {
                _ = script::pause(LAST_CHANCE_MS);
            }
            was_idle = is_idle;
        }
        Ok(match rows {
            0 => ("No list was found there. Give the list or its pane as `target`.".into(), 0),
            _ => (
                format!(
                    "Gathered {}, {ending}. Read or search them: get_content.",
                    page_tree::count(rows, "row")
                ),
                rows,
            ),
        })
    }
}
