//! Page scripts in the fake host, which runs none. [`crate::testing::set_script`] answers for them.

use serde_json::Value;

use super::with;

#[derive(Clone, Debug)]
pub enum Failure {
    Denied(String),
    Absent,
    Unsupported(String),
    Blocked,
    Stuck,
    Abandoned,
    Failed(String),
}

#[derive(Clone, Debug)]
pub enum Place {
    Frame(u32),
    Selector(String),
}

#[derive(Clone, Debug)]
pub struct Question {
    pub place: Place,
    pub method: String,
    pub argument: String,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Value(String),
    Gone,
    Late,
    Threw(String),
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub frame: u32,
    pub outcome: Outcome,
}

pub struct Answers {
    pub status: String,
    pub items: Vec<Answer>,
}

pub fn install(_source: &str) -> Result<(), Failure> {
    Ok(())
}

pub fn call(questions: &[Question], _acts: bool) -> Result<Answers, Failure> {
    let status = super::browser::request("status", "{}").map_err(|_| Failure::Absent)?;
    let unsupported = || Failure::Unsupported("the test has set no script".into());
    let mut script = with(|host| host.script.take()).ok_or_else(unsupported)?;
    let answer = |Question { place, method, argument }: &Question| {
        let frame = if let Place::Frame(frame) = place { *frame } else { 0 };
        let argument: Value = serde_json::from_str(argument).unwrap_or_default();
        Answer { frame, outcome: script(frame, method, &argument) }
    };
    let items = questions.iter().map(answer).collect();
    with(|host| host.script = Some(script));
    Ok(Answers { status, items })
}

pub fn pause(milliseconds: u32) -> Result<(), Failure> {
    with(|host| host.now += u64::from(milliseconds));
    Ok(())
}

pub fn note_page_size(_bytes: u64) {}
