//! Saves the browser's state as it changes, and restores it when the browser is lost.

mod calls;
mod channel;
mod logins;
mod progress;
mod recovery;
mod restore_status;
mod wording;

#[cfg(test)]
mod tests;

use pwproxy_sdk::preview::Preview;
use pwproxy_sdk::{
    Activation, Call, Event, Next, NoConfig, Plugin, Replacement, Reply, Result, checkpoints,
    hints, log,
};

use crate::progress::Progress;
use crate::restore_status::{Loss, RestoreStatus};

struct Checkpoint {
    /// Read from the store at first use.
    restore_status: Option<RestoreStatus>,
    /// Read from the store at first use too.
    progress: Option<Progress>,
    /// Whether the browser may hold something that the last checkpoint does not.
    unsaved: bool,
}

impl Plugin for Checkpoint {
    type Config = NoConfig;

    fn new(_: NoConfig) -> Result<Self> {
        Ok(Self { restore_status: None, progress: None, unsaved: false })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        match call.tool() {
            logins::LIST => return Ok(logins::list()),
            "browser_close" => {
                let reply = next.run(&call);
                if !reply.is_error() || self.restore_status().is_lost() {
                    self.set_restore_status(RestoreStatus::Closed);
                }
                return Ok(reply);
            }
            tool if !calls::needs_browser(tool) => return Ok(next.run(&call)),
            _ => {}
        }
        // Its reply is not shown, so the restore is left to the call that it is about.
        if call.hint(hints::PREVIEW).is_some() && self.restore_status().is_lost() {
            return Ok(Preview::of_nothing());
        }
        self.unsaved |= calls::is_worth_a_checkpoint(&call);
        if let RestoreStatus::Lost(loss) = self.restore_status().clone() {
            return self.recover(loss, &call, next);
        }
        let reply = self.run(&call, next)?;
        if self.restore_status().loss().failures > 0 && !reply.is_error() {
            self.trust();
        }
        Ok(reply)
    }

    fn on_event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Activated { reason: Activation::Resumed } => {
                let loss = self.restore_status().loss().then(wording::RESUMED);
                self.set_restore_status(RestoreStatus::Lost(loss));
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
    fn restore_status(&mut self) -> &RestoreStatus {
        self.restore_status.get_or_insert_with(RestoreStatus::load)
    }

    fn set_restore_status(&mut self, status: RestoreStatus) {
        if *self.restore_status() != status {
            status.store();
            self.restore_status = Some(status);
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
        if let RestoreStatus::Live { browser, .. } = self.restore_status().clone() {
            self.set_restore_status(RestoreStatus::Live { browser, failures: 0 });
        }
    }

    /// Runs a call in a browser that holds the session's state.
    fn run(&mut self, call: &Call, next: &mut dyn Next) -> Result<Reply> {
        if *self.restore_status() == RestoreStatus::Closed {
            self.set_restore_status(RestoreStatus::New);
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
        let loss = self.restore_status().loss();
        let status = match reason {
            _ if *self.restore_status() == RestoreStatus::Closed => return,
            Replacement::Closed => RestoreStatus::Closed,
            Replacement::Idle => RestoreStatus::Lost(loss.then(wording::IDLE)),
            Replacement::Rules => RestoreStatus::Lost(loss.then(wording::RULES)),
            Replacement::Profile => {
                RestoreStatus::Lost(Loss { new_profile: true, ..loss.then(wording::PROFILE) })
            }
            _ => RestoreStatus::Lost(loss.then(&wording::crashed(cause))),
        };
        self.set_restore_status(status);
    }

    /// A failure here must not cost the agent a call. It is told if the checkpoint is ever restored.
    fn capture(&mut self, thorough: bool) {
        if matches!(self.restore_status(), RestoreStatus::Lost(_) | RestoreStatus::Closed) {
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
        match self.restore_status() {
            RestoreStatus::Live { browser, .. } if *browser == capture.browser => {}
            // Upstream replaces a dead browser in silence, and the host may not know yet.
            RestoreStatus::Live { .. } => {
                return self.replaced(Replacement::Crash, "a blank one took its place");
            }
            _ => self
                .set_restore_status(RestoreStatus::Live { browser: capture.browser, failures: 0 }),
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
