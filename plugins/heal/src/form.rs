//! A form whose later fields are replaced while its first ones are filled.
//!
//! Filling it again from the top would replace them again, so the call goes on where it stopped.

use pwproxy_sdk::parts::{Refused, Typed};
use pwproxy_sdk::{Reply, Result, Value};

#[derive(Default)]
pub struct Progress {
    /// How many fields have been filled.
    filled: usize,
    /// Which values `redact` found public in earlier attempts.
    public: Vec<String>,
    /// What earlier attempts said beside their refusal, such as a failed request.
    notices: Vec<String>,
}

impl Progress {
    pub fn has_filled(&self, pointer: &str) -> bool {
        field(pointer).is_some_and(|(index, _)| index < self.filled)
    }

    /// Notes that an attempt got as far as this target, and says whether that is further than before.
    pub fn advance(&mut self, pointer: &str) -> bool {
        let reached = field(pointer).map_or(0, |(index, _)| index).max(self.filled);
        std::mem::replace(&mut self.filled, reached) < reached
    }

    pub fn skip_filled(&self, arguments: &mut Value) {
        if let Some(fields) = arguments.get_mut("fields").and_then(Value::as_array_mut) {
            fields.drain(..self.filled.min(fields.len()));
        }
    }

    pub fn keep_notices(&mut self, refused: &Reply) {
        self.notices
            .extend(refused.text().lines().filter(|it| !it.starts_with("Ref ")).map(String::from));
    }

    /// Makes an attempt's reply one to the whole call: its pointers count from the first field.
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
        if !self.notices.is_empty() {
            reply.append_text(&std::mem::take(&mut self.notices).join("\n"));
        }
        Ok(())
    }

    /// Adds to a refusal how far the call got.
    pub fn stopped(&self, reply: Reply) -> Reply {
        let how_far = match self.filled {
            0 => "Nothing was done.".into(),
            1 => "Only the first field was filled.".into(),
            count => format!("Only the first {count} fields were filled."),
        };
        reply.prepend_text(&[&[how_far], &self.notices[..]].concat().join("\n"));
        reply
    }
}

/// The `2` and `target` of `/fields/2/target`.
fn field(pointer: &str) -> Option<(usize, &str)> {
    let (index, rest) = pointer.strip_prefix("/fields/")?.split_once('/')?;
    Some((index.parse().ok()?, rest))
}
