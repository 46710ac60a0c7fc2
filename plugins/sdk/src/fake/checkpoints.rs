//! Saved browser state. Needs `checkpoints`.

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
