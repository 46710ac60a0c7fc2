//! A plugin's decisions, for the audit trail.

use wasmtime::Result;

use crate::plugin::bindings::audit::{Host, Verdict};
use crate::plugin::state::State;
use crate::store::Decision;

impl Host for State {
    fn decide(&mut self, verdict: Verdict, subject: String, reason: String) -> Result<()> {
        // Dear enough that the memory limit also bounds the decisions of one turn.
        self.memory.charge_host((64 << 10) + subject.len() + reason.len())?;
        let verdict = match verdict {
            Verdict::Allowed => "allowed",
            Verdict::Refused => "refused",
            Verdict::Noted => "noted",
        };
        let call_id = self.turn().and_then(|turn| turn.call_id.clone());
        if let Some(session) = &self.surroundings {
            session.journal.decide(Decision::new(
                call_id,
                &self.plugin.id,
                verdict,
                &subject,
                &reason,
            ));
        }
        Ok(())
    }
}
