//! One session's way to a person, and to the audit trail.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;

use super::{Questions, Services};
use crate::chain::{Answer, Question, Turn};
use crate::secrets::{without_named_credentials, without_url_passwords};
use crate::store::{Decision, Journal};
use crate::upstream::Supervisor;
use crate::{clock, text};

/// Left for the action, its effects and the reply, once a wait for an answer is over.
const MARGIN: Duration = Duration::from_secs(8);

/// With nobody in sight, only the agent's reply can tell the user of a question, so it is not held up.
const UNATTENDED: Duration = Duration::from_secs(4);

const LONGEST_DETAIL: usize = 600;

pub struct Oversight {
    questions: Arc<Questions>,
    journal: Arc<Journal>,
    pub supervisor: Arc<Supervisor>,
    call_timeout: Duration,
    turn: Mutex<Weak<Turn>>,
}

impl Oversight {
    pub fn new(
        services: &Services,
        journal: Arc<Journal>,
        supervisor: Arc<Supervisor>,
    ) -> Arc<Self> {
        let (questions, call_timeout) =
            (services.questions.clone(), services.settings.call_timeout);
        Arc::new(Self { questions, journal, supervisor, call_timeout, turn: Mutex::default() })
    }

    /// What is decided and asked while `work` runs belongs to this turn.
    pub async fn during<T>(&self, turn: &Arc<Turn>, work: impl Future<Output = T>) -> T {
        *self.turn.lock() = Arc::downgrade(turn);
        let result = work.await;
        *self.turn.lock() = Weak::new();
        result
    }

    pub fn turn(&self) -> Option<Arc<Turn>> {
        self.turn.lock().upgrade()
    }

    pub fn decision(&self, plugin: &str, verdict: &str, subject: &str, reason: &str) -> Decision {
        Decision::new(
            self.turn().and_then(|turn| turn.call_id.clone()),
            plugin,
            verdict,
            subject,
            reason,
        )
    }

    /// Stores it now, since no turn may follow.
    pub fn record(&self, decision: Decision) {
        let (journal, live) = (self.journal.beside(), self.supervisor.side_channel().live());
        journal.decide(decision);
        tokio::spawn(async move {
            if let Err(error) = journal.commit(None).await {
                tracing::error!("a decision was not stored: {error:#}");
            }
            live.revise();
        });
    }

    pub async fn ask(self: &Arc<Self>, mut question: Question) -> Answer {
        let Question { text, page, element, request, .. } = &mut question;
        [text, page, element, request].into_iter().for_each(|it| *it = self.presentable(it));
        let subject = Vec::from_iter(question.details().map(|(_, text)| text)).join(" · ");
        let decision = |verdict| self.decision(&question.plugin, verdict, &subject, &question.text);
        let (oversight, asked) = (Arc::downgrade(self), decision("asked"));
        let on_answer = Box::new(move |answer: &Answer| {
            let (verdict, by) = verdict_of(answer);
            let answered = Decision {
                at: clock::now(),
                verdict: verdict.into(),
                answered_by: by,
                ..asked.clone()
            };
            oversight.upgrade().inspect(|it| it.record(answered));
        });
        let (id, is_new) =
            self.questions.add(&self.journal.session_id, question.clone(), on_answer);
        if is_new {
            self.record(decision("asked"));
            tracing::info!("a question waits for `pwproxy approve`: {question}");
        }
        let is_expected = self.ask_through_client(id.clone(), question.to_string());
        tokio::select! {
            () = self.questions.closed(&id) => {}
            () = self.patience_ends(is_expected) => {}
        }
        let answer = self.questions.take(&id);
        let (verdict, answered_by) = match verdict_of(&answer) {
            ("yes", by) => ("allowed", by),
            ("no", by) => ("refused", by),
            unanswered => unanswered,
        };
        self.record(Decision { answered_by, ..decision(verdict) });
        answer
    }

    /// Says whether the client can. Its question outlasts the call, so that a later yes counts.
    fn ask_through_client(&self, id: String, message: String) -> bool {
        let Some(client) = self.supervisor.client().filter(|client| client.can_ask()) else {
            return false;
        };
        let questions = self.questions.clone();
        let Some(showing) = questions.begin_showing(&id) else { return true };
        tokio::spawn(async move {
            let _showing = showing;
            tokio::select! {
                biased;
                () = questions.closed(&id) => {}
                answer = client.ask(&message) => drop(answer.map(|(is_yes, by)| questions.answer(&id, is_yes, &by))),
            }
        });
        true
    }

    async fn patience_ends(&self, is_expected: bool) {
        let turn = self.turn();
        let left =
            turn.as_ref().and_then(|turn| turn.deadline).map_or(self.call_timeout, |deadline| {
                Duration::from_millis((deadline - clock::now()).try_into().unwrap_or_default())
            });
        let unattended = async {
            sleep(UNATTENDED).await;
            (!is_expected && !self.questions.is_attended()).then_some(())
        };
        let abandoned = async {
            turn?.abandoned().await;
            Some(())
        };
        tokio::select! {
            () = sleep(left.saturating_sub(MARGIN.min(self.call_timeout / 3))) => {}
            Some(()) = unattended => {}
            Some(()) = abandoned => {}
        }
    }

    /// One line, so that a page cannot add a detail of its own to a question.
    fn presentable(&self, text: &str) -> String {
        let masked = self.journal.secrets.scrub(&without_url_passwords(text)).into_owned();
        let line = Vec::from_iter(without_named_credentials(&masked).split_whitespace()).join(" ");
        text::clip(&text::printable(&line), LONGEST_DETAIL).into()
    }
}

fn verdict_of(answer: &Answer) -> (&'static str, Option<String>) {
    match answer {
        Answer::Yes(by) => ("yes", Some(by.clone())),
        Answer::No(by) => ("no", Some(by.clone())),
        Answer::Unanswered => ("unanswered", None),
    }
}
