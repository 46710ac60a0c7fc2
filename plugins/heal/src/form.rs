//! A form that changes while it is filled.
//!
//! Filling one field can replace the next, or move rows so that the next ref is in another row. So
//! a form may take several calls, each of which goes on where the last one stopped.

use pwproxy_sdk::parts::{Refused, Typed};
use pwproxy_sdk::{Reply, Result, Value};

use crate::resolve::Resolution;

#[derive(Default)]
pub struct Progress {
    /// How many fields have been filled.
    filled: usize,
    /// Which values `redact` found public in earlier calls.
    public: Vec<String>,
    /// What earlier calls had to report, such as a failed request.
    notices: Vec<String>,
}

impl Progress {
    pub fn has_filled(&self, pointer: &str) -> bool {
        field(pointer).is_some_and(|(index, _)| index < self.filled)
    }

    /// Leaves in the arguments the fields to fill next. If those are not all that are left, gives
    /// the pointer of the one that has to be checked again before its turn.
    pub fn cut(&self, arguments: &mut Value, resolutions: &[Resolution]) -> Option<String> {
        let fields = arguments.get_mut("fields")?.as_array_mut()?;
        let doubtful = resolutions.iter().filter(|it| it.needs_context).find_map(|it| {
            let (index, _) = field(&it.target.pointer)?;
            (index > self.filled).then(|| (index, it.target.pointer.clone()))
        });
        fields.truncate(doubtful.as_ref().map_or(usize::MAX, |it| it.0));
        fields.drain(..self.filled.min(fields.len()));
        doubtful.map(|it| it.1)
    }

    /// Makes the pointers on a call's reply count from the first field of the whole form.
    pub fn renumber(&mut self, reply: &Reply) -> Result<()> {
        let shifted = |pointer: String| match field(&pointer) {
            Some((index, rest)) => format!("/fields/{}/{rest}", index + self.filled),
            None => pointer,
        };
        if let Some(Refused { pointer, reason }) = reply.get() {
            reply.put(&Refused { pointer: shifted(pointer), reason })?;
        }
        if let Some(mut typed) = reply.get::<Typed>() {
            let earlier = self.public.iter().filter(|it| self.has_filled(it)).cloned();
            self.public = earlier.chain(typed.public.into_iter().map(shifted)).collect();
            typed.public = self.public.clone();
            reply.put(&typed)?;
        }
        Ok(())
    }

    /// Notes that a call got as far as this target, and says whether that is further than before.
    pub fn advance(&mut self, pointer: &str, reply: &Reply) -> bool {
        let is_news = |line: &&str| *line != "Done." && !line.starts_with("Ref ");
        self.notices.extend(reply.text().lines().filter(is_news).map(String::from));
        let reached = field(pointer).map_or(0, |(index, _)| index).max(self.filled);
        std::mem::replace(&mut self.filled, reached) < reached
    }

    /// Puts before the last reply what the earlier calls did.
    pub fn conclude(mut self, reply: &Reply) {
        match self.filled {
            0 => {}
            _ if !reply.is_error() => {}
            1 => self.notices.push("The first field was filled.".into()),
            count => self.notices.push(format!("The first {count} fields were filled.")),
        }
        if !self.notices.is_empty() {
            reply.prepend_text(&self.notices.join("\n"));
        }
    }

    /// The same for a reply that says why there is no further call.
    pub fn stopped(self, reply: Reply) -> Reply {
        if self.filled == 0 {
            reply.prepend_text("Nothing was done.");
        }
        self.conclude(&reply);
        reply
    }
}

/// The `2` and `target` of `/fields/2/target`.
fn field(pointer: &str) -> Option<(usize, &str)> {
    let (index, rest) = pointer.strip_prefix("/fields/")?.split_once('/')?;
    Some((index.parse().ok()?, rest))
}
