//! The earlier messages of each `conversation`: in Foundry's storage there, and else in this process.

mod foundry;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::Value;

use self::foundry::Storage;
use super::options::Problems;
use super::responses::{Container, Message, Request};
use crate::config::Sources;
use crate::secrets::Secrets;

const MOST_CONVERSATIONS: usize = 200;
const MOST_MESSAGES: usize = 100;
const MOST_BYTES: usize = 256 << 10;

/// A user, and the id of a conversation of theirs.
type Key = (String, String);

pub enum Memory {
    /// The most recently used first.
    Local(Mutex<VecDeque<(Key, Vec<Message>)>>),
    Foundry(Box<Storage>),
}

impl Memory {
    pub fn new(
        container: &Container,
        sources: &Sources,
        secrets: &Arc<Secrets>,
        problems: &mut Problems,
    ) -> Option<Self> {
        match container.is_hosted {
            true => Some(Self::Foundry(Storage::new(sources, secrets, problems)?.into())),
            false => Some(Self::Local(Mutex::default())),
        }
    }

    /// Oldest first.
    pub async fn recall(&self, request: &Request) -> Result<Vec<Message>> {
        let Some(key) = key_of(request) else { return Ok(Vec::new()) };
        Ok(match self {
            Self::Foundry(storage) => latest(storage.read(&key.1, &request.caller).await?),
            Self::Local(all) => {
                let all = all.lock();
                let found = all.iter().find(|(known, _)| *known == key);
                found.map(|(_, messages)| messages.clone()).unwrap_or_default()
            }
        })
    }

    /// Adds a request's messages and the agent's answer to their conversation. Steps, screenshots
    /// and links are left out: they tell of a browser that is gone.
    pub async fn keep(&self, request: &Request, mut response: Value) -> Result<()> {
        let Some(key) = key_of(request).filter(|_| request.may_be_kept) else { return Ok(()) };
        let said = Message::all_in(&response["output"].take());
        match self {
            Self::Foundry(storage) => storage.add(request, response, &said).await?,
            Self::Local(all) => {
                let mut all = all.lock();
                let known = all.iter().position(|(known, _)| *known == key);
                let (_, earlier) = known.and_then(|at| all.remove(at)).unwrap_or_default();
                all.push_front((key, latest([earlier, request.messages.clone(), said].concat())));
                all.truncate(MOST_CONVERSATIONS);
            }
        }
        Ok(())
    }
}

fn key_of(request: &Request) -> Option<Key> {
    Some((request.caller.user.clone(), request.conversation.clone()?))
}

/// As many of the last messages as are within the limits.
fn latest(mut messages: Vec<Message>) -> Vec<Message> {
    let mut bytes = 0;
    let fits = |message: &&Message| {
        bytes += message.text.len();
        bytes <= MOST_BYTES
    };
    let kept = messages.iter().rev().take(MOST_MESSAGES).take_while(fits).count();
    messages.split_off(messages.len() - kept)
}
