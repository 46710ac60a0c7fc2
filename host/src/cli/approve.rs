//! `pwproxy approve`

use std::collections::HashSet;
use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::output::{self, say};
use crate::app::App;
use crate::server::local::Peer;
use crate::session::{OpenQuestion, short};

const POLL: Duration = Duration::from_millis(300);

/// A proxy that misses it has been suspended.
const PATIENCE: Duration = Duration::from_secs(2);

/// Answer the questions that a policy has for you, on a terminal
#[derive(clap::Args)]
pub struct Arguments {
    /// Keep running, and show each new question
    #[arg(long)]
    follow: bool,
}

pub async fn run(Arguments { follow }: Arguments, app: &App) -> Result<()> {
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "only a person can answer, so this needs a terminal. If you are an agent, ask the user to run `pwproxy approve`."
    );
    let mut shown = HashSet::new();
    if follow {
        say("Waiting for questions. Ctrl-C ends it.");
    }
    loop {
        let next = open_questions(app).await.into_iter().find(|(_, it)| !shown.contains(&it.id));
        match next {
            Some((peer, question)) => {
                shown.insert(question.id.clone());
                put(&peer, &question).await?;
            }
            None if follow => tokio::time::sleep(POLL).await,
            None => break,
        }
    }
    if shown.is_empty() {
        say("No question is waiting. `pwproxy approve --follow` waits for one.");
    }
    Ok(())
}

/// Oldest first.
async fn open_questions(app: &App) -> Vec<(Peer, OpenQuestion)> {
    let mut all = Vec::new();
    for peer in Peer::all(&app.settings) {
        let asked =
            tokio::time::timeout(PATIENCE, peer.get::<Vec<OpenQuestion>>("/questions")).await;
        all.extend(asked.into_iter().flatten().flatten().map(|question| (peer.clone(), question)));
    }
    all.sort_by_key(|(_, question)| question.asked_at);
    all
}

async fn put(
    peer: &Peer,
    OpenQuestion { id, session_id, question, .. }: &OpenQuestion,
) -> Result<()> {
    say(format!("\nIn the session {}, {question}", short(session_id)));
    let yes = output::confirm("Allow this once?")?;
    let user = ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    let by = format!("{} on a terminal", user.as_deref().unwrap_or("the user"));
    match peer.post::<()>(&format!("/questions/{id}"), &json!({ "yes": yes, "by": by })).await {
        Ok(()) if yes => {
            say("Allowed, once. If the agent has stopped waiting, tell it to try again.")
        }
        Ok(()) => say("Refused."),
        Err(error) => output::warn(error),
    }
    Ok(())
}
