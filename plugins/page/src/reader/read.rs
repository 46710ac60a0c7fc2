//! One look through the reader: each frame says how its text differs from the one that we have.

use std::collections::BTreeMap;

use pwproxy_sdk::browser::Status;
use pwproxy_sdk::parts::Screen;
use pwproxy_sdk::script::{self, Failure, Place, TOP};
use pwproxy_sdk::{Value, json, log};
use serde::Deserialize;

use super::{MAX_FRAME_DEPTH, screen};
use crate::PagePlugin;
use crate::refs::{Child, Edit};

/// A page can load a new document between the questions to its frames.
const ATTEMPTS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct ReadOptions {
    /// Whether what has changed is the effect of the agent's own call.
    pub is_effect: bool,
    /// Whether the agent will be told of all that has changed.
    pub is_told: bool,
    pub max_age_ms: Option<u64>,
    pub with_boxes: bool,
    /// The frame whose list is to hold all that was gathered.
    pub gathered: Option<u32>,
}

/// The tree itself is kept with the refs.
pub struct PageRead {
    pub status: Status,
    pub screen: Screen,
    /// Whether nothing had changed, and nothing was read again for its age.
    pub is_reused: bool,
    /// The ref number of the list that was gathered.
    pub list: Option<u64>,
}

#[derive(Deserialize)]
struct FrameAnswer {
    instance: String,
    version: u64,
    edits: Vec<Edit>,
    highest_id: u64,
    frames: Vec<Child>,
    screen: Screen,
    is_whole: bool,
    is_pdf: bool,
    list: Option<u64>,
}

impl PagePlugin {
    pub fn read(&mut self, options: ReadOptions) -> Result<PageRead, Failure> {
        for _ in 0..ATTEMPTS {
            if let Some(read) = self.read_once(options)? {
                return Ok(read);
            }
        }
        Err(Failure::Failed("the page keeps loading new documents".into()))
    }

    fn argument(&mut self, frame: u32, options: ReadOptions) -> Value {
        let known = self.refs.latest().and_then(|it| it.frames.get(&frame));
        json!({
            "instance": known.map(|it| &it.instance),
            "version": known.and_then(|it| it.version),
            "isEffect": options.is_effect,
            "isTold": options.is_told,
            "maxAgeMs": options.max_age_ms,
            "boxes": options.with_boxes,
            "gathered": options.gathered == Some(frame),
        })
    }

    /// Nothing if it has to be done again.
    fn read_once(&mut self, options: ReadOptions) -> Result<Option<PageRead>, Failure> {
        let (mut due, mut screens) = (vec![TOP], BTreeMap::new());
        let mut read: Option<PageRead> = None;
        for _ in 0..MAX_FRAME_DEPTH {
            let question = |frame| {
                script::question(Place::Frame(frame), "read", &self.argument(frame, options))
            };
            let questions: Vec<_> = std::mem::take(&mut due).into_iter().map(question).collect();
            let answers = self.reader.call(&questions, false)?;
            if read.as_ref().is_some_and(|it| it.status.document != answers.status.document) {
                return Ok(None);
            }
            self.refs.enter(&answers.status.document, answers.status.tabs.len());
            let (status, screen) = (answers.status, Screen::default());
            let read = read.get_or_insert(PageRead { status, screen, is_reused: true, list: None });
            for answer in answers.items {
                let said: FrameAnswer = match script::value(&answer) {
                    Ok(said) => said,
                    Err(reason) if answer.frame == TOP => return Err(Failure::Failed(reason)),
                    Err(reason) => {
                        log::debug(format!("a frame could not be read: {reason}"));
                        continue;
                    }
                };
                let frame = self.refs.frame(answer.frame, &said.instance, said.highest_id);
                read.is_reused &= frame.version == Some(said.version) && !said.is_whole;
                if !frame.edit(said.version, &said.edits) {
                    return Ok(None);
                }
                due.extend(said.frames.iter().filter_map(|child| child.frame));
                (frame.children, frame.is_pdf) = (said.frames, said.is_pdf);
                read.list = read.list.or(said.list.and_then(|id| frame.number(id)));
                screens.insert(answer.frame, screen::with_refs(said.screen, frame));
            }
            if due.is_empty() {
                break;
            }
        }
        let Some(mut read) = read else { return Ok(None) };
        let document = self.refs.assemble(|frame| screens.contains_key(&frame));
        script::note_page_size(document.tree().len() as u64);
        read.screen = screen::merge(&mut screens, document, TOP);
        Ok(Some(read))
    }
}
