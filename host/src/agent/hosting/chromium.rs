//! A Chromium on this machine, with a profile that goes when it does.

use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;
use url::Url;

use crate::platform::{self, ProcessTree};
use crate::upstream::{Flags, browser_command, withhold};
use crate::{config, text};

/// A DevTools port lets any page that reaches it open files. With all of them in one range, each
/// browser can be kept from its own and from those of browsers that start later.
const DEVTOOLS_PORTS: Range<u16> = 29_200..29_300;

const START_TIMEOUT: Duration = Duration::from_secs(60);

/// No traffic of its own, no prompts, and no slowing of tabs that nobody looks at.
const SWITCHES: &str = "--no-first-run --no-default-browser-check --disable-background-networking \
    --disable-component-update --disable-sync --disable-extensions --disable-default-apps \
    --disable-component-extensions-with-background-pages --disable-breakpad --mute-audio \
    --disable-field-trial-config --disable-search-engine-choice-screen --disable-popup-blocking \
    --disable-features=Translate,MediaRouter,OptimizationHints --disable-back-forward-cache \
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows \
    --disable-renderer-backgrounding --disable-dev-shm-usage --password-store=basic \
    --use-mock-keychain";

/// Playwright MCP's flags that Chromium has a switch for, by the name of each.
const TRANSLATED: [(&str, &str); 6] = [
    ("headless", "headless"),
    ("no-sandbox", "no-sandbox"),
    ("ignore-https-errors", "ignore-certificate-errors"),
    ("proxy-server", "proxy-server"),
    ("proxy-bypass", "proxy-bypass-list"),
    ("user-agent", "user-agent"),
];

pub struct Recipe {
    program: String,
    switches: Vec<String>,
    pub forbidden_ports: Vec<u16>,
    starts: AtomicUsize,
}

pub struct Chromium {
    pub url: Url,
    child: Child,
    tree: ProcessTree,
    scratch: TempDir,
}

impl Recipe {
    pub fn new(flags: &Flags) -> Result<Self> {
        let program = flags.value("executable-path").context(
            "the agent needs Chrome, Chromium or Edge. Install one, or give --executable-path.",
        )?;
        let switch = |(flag, name): (&str, &str)| match flags.value(flag).as_deref() {
            None | Some("true") => format!("--{name}"),
            Some(value) => format!("--{name}={value}"),
        };
        let size = flags.value("viewport-size").unwrap_or("1280x800".into()).replace('x', ",");
        let switches = (SWITCHES.split_whitespace().map(String::from))
            .chain(TRANSLATED.into_iter().filter(|(flag, _)| flags.is_on(flag)).map(switch))
            .chain([format!("--window-size={size}")])
            .collect();
        // Two proxies that start together should not both try the same port first.
        let starts = AtomicUsize::new(std::process::id() as usize * 37);
        Ok(Self { program, switches, forbidden_ports: DEVTOOLS_PORTS.collect(), starts })
    }

    fn free_port(&self) -> Result<u16> {
        let next = |_| {
            let offset = self.starts.fetch_add(1, Ordering::Relaxed) % DEVTOOLS_PORTS.len();
            DEVTOOLS_PORTS.start + offset as u16
        };
        let is_free = |port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok();
        let found = DEVTOOLS_PORTS.map(next).find(is_free);
        found.with_context(|| format!("no port in {DEVTOOLS_PORTS:?} is free for a browser"))
    }

    pub async fn start(&self) -> Result<Chromium> {
        let scratch = platform::private_temporary_folder("pwp")?;
        let profile = scratch.path().join("profile");
        let preferences = json!({ "download": { "default_directory": scratch.path() } });
        fs_err::create_dir_all(profile.join("Default"))?;
        fs_err::write(profile.join("Default/Preferences"), preferences.to_string())?;
        let rules: Vec<_> =
            self.forbidden_ports.iter().map(|port| format!("MAP *:{port} ^NOTFOUND")).collect();
        let mut command = browser_command(&self.program, scratch.path());
        withhold(&mut command, config::model_variables());
        command
            .args(&self.switches)
            .arg(format!("--host-resolver-rules={}", rules.join(",")))
            .arg(format!("--remote-debugging-port={}", self.free_port()?))
            .arg(format!("--user-data-dir={}", profile.display()))
            .arg("about:blank")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let (mut child, tree) = ProcessTree::spawn(&mut command, Some(scratch.path()))
            .with_context(|| format!("{} cannot be started", self.program))?;
        let url = tokio::time::timeout(START_TIMEOUT, announced_url(&mut child)).await;
        let url = url.context("the browser did not start within 60 s")??;
        Ok(Chromium { url, child, tree, scratch })
    }
}

async fn announced_url(child: &mut Child) -> Result<Url> {
    let mut lines = BufReader::new(child.stderr.take().context("the browser has no pipe")?).lines();
    let mut said = String::new();
    while let Ok(Some(line)) = lines.next_line().await {
        if let Some(url) = line.strip_prefix("DevTools listening on ") {
            // A full pipe would stop the browser.
            let mut rest = lines.into_inner();
            tokio::spawn(async move { tokio::io::copy(&mut rest, &mut tokio::io::sink()).await });
            return Ok(url.trim().parse()?);
        }
        said = format!("{said}\n{line}");
    }
    bail!("the browser ended as it started:{}", text::clip(&said, 1_500))
}

impl Chromium {
    pub fn has_died(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Its profile is thrown away, so there is nothing for it to finish.
    pub async fn end(mut self) {
        drop(self.tree);
        let _ = self.child.wait().await;
        // Its other processes may take a moment longer to stop writing.
        for _ in 0..20 {
            if tokio::fs::remove_dir_all(self.scratch.path()).await.is_ok() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}
