//! A script of the plugin's own, run in the frames of the current tab. It needs `page-script`, and
//! docs/page-scripts.md says how to write one.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::browser::Status;
use crate::host::page_script as raw;
pub use crate::host::page_script::{
    Answer, Failure, Outcome, Place, Question, install, note_page_size, pause,
};

/// The number of the top frame.
pub const TOP: u32 = 0;

/// What came of one [`call`].
pub struct Answers {
    /// That of the document which answered.
    pub status: Status,
    pub items: Vec<Answer>,
}

pub fn question(place: Place, method: &str, argument: &impl Serialize) -> Question {
    let argument = serde_json::to_string(argument).unwrap_or_else(|_| "null".into());
    Question { place, method: method.into(), argument }
}

/// Runs methods of the installed script. With `acts`, [`crate::browser::wait`] waits for their effects.
pub fn call(questions: &[Question], acts: bool) -> Result<Answers, Failure> {
    let raw::Answers { status, items } = raw::call(questions, acts)?;
    let status = serde_json::from_str(&status).map_err(|it| Failure::Failed(it.to_string()))?;
    Ok(Answers { status, items })
}

/// What a method returned, or in words why there is nothing of that type.
pub fn value<T: DeserializeOwned>(answer: &Answer) -> Result<T, String> {
    match &answer.outcome {
        Outcome::Value(json) => serde_json::from_str(json).map_err(|error| error.to_string()),
        Outcome::Gone => Err("the frame is gone".into()),
        Outcome::Late => Err("the frame did not answer in time".into()),
        Outcome::Threw(error) => Err(error.clone()),
    }
}
