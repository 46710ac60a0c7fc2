//! `pwproxy demo`

use anyhow::{Context, Result};
use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::output::{say, thousands};
use super::{call_or_fail, with_proxy};
use crate::app::App;
use crate::session::Connection;

/// Drive the real browser through the real chain, and show each reply beside the size of the raw one
#[derive(clap::Args)]
pub struct Arguments {
    /// A page to read. Without one, pwproxy serves a small page and also fills in its form
    url: Option<String>,
}

pub async fn run(Arguments { url }: Arguments, app: &App) -> Result<()> {
    if !app.settings.paths.cache.exists() {
        eprintln!("The first run installs Playwright MCP and compiles the plugins.");
    }
    with_proxy(app, async |sessions| {
        let mut demo = Demo { connection: Connection::new(sessions.clone()), raw: 0, delivered: 0 };
        match url {
            Some(url) => demo.read(&url).await?,
            None => demo.order_a_part(&serve_page().await?).await?,
        }
        say(format!("In all, the agent read {} bytes in place of {}.", thousands(demo.delivered), thousands(demo.raw)));
        say("Raw is what Playwright MCP answers, with the page that an agent would then have to read.");
        // AUTO_REHYDRATE must not take the demo for the user's work.
        sessions.close(&demo.connection.session()?.id).await.map(drop)
    })
    .await
}

async fn serve_page() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/", listener.local_addr()?);
    let site = Router::new().route("/", get(Html(include_str!("page.html"))));
    tokio::spawn(axum::serve(listener, site).into_future());
    Ok(url)
}

struct Demo {
    connection: Connection,
    raw: i64,
    delivered: i64,
}

impl Demo {
    /// Nothing is clicked on a page that is not ours.
    async fn read(&mut self, url: &str) -> Result<()> {
        self.show("browser_navigate", json!({ "url": url })).await?;
        self.show("get_content", json!({ "view": "outline" })).await?;
        self.show("get_console_content", json!({})).await.map(drop)
    }

    async fn order_a_part(&mut self, url: &str) -> Result<()> {
        let view = self.show("browser_navigate", json!({ "url": url })).await?;
        self.show("get_content", json!({ "search_for": "Bolt 217" })).await?;
        self.show(
            "browser_type",
            json!({ "target": find_ref(&view, "textbox")?, "text": "Bolt 217" }),
        )
        .await?;
        self.show("browser_click", json!({ "target": find_ref(&view, "button \"Order\"")? }))
            .await
            .map(drop)
    }

    async fn show(&mut self, tool: &str, arguments: Value) -> Result<String> {
        say(format!("> {tool} {arguments}"));
        let outcome = call_or_fail(&self.connection, tool, arguments).await?;
        let (text, raw) = (outcome.reply.text(), outcome.raw_bytes as i64);
        text.lines().for_each(|line| say(format!("  {line}")));
        let beside = if raw == 0 {
            "read from history, with no call to the browser".into()
        } else {
            format!("raw: {} bytes", thousands(raw))
        };
        say(format!("< {} bytes ({beside})\n", thousands(text.len() as i64)));
        self.raw += raw;
        self.delivered += text.len() as i64;
        Ok(text)
    }
}

/// The ref of an element, found in a reply as an agent would find it.
fn find_ref(view: &str, element: &str) -> Result<String> {
    let line = view.lines().find(|line| line.contains(element));
    let found = line.and_then(|line| line.split_once("[ref=")?.1.split_once(']'));
    Ok(found
        .with_context(|| format!("the reply shows no {element}; is `shrink` in the pipeline?"))?
        .0
        .into())
}
