//! The questions that wait for a person, in all sessions of this process.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, bail};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::chain::{Answer, Question};
use crate::clock::{self, Millis};
use crate::refusal::Refusal;

/// How long a question stays open, and then how long its answer waits for the action.
const LIFETIME: Duration = Duration::from_secs(600);
const MOST_IN_A_SESSION: usize = 20;

/// Whoever has looked at the questions this lately may be about to answer.
const ATTENTION: Duration = Duration::from_secs(60);

type OnAnswer = Box<dyn Fn(&Answer) + Send>;

#[derive(Default)]
pub struct Questions {
    entries: Mutex<Vec<KeptQuestion>>,
    changes: watch::Sender<()>,
    attendants: Arc<()>,
    last_look: Mutex<Option<Instant>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OpenQuestion {
    pub id: String,
    pub session_id: String,
    pub asked_at: Millis,
    #[serde(flatten)]
    pub question: Question,
}

struct KeptQuestion {
    open: OpenQuestion,
    answer: Answer,
    until: Instant,
    on_answer: OnAnswer,
    /// Held while a client shows it.
    showing: Weak<()>,
}

/// Held while a person who can answer is looking.
pub struct Attending(#[expect(dead_code, reason = "it is only counted")] Arc<()>);

impl Questions {
    /// Oldest first.
    pub fn open(&self) -> Vec<OpenQuestion> {
        let entries = self.entries.lock();
        entries.iter().filter(|entry| entry.is_open()).map(|entry| entry.open.clone()).collect()
    }

    pub fn answer(&self, id: &str, is_yes: bool, by: &str) -> Result<()> {
        let mut entries = self.entries.lock();
        let Some(entry) = entries.iter_mut().find(|it| it.open.id == id && it.is_open()) else {
            bail!(Refusal::Unknown("That question is no longer open.".into()));
        };
        entry.answer = if is_yes { Answer::Yes(by.into()) } else { Answer::No(by.into()) };
        entry.until = Instant::now() + LIFETIME;
        (entry.on_answer)(&entry.answer);
        self.changes.send_replace(());
        Ok(())
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn attend(&self) -> Attending {
        Attending(self.attendants.clone())
    }

    /// For a person who has no connection to hold.
    pub fn note_look(&self) {
        *self.last_look.lock() = Some(Instant::now());
    }

    pub(super) fn is_attended(&self) -> bool {
        Arc::strong_count(&self.attendants) > 1
            || self.last_look.lock().is_some_and(|at| at.elapsed() < ATTENTION)
    }

    fn note_change(&self) {
        self.changes.send_replace(());
    }

    /// Gives its id, and whether it is new. The same action may have been asked about before.
    pub(super) fn add(
        self: &Arc<Self>,
        session_id: &str,
        question: Question,
        on_answer: OnAnswer,
    ) -> (String, bool) {
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.until > Instant::now());
        let own = || entries.iter().filter(|entry| entry.open.session_id == session_id);
        let is_same =
            |it: &Question| (&it.plugin, &it.action) == (&question.plugin, &question.action);
        if let Some(same) = own().find(|entry| is_same(&entry.open.question)) {
            return (same.open.id.clone(), false);
        }
        let open_ids = Vec::from_iter(own().filter(|it| it.is_open()).map(|it| it.open.id.clone()));
        if open_ids.len() >= MOST_IN_A_SESSION {
            entries.retain(|entry| entry.open.id != open_ids[0]);
        }
        let id = uuid::Uuid::new_v4().to_string();
        let open = OpenQuestion {
            id: id.clone(),
            session_id: session_id.into(),
            asked_at: clock::now(),
            question,
        };
        entries.push(KeptQuestion {
            open,
            answer: Answer::Unanswered,
            until: Instant::now() + LIFETIME,
            on_answer,
            showing: Weak::new(),
        });
        self.note_change();
        let questions = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            questions.note_change();
        });
        (id, true)
    }

    /// Nothing if a client shows it already.
    pub(super) fn begin_showing(&self, id: &str) -> Option<Arc<()>> {
        let (mut entries, showing) = (self.entries.lock(), Arc::new(()));
        let entry =
            entries.iter_mut().find(|it| it.open.id == id && it.showing.strong_count() == 0)?;
        entry.showing = Arc::downgrade(&showing);
        Some(showing)
    }

    /// Resolves once the question is answered, withdrawn or too old.
    pub(super) async fn closed(&self, id: &str) {
        let is_open = || self.entries.lock().iter().any(|it| it.open.id == id && it.is_open());
        let mut changes = self.changes();
        while is_open() && changes.changed().await.is_ok() {}
    }

    /// Only one action ever gets an answer.
    pub(super) fn take(&self, id: &str) -> Answer {
        let is_answered =
            |it: &mut KeptQuestion| it.open.id == id && it.answer != Answer::Unanswered;
        let taken = self.entries.lock().extract_if(.., is_answered).next();
        taken.map_or(Answer::Unanswered, |entry| entry.answer)
    }

    pub(super) fn withdraw(&self, session_id: &str) {
        self.entries.lock().retain(|entry| entry.open.session_id != session_id);
        self.note_change();
    }
}

impl KeptQuestion {
    fn is_open(&self) -> bool {
        self.answer == Answer::Unanswered && self.until > Instant::now()
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn ask(questions: &Arc<Questions>) -> (String, bool) {
        questions.add("session", Question::default(), Box::new(|_| {}))
    }

    #[tokio::test(start_paused = true)]
    async fn a_question_closes_after_ten_minutes() {
        let (questions, start) = (Arc::default(), Instant::now());
        let (id, _) = ask(&questions);
        questions.closed(&id).await;
        assert_eq!(start.elapsed(), 600 * SECOND);
        assert!(questions.answer(&id, true, "Ada").is_err());
    }

    #[tokio::test(start_paused = true)]
    async fn a_late_yes_holds_for_ten_minutes_from_then() {
        for (waited, answer) in [(599, Answer::Yes("Ada".into())), (601, Answer::Unanswered)] {
            let questions = Arc::default();
            let (first, _) = ask(&questions);
            advance(599 * SECOND).await;
            questions.answer(&first, true, "Ada").unwrap();
            advance(waited * SECOND).await;
            let (again, _) = ask(&questions);
            assert_eq!(questions.take(&again), answer);
            assert_eq!(questions.take(&again), Answer::Unanswered);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_look_counts_as_attention_for_a_minute() {
        let questions = Questions::default();
        questions.note_look();
        advance(59 * SECOND).await;
        assert!(questions.is_attended());
        advance(2 * SECOND).await;
        assert!(!questions.is_attended());
    }
}
