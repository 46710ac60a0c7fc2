//! The user of the fake host.

use super::types::Failure;
use super::with;

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    pub page: String,
    pub element: String,
    pub action: String,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Yes(String),
    No(String),
    Unanswered,
}

pub fn ask(question: &Question) -> Result<Answer, Failure> {
    let Some(mut person) = with(|host| host.person.take()) else { return Ok(Answer::Unanswered) };
    let answer = person(question);
    with(|host| host.person = Some(person));
    Ok(answer)
}
