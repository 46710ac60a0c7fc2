//! The side channel of the fake host.

use super::types::Call;
use super::with;

pub enum Failure {
    Absent,
    Failed(String),
}

/// Work that upstream does around every action, unless a plugin does it instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chore {
    Wait,
    Snapshot,
    ConsoleLog,
}

pub fn request(operation: &str, arguments: &str) -> Result<String, Failure> {
    let mut browser = with(|host| host.browser.take()).ok_or(Failure::Absent)?;
    let answer = browser(operation, &serde_json::from_str(arguments).unwrap_or_default());
    with(|host| host.browser = Some(browser));
    Ok(answer.map_err(Failure::Failed)?.ok_or(Failure::Absent)?.to_string())
}

pub fn take_over(call: &Call, chore: Chore) -> Result<(), String> {
    call.chores.borrow_mut().push(chore);
    Ok(())
}
