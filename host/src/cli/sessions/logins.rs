//! Named logins, which an agent takes on with `browser_session_restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::app::App;
use crate::cli::output::{self, say, table};
use crate::cli::{call_or_fail, with_proxy};
use crate::session::Connection;
use crate::store::{Checkpoint, Store};
use crate::{clock, files, platform, text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open a window for a person to sign in, and save the login under a name
    Login { name: String, url: String },
    /// List the named logins
    Logins {
        #[arg(long)]
        json: bool,
    },
    /// Save a Playwright storage state file as a named login
    Import { name: String, file: PathBuf },
    /// Write a named login as a Playwright storage state file, which is not encrypted
    Export {
        name: String,
        /// Standard output if left out
        file: Option<PathBuf>,
    },
    /// Delete a named login
    Forget { name: String },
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
                    Checkpoint { state: state.to_string(), url: String::new(), at: clock::now() },
                )
                .await?;
            say(format!("Saved the login {name}."));
        }
        Command::Export { name, file } => {
            let login = store.login(&name).await?.with_context(|| missing(&name))?;
            let state = storage_state(&serde_json::from_str(&login.state)?);
            match file {
                Some(file) => files::replace(&file, format!("{state:#}\n").as_bytes())?,
                None => output::json(&state),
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
    let plain = name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c));
    ensure!(
        plain && (1..=64).contains(&name.chars().count()),
        "a login's name is 1 to 64 letters, digits, `-`, `_`, `.` and `@`"
    );
    Ok(name)
}

/// A checkpoint is a storage state with more keys, such as the tabs.
fn storage_state(state: &Value) -> Value {
    let list = |key: &str| state.get(key).cloned().unwrap_or(json!([]));
    json!({ "cookies": list("cookies"), "origins": list("origins") })
}

fn read_storage_state(file: &Path) -> Result<Value> {
    let state: Value = serde_json::from_str(&text::read_file(file)?)?;
    ensure!(
        state["cookies"].is_array() || state["origins"].is_array(),
        "it has neither `cookies` nor `origins`"
    );
    let state = storage_state(&state);
    for (list, keys) in
        [("cookies", &["name", "value", "domain", "path"][..]), ("origins", &["origin"])]
    {
        for (index, item) in state[list]
            .as_array()
            .with_context(|| format!("`{list}` is not a list"))?
            .iter()
            .enumerate()
        {
            let lacking = keys.iter().find(|key| !item[**key].is_string());
            ensure!(lacking.is_none(), "{list}[{index}] has no `{}`", lacking.unwrap_or(&""));
        }
    }
    Ok(state)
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
        // The login now lives under its name, and should not also wait in a session.
        sessions.close(&saved.session_id.unwrap_or_default()).await
    })
    .await?;
    say(format!("Saved the login {name}. An agent takes it on with browser_session_restore."));
    Ok(())
}
