//! One session's network rules: whose they are, what they caught, and the requests that are held.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::holder::{Holder, Holding};
use super::oversight::Oversight;
use crate::chain::{Answer, Incident, Question, RequestOutcome, Rule, Verdict};
use crate::secrets::{MASK, without_named_credentials};
use crate::upstream::{Caught, Release};

const MOST_INCIDENTS: usize = 100;

pub struct Network {
    oversight: Arc<Oversight>,
    holding: Arc<Holding>,
    /// By each plugin's namespace.
    owners: Mutex<BTreeMap<Arc<str>, Owner>>,
    /// Each ends when its request is let go or dropped, and has the id of the call that it came during.
    holds: Mutex<Vec<(Option<String>, CancellationToken)>>,
}

#[derive(Default)]
struct Owner {
    rules: Vec<Vec<Rule>>,
    incidents: Vec<Incident>,
}

impl Network {
    pub fn new(oversight: Arc<Oversight>, holding: Arc<Holding>) -> Arc<Self> {
        let network = Arc::new(Self {
            oversight,
            holding,
            owners: Mutex::default(),
            holds: Mutex::default(),
        });
        let listener = Arc::downgrade(&network);
        network.oversight.supervisor.side_channel().network.listen(move |caught, release| {
            listener.upgrade().inspect(|network| network.hear(caught, release));
        });
        network
    }

    pub fn set_rules(&self, owner: &Arc<str>, rules: Vec<Vec<Rule>>) {
        self.owners.lock().entry(owner.clone()).or_default().rules = rules;
        self.send_rules();
    }

    pub fn keep_owners(&self, keep: impl Fn(&str) -> bool) {
        self.owners.lock().retain(|owner, _| keep(owner));
        self.send_rules();
    }

    pub fn take_incidents(&self, owner: &str) -> Vec<Incident> {
        self.owners
            .lock()
            .get_mut(owner)
            .map(|it| std::mem::take(&mut it.incidents))
            .unwrap_or_default()
    }

    /// Waits for the requests that are held now and came during this call. Says whether there were any.
    pub async fn outwait_holds(&self) -> bool {
        let call_id = self.oversight.turn().and_then(|turn| turn.call_id.clone());
        let is_own =
            |(during, ended): &&(_, CancellationToken)| *during == call_id && !ended.is_cancelled();
        let own =
            Vec::from_iter(self.holds.lock().iter().filter(is_own).map(|(_, ended)| ended.clone()));
        futures::future::join_all(own.iter().map(CancellationToken::cancelled)).await;
        !own.is_empty()
    }

    fn send_rules(&self) {
        let owners = self.owners.lock();
        let lists = owners.iter().flat_map(|(owner, it)| {
            it.rules.iter().map(move |rules| json!({ "owner": owner, "rules": rules }))
        });
        self.oversight.supervisor.side_channel().network.set_rules(lists.collect());
    }

    fn hear(self: &Arc<Self>, mut caught: Caught, release: Release) {
        for text in [&mut caught.url, &mut caught.page, &mut caught.body] {
            *text = without_named_credentials(text);
        }
        if self.holding.holder() == Holder::Person {
            withhold_typed(&mut caught);
        }
        let (outcome, verdict) = match caught.verdict {
            Verdict::Allow => return self.report(caught, RequestOutcome::Unreachable),
            Verdict::Hold => return self.hold(caught, release),
            Verdict::Note => (RequestOutcome::Noted, "noted"),
            Verdict::Deny => (RequestOutcome::Denied, "blocked"),
        };
        let request = format!("{} {}", caught.method, caught.url);
        self.oversight.record(self.oversight.decision(
            id_of(&caught.owner),
            verdict,
            request.trim(),
            &caught.reason,
        ));
        // No page was seen to want a bare connection, so it is most likely the browser's own.
        if !caught.method.is_empty() {
            self.report(caught, outcome);
        }
    }

    fn hold(self: &Arc<Self>, caught: Caught, release: Release) {
        let turn = self.oversight.turn();
        let element = turn.as_ref().and_then(|turn| turn.halt(|it| it.element.clone()));
        let question = Question {
            plugin: id_of(&caught.owner).into(),
            text: format!("May the browser send this request? {}", caught.reason),
            page: caught.page.clone(),
            element: element.as_deref().unwrap_or_default().into(),
            request: format!("{} {} {}", caught.method, caught.url, caught.body),
            action: format!("request {}", caught.digest),
        };
        let (ended, mut holds) = (CancellationToken::new(), self.holds.lock());
        holds.retain(|(_, ended)| !ended.is_cancelled());
        holds.push((turn.and_then(|turn| turn.call_id.clone()), ended.clone()));
        let network = self.clone();
        tokio::spawn(async move {
            let outcome = match network.oversight.ask(question).await {
                Answer::Yes(_) => RequestOutcome::Approved,
                Answer::No(_) => RequestOutcome::Refused,
                Answer::Unanswered => RequestOutcome::Unanswered,
            };
            network.report(caught, outcome);
            release.send(outcome == RequestOutcome::Approved);
            ended.cancel();
        });
    }

    fn report(&self, Caught { owner, method, url, reason, .. }: Caught, outcome: RequestOutcome) {
        let incident = Incident { outcome, method, url, reason };
        if let Some(Owner { incidents, .. }) = self.owners.lock().get_mut(&*owner)
            && incidents.len() < MOST_INCIDENTS
            && !incidents.contains(&incident)
        {
            incidents.push(incident);
        }
    }
}

/// What a person types is concealed only once they hand the browser back.
fn withhold_typed(Caught { url, page, body, .. }: &mut Caught) {
    for address in [url, page] {
        if let Some(at) = address.find(['?', '#']) {
            address.replace_range(at + 1.., MASK);
        }
    }
    if !body.is_empty() {
        *body = MASK.into();
    }
}

/// A plugin's id is the end of its namespace.
fn id_of(owner: &str) -> &str {
    owner.rsplit('/').next().unwrap_or(owner)
}
