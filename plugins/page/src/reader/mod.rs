//! The plugin's end of the reader, the script in `reader/` that keeps each frame's tree.

mod read;
mod screen;

use pwproxy_sdk::browser::Status;
use pwproxy_sdk::script::{self, Answers, Failure, Outcome, Place, Question, TOP};
use pwproxy_sdk::{Value, log};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::read::{PageRead, ReadOptions};

const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/reader.js"));

/// Frames within frames are followed this far.
const MAX_FRAME_DEPTH: usize = 12;

#[derive(Default)]
pub struct Reader {
    is_installed: bool,
    /// Why it last could not run, so that the log says each reason once.
    last_obstacle: Option<String>,
}

/// What any method of the reader says of the frames in its own.
#[derive(Deserialize)]
struct WithFrames<T> {
    #[serde(default)]
    children: Vec<u32>,
    answer: T,
}

impl Reader {
    pub fn call(&mut self, questions: &[Question], acts: bool) -> Result<Answers, Failure> {
        if !self.is_installed {
            script::install(SOURCE)?;
            self.is_installed = true;
        }
        script::call(questions, acts)
    }

    /// The answer of one frame. There is none if that is gone, or has not answered.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        frame: u32,
        method: &str,
        argument: &Value,
        acts: bool,
    ) -> Result<(Status, Option<T>), Failure> {
        let Answers { status, items } =
            self.call(&[script::question(Place::Frame(frame), method, argument)], acts)?;
        match items.first().filter(|it| !matches!(it.outcome, Outcome::Gone | Outcome::Late)) {
            Some(answer) => Ok((status, Some(script::value(answer).map_err(Failure::Failed)?))),
            None => Ok((status, None)),
        }
    }

    /// The answers of the top frame and of all that are shown in it.
    pub fn ask_all<T: DeserializeOwned>(
        &mut self,
        method: &str,
        argument: impl Fn(u32) -> Value,
    ) -> Result<Vec<T>, Failure> {
        let (mut frames, mut all) = (vec![TOP], Vec::new());
        for _ in 0..MAX_FRAME_DEPTH {
            let question =
                |frame: u32| script::question(Place::Frame(frame), method, &argument(frame));
            let questions: Vec<_> = frames.drain(..).map(question).collect();
            for item in self.call(&questions, false)?.items {
                match script::value::<WithFrames<T>>(&item) {
                    Ok(WithFrames { mut children, answer }) => {
                        frames.append(&mut children);
                        all.push(answer);
                    }
                    Err(reason) if item.frame == TOP => return Err(Failure::Failed(reason)),
                    Err(_) => {}
                }
            }
            if frames.is_empty() {
                break;
            }
        }
        Ok(all)
    }

    pub fn note_obstacle(&mut self, reason: String) {
        if self.last_obstacle.as_ref() != Some(&reason) {
            log::warn(format!(
                "the page reader cannot run, so upstream's snapshot serves: {reason}"
            ));
        }
        self.last_obstacle = Some(reason);
    }
}
