//! The small interfaces of the fake host.

use super::{types, uuid, with};

pub mod next {
    pub fn tools() -> String {
        super::with(|host| serde_json::json!(host.tools).to_string())
    }
}

pub mod log {
    use super::with;

    #[derive(Clone, Copy, Debug)]
    pub enum Level {
        Debug,
        Info,
        Warn,
        Error,
    }

    pub fn write(level: Level, message: &str) {
        with(|host| host.log.push(format!("{level:?}: {message}")));
    }

    /// Adds to a counter that `pwproxy stats` shows.
    pub fn count(name: &str, amount: u32) {
        with(|host| *host.counters.entry(name.into()).or_default() += amount);
    }
}

/// Where and when the plugin runs.
pub mod session {
    use super::{uuid, with};

    pub fn id() -> String {
        with(|host| uuid(u32::MAX - host.session))
    }

    pub fn now() -> u64 {
        with(|host| host.now)
    }

    pub fn setting(name: &str) -> Option<String> {
        with(|host| host.settings.get(name).cloned())
    }
}

pub mod kv {
    use super::with;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Scope {
        Session,
        Shared,
    }

    fn slot(scope: Scope, key: &str) -> (Option<u32>, String) {
        ((scope == Scope::Session).then(|| with(|host| host.session)), key.into())
    }

    pub fn get(scope: Scope, key: &str) -> Result<Option<String>, String> {
        let slot = slot(scope, key);
        Ok(with(|host| host.kv.get(&slot).cloned()))
    }

    pub fn set(scope: Scope, key: &str, value: &str) -> Result<(), String> {
        let slot = slot(scope, key);
        with(|host| host.kv.insert(slot, value.into()));
        Ok(())
    }

    pub fn delete(scope: Scope, key: &str) -> Result<(), String> {
        let slot = slot(scope, key);
        with(|host| host.kv.remove(&slot));
        Ok(())
    }

    pub fn keys(scope: Scope, prefix: &str) -> Result<Vec<String>, String> {
        let (owner, _) = slot(scope, prefix);
        let wanted = |(of, key): &&(Option<u32>, String)| *of == owner && key.starts_with(prefix);
        Ok(with(|host| host.kv.keys().filter(wanted).map(|(_, key)| key.clone()).collect()))
    }
}

/// Saved browser state. Needs `checkpoints`.
pub mod checkpoints {
    use super::with;

    #[derive(Clone, Debug)]
    pub struct Checkpoint {
        pub state: String,
        pub url: String,
        pub time: u64,
    }

    #[derive(Clone, Debug)]
    pub struct Login {
        pub name: String,
        pub url: String,
        pub time: u64,
    }

    fn checkpoint(state: &str, url: &str) -> Checkpoint {
        Checkpoint { state: state.into(), url: url.into(), time: super::session::now() }
    }

    pub fn save(state: &str, url: &str) -> Result<(), String> {
        let checkpoint = checkpoint(state, url);
        with(|host| host.checkpoints.insert(host.session, checkpoint));
        Ok(())
    }

    pub fn latest() -> Result<Option<Checkpoint>, String> {
        Ok(with(|host| host.checkpoints.get(&host.session).cloned()))
    }

    pub fn save_login(name: &str, state: &str, url: &str) -> Result<(), String> {
        let checkpoint = checkpoint(state, url);
        with(|host| host.logins.insert(name.into(), checkpoint));
        Ok(())
    }

    pub fn load_login(name: &str) -> Result<Option<Checkpoint>, String> {
        Ok(with(|host| host.logins.get(name).cloned()))
    }

    pub fn logins() -> Result<Vec<Login>, String> {
        let login = |(name, saved): (&String, &Checkpoint)| Login {
            name: name.clone(),
            url: saved.url.clone(),
            time: saved.time,
        };
        Ok(with(|host| host.logins.iter().map(login).collect()))
    }
}

pub mod secrets {
    use super::{types::Reply, with};
    use crate::secrets::MASK;

    pub fn conceal(value: &str) -> Result<(), String> {
        with(|host| host.concealed.push(value.into()));
        Ok(())
    }

    /// Unlike the real host, the fake masks a secret only as it was given, not its encoded forms.
    pub fn scrub(reply: &Reply) -> Result<(), String> {
        for secret in with(|host| host.concealed.clone()) {
            reply.set_text(&reply.text().replace(&secret, MASK));
            for name in reply.part_names() {
                let part = reply.part(&name).unwrap_or_default();
                reply.set_part(&name, &part.replace(&secret, MASK));
            }
        }
        Ok(())
    }

    pub fn names() -> Result<Vec<String>, String> {
        Ok(with(|host| host.secrets.keys().cloned().collect()))
    }

    pub fn reveal(name: &str, origin: &str) -> Result<String, String> {
        match with(|host| host.secrets.get(name).cloned()) {
            Some((value, allowed)) if allowed == origin => Ok(value),
            _ => Err(format!("The secret {name} is not allowed on {origin}.")),
        }
    }
}

pub mod browser {
    use super::{types::Call, with};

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
}

/// The files that upstream writes for this session. Needs `output-files`.
pub mod output_files {
    pub fn take(path: &str) -> Result<String, String> {
        super::with(|host| host.files.remove(path))
            .ok_or_else(|| format!("{path} is not in the session's output folder"))
    }
}

/// Requests to the network. Needs `http:<host glob>`.
pub mod http {
    use super::with;

    #[derive(Clone, Debug)]
    pub struct Response {
        pub status: u16,
        pub headers: Vec<(String, String)>,
        pub body: Vec<u8>,
    }

    pub fn fetch(
        method: &str,
        url: &str,
        _headers: &[(String, String)],
        body: &[u8],
    ) -> Result<Response, String> {
        let mut network = with(|host| host.network.take()).ok_or("the test has no network")?;
        let response = network(method, url, body);
        with(|host| host.network = Some(network));
        response
    }
}
