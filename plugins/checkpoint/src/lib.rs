//! Saves the browser's state as it changes, and restores it when the browser is lost.

mod calls;
mod channel;
mod logins;
mod progress;
mod recovery;
mod standing;
mod wording;

#[cfg(test)]
mod tests;

use pwproxy_sdk::preview::Preview;
use pwproxy_sdk::{
    Activation, Call, Event, Next, NoConfig, Plugin, Replacement, Reply, Result, checkpoints,
    hints, log,
};

use crate::progress::Progress;
use crate::standing::{Loss, Standing};

struct Checkpoint {
    /// Read from the store at first use.
    standing: Option<Standing>,
    /// Read from the store at first use too.
    progress: Option<Progress>,
    /// Whether the browser may hold something that the last checkpoint does not.
    unsaved: bool,
}

impl Plugin for Checkpoint {
    type Config = NoConfig;

    fn new(_: NoConfig) -> Result<Self> {
        Ok(Self { standing: None, progress: None, unsaved: false })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        match call.tool() {
            logins::LIST => return Ok(logins::list()),
            "browser_close" => {
                let reply = next.run(&call);
                if !reply.is_error() || self.standing().is_lost() {
                    self.stand(Standing::Closed);
                }
                return Ok(reply);
            }
            tool if !calls::needs_browser(tool) => return Ok(next.run(&call)),
            _ => {}
        }
        // Its reply is not shown, so the restore is left to the call that it is about.
        if call.hint(hints::PREVIEW).is_some() && self.standing().is_lost() {
            return Ok(Preview::of_nothing());
        }
        self.unsaved |= calls::is_worth_a_checkpoint(&call);
        if let Standing::Lost(loss) = self.standing().clone() {
            return self.recover(loss, &call, next);
        }
        let reply = self.run(&call, next)?;
        if self.standing().loss().failures > 0 && !reply.is_error() {
            self.trust();
        }
        Ok(reply)
    }

    fn on_event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Activated { reason: Activation::Resumed } => {
                let loss = self.standing().loss().then(wording::RESUMED);
                self.stand(Standing::Lost(loss));
            }
            Event::BrowserReplaced { reason, cause } => self.replaced(reason, &cause),
            Event::ReplySent if self.unsaved || self.progress().behind => self.capture(false),
            Event::Timer | Event::Ending => self.capture(true),
            _ => {}
        }
        Ok(())
    }
}

impl Checkpoint {
    fn standing(&mut self) -> &Standing {
        self.standing.get_or_insert_with(Standing::load)
    }

    fn stand(&mut self, standing: Standing) {
        if *self.standing() != standing {
            standing.store();
            self.standing = Some(standing);
        }
    }

    fn progress(&mut self) -> &Progress {
        self.progress.get_or_insert_with(Progress::load)
    }

    fn advance(&mut self, progress: Progress) {
        if *self.progress() != progress {
            progress.store();
            self.progress = Some(progress);
        }
    }

    fn set_behind(&mut self, behind: bool) {
        let progress = Progress { behind, ..self.progress().clone() };
        self.advance(progress);
    }

    /// The browser works, so the restores that failed before are forgotten.
    fn trust(&mut self) {
        if let Standing::Live { browser, .. } = self.standing().clone() {
            self.stand(Standing::Live { browser, failures: 0 });
        }
    }

    /// Runs a call in a browser that holds the session's state.
    fn run(&mut self, call: &Call, next: &mut dyn Next) -> Result<Reply> {
        if *self.standing() == Standing::Closed {
            self.stand(Standing::New);
        }
        if calls::acts(call) {
            self.set_behind(true);
        }
        match call.tool() {
            logins::SAVE => Ok(logins::save(call)),
            logins::RESTORE => logins::restore(call, next),
            _ => Ok(next.run(call)),
        }
    }

    fn replaced(&mut self, reason: Replacement, cause: &str) {
        let loss = self.standing().loss();
        let standing = match reason {
            _ if *self.standing() == Standing::Closed => return,
            Replacement::Closed => Standing::Closed,
            Replacement::Idle => Standing::Lost(loss.then(wording::IDLE)),
            Replacement::Rules => Standing::Lost(loss.then(wording::RULES)),
            Replacement::Profile => {
                Standing::Lost(Loss { new_profile: true, ..loss.then(wording::PROFILE) })
            }
            _ => Standing::Lost(loss.then(&wording::crashed(cause))),
        };
        self.stand(standing);
    }

    /// A failure here must not cost the agent a call. It is told if the checkpoint is ever restored.
    fn capture(&mut self, thorough: bool) {
        if matches!(self.standing(), Standing::Lost(_) | Standing::Closed) {
            return;
        }
        let capture = match channel::capture(self.progress(), thorough) {
            Ok(Some(capture)) => capture,
            Ok(None) => return self.unsaved = false,
            Err(reason) => {
                self.set_behind(true);
                return log::warn(format!("no checkpoint was taken: {reason}"));
            }
        };
        match self.standing() {
            Standing::Live { browser, .. } if *browser == capture.browser => {}
            // Upstream replaces a dead browser in silence, and the host may not know yet.
            Standing::Live { .. } => {
                return self.replaced(Replacement::Crash, "a blank one took its place");
            }
            _ => self.stand(Standing::Live { browser: capture.browser, failures: 0 }),
        }
        self.unsaved = !capture.complete;
        let Some(state) = capture.state else { return self.set_behind(false) };
        match checkpoints::save(&state, &capture.url) {
            Ok(()) => {
                let (digest, base) = (Some(capture.digest), capture.base);
                self.advance(Progress { digest, base, behind: false });
                log::count("checkpoints", 1);
            }
            Err(reason) => {
                self.set_behind(true);
                log::warn(format!("the checkpoint was not saved: {reason}"));
            }
        }
    }
}

pwproxy_sdk::export!(Checkpoint);
