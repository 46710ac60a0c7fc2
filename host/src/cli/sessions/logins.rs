//! Named logins, which an agent takes on with `browser_session_restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::app::App;
use crate::cli::output::{self, say, table};
use crate::cli::{call_or_fail, with_proxy};
use crate::session::Connection;
use crate::store::{Checkpoint, Store};
use crate::{clock, files, framing, platform, text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open a window for a person to sign in, and save the login under a name
    Login {
        /// What to call the login
        name: String,
        /// The page to sign in on
        url: String,
    },
    /// List the named logins
    Logins {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Save a Playwright storage state file as a named login
    Import {
        /// What to call the login
        name: String,
        /// The JSON that Playwright's storageState wrote
        file: PathBuf,
    },
    /// Write a named login as a Playwright storage state file, which is not encrypted
    Export {
        /// The login's name
        name: String,
        /// Standard output if left out
        file: Option<PathBuf>,
    },
    /// Delete a named login
    Forget {
        /// The login's name
        name: String,
    },
}

pub async fn run(command: Command, app: &App, store: &Store) -> Result<()> {
    let missing =
        |name: &str| format!("no login is named {name:?}. `pwproxy sessions logins` lists them");
    match command {
        Command::Login { name, url } => login(app, checked(&name)?, &url).await?,
        Command::Logins { json } => {
            let logins = store
                .logins()
                .await?
                .into_iter()
                .map(|login| [login.name, clock::rfc3339(login.at), login.url]);
            match json {
                true => output::json(&logins.map(|[name, saved, url]| json!({ "name": name, "saved": saved, "url": url })).collect::<Value>()),
                false => table(["name", "saved", "url"], logins),
            }
        }
        Command::Import { name, file } => {
            let state = read_storage_state(&file)
                .with_context(|| format!("{} is not a Playwright storage state", file.display()))?;
            store
                .save_login(
                    checked(&name)?,
                    Checkpoint {
                        state: serde_json::to_string(&state)?,
                        url: String::new(),
                        at: clock::now(),
                    },
                )
                .await?;
            say(format!("Saved the login {name}."));
        }
        Command::Export { name, file } => {
            let login = store.login(&name).await?.with_context(|| missing(&name))?;
            let state =
                serde_json::to_string(&serde_json::from_str::<StorageState>(&login.state)?)?;
            match file {
                Some(file) => files::replace(&file, format!("{state}\n").as_bytes())?,
                None => say(state),
            }
        }
        Command::Forget { name } => {
            ensure!(store.delete_login(&name).await?, missing(&name));
            say(format!("Deleted the login {name}."));
        }
    }
    Ok(())
}

fn checked(name: &str) -> Result<&str> {
    let name = name.trim();
    let fits = (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control);
    ensure!(fits, "a login's name is 1 to 64 characters on one line");
    Ok(name)
}

/// A checkpoint is this with more keys, such as the tabs. The lists stay as text, since a page's
/// storage can hold halves of surrogate pairs, which no Rust string can.
#[derive(Serialize, Deserialize)]
struct StorageState {
    #[serde(default = "empty_list")]
    cookies: Box<RawValue>,
    #[serde(default = "empty_list")]
    origins: Box<RawValue>,
}

fn empty_list() -> Box<RawValue> {
    RawValue::from_string("[]".into()).expect("valid JSON")
}

fn read_storage_state(file: &Path) -> Result<StorageState> {
    let source = text::read_file(file)?;
    let state: Value = framing::parse(source.as_bytes())?;
    ensure!(
        state["cookies"].is_array() || state["origins"].is_array(),
        "it has neither `cookies` nor `origins`"
    );
    for (list, keys) in
        [("cookies", &["name", "value", "domain", "path"][..]), ("origins", &["origin"])]
    {
        ensure!(state.get(list).is_none_or(Value::is_array), "`{list}` is not a list");
        for (index, item) in state[list].as_array().into_iter().flatten().enumerate() {
            if let Some(lacking) = keys.iter().find(|key| !item[**key].is_string()) {
                bail!("{list}[{index}] has no `{lacking}`");
            }
        }
    }
    Ok(serde_json::from_str(&source)?)
}

async fn login(app: &App, name: &str, url: &str) -> Result<()> {
    ensure!(
        platform::has_display() || app.launcher.was_given("headless"),
        "there is no display to open a window on. Sign in on a machine that has one, then use `pwproxy sessions export` and `import`"
    );
    with_proxy(app, async |sessions| {
        let connection = Connection::new(sessions.clone());
        call_or_fail(&connection, "browser_navigate", json!({ "url": url })).await?;
        eprintln!("Sign in in the browser's window. Then leave it open, and press Enter here.");
        let typed = tokio::task::spawn_blocking(|| std::io::stdin().read_line(&mut String::new()))
            .await??;
        ensure!(typed > 0, "standard input ended before Enter was pressed, so nothing was saved");
        let saved =
            call_or_fail(&connection, "browser_session_save", json!({ "name": name })).await?;
        let text = saved.reply.text();
        text.lines()
            .filter(|line| line.starts_with("Not saved: "))
            .for_each(|line| eprintln!("{line}"));
        // The login now lives under its name, and should not also wait in a session.
        sessions.close(&saved.session_id.unwrap_or_default()).await
    })
    .await?;
    say(format!("Saved the login {name}. An agent takes it on with browser_session_restore."));
    Ok(())
}
