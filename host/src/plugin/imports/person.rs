//! Questions for the user.

use super::{TypedAnswer, or_refuse};
use crate::plugin::bindings::person::{Answer, Host, Question};
use crate::plugin::bindings::types::Failure;
use crate::plugin::state::State;
use crate::{chain, files};

impl Host for State {
    async fn ask(
        &mut self,
        Question { text, page, element, action }: Question,
    ) -> TypedAnswer<Answer> {
        or_refuse!(self.plugin.grants.require("person").map_err(Failure::Denied));
        let outside = || Failure::Unavailable("A person can be asked only within a call.".into());
        let turn = or_refuse!(self.turn().ok_or_else(outside));
        // Its time is not charged either, so the same limit ends a loop of questions.
        self.count_browser_operation()?;
        let question = chain::Question {
            plugin: self.plugin.id.clone(),
            action: files::sha256(action.as_bytes()),
            page,
            request: String::new(),
            text,
            element,
        };
        Ok(Ok(match self.stopwatch.pause_for(turn.ask(question)).await {
            chain::Answer::Yes(by) => Answer::Yes(by),
            chain::Answer::No(by) => Answer::No(by),
            chain::Answer::Unanswered => Answer::Unanswered,
        }))
    }
}
