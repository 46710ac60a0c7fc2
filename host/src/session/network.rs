//! One session's network rules: whose they are, what they caught, and the requests that are held.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;

use super::holder::{Holder, Holding};
use super::oversight::Oversight;
use crate::chain::{Answer, Fate, Incident, Question, Rule, Verdict};
use crate::secrets::{MASK, without_named_credentials};
use crate::upstream::{Caught, Release};

const MOST_INCIDENTS: usize = 100;

pub struct Network {
    oversight: Arc<Oversight>,
    holding: Arc<Holding>,
    /// By each plugin's namespace.
    owners: Mutex<BTreeMap<Arc<str>, Owner>>,
    holds: watch::Sender<usize>,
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
            holds: watch::Sender::new(0),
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

    /// Waits until no request is held, and says whether it had to.
    pub async fn outwait_holds(&self) -> bool {
        let has_to = *self.holds.borrow() > 0;
        let _ = self.holds.subscribe().wait_for(|holds| *holds == 0).await;
        has_to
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
        let (fate, verdict) = match caught.verdict {
            Verdict::Allow => return self.report(caught, Fate::Unreachable),
            Verdict::Hold => return self.hold(caught, release),
            Verdict::Note => (Fate::Noted, "noted"),
            Verdict::Deny => (Fate::Denied, "blocked"),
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
            self.report(caught, fate);
        }
    }

    fn hold(self: &Arc<Self>, caught: Caught, release: Release) {
        let element = self.oversight.turn().and_then(|turn| turn.halt(|it| it.element.clone()));
        let question = Question {
            plugin: id_of(&caught.owner).into(),
            text: format!("May the browser send this request? {}", caught.reason),
            page: caught.page.clone(),
            element: element.as_deref().unwrap_or_default().into(),
            request: format!("{} {} {}", caught.method, caught.url, caught.body),
            action: format!("request {}", caught.digest),
        };
        self.holds.send_modify(|holds| *holds += 1);
        let network = self.clone();
        tokio::spawn(async move {
            let fate = match network.oversight.ask(question).await {
                Answer::Yes(_) => Fate::Approved,
                Answer::No(_) => Fate::Refused,
                Answer::Unanswered => Fate::Unanswered,
            };
            network.report(caught, fate);
            release.send(fate == Fate::Approved);
            network.holds.send_modify(|holds| *holds -= 1);
        });
    }

    fn report(&self, Caught { owner, method, url, reason, .. }: Caught, fate: Fate) {
        let incident = Incident { fate, method, url, reason };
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
