//! `pwproxy agent`, with a scripted model, a real browser and the real CLIs.

mod clis;
mod endings;
mod endpoints;
mod foundry;
mod model;
mod openai;
mod requests;
mod responses_api;
mod tasks;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use self::model::{Model, call, fail, held, say, script};
use crate::support::*;

const TOKEN: &str = "token-of-the-agent";

/// Foundry's gateway adds this header.
const CALL_ID: &str = "x-agent-foundry-call-id";

/// Where the `openai` client and the CLIs are.
static TOOLS: LazyLock<PathBuf> = LazyLock::new(|| {
    let installed = Command::new(repository("scripts/install-agent-tools")).output().unwrap();
    assert!(installed.status.success(), "{}", String::from_utf8_lossy(&installed.stderr));
    String::from_utf8_lossy(&installed.stdout).trim().into()
});

/// With none of the developer's own models, and a temporary folder that can be searched.
fn blank_home() -> Home {
    let home = Home::new();
    let temporary = home.data("t");
    std::fs::create_dir(&temporary).unwrap();
    let theirs = "OPENAI_BASE_URL OPENAI_API_KEY PWPROXY_MODEL FOUNDRY_PROJECT_ENDPOINT \
        AZURE_AI_MODEL_DEPLOYMENT_NAME AZURE_AI_API_KEY IDENTITY_ENDPOINT BROWSER_CLI_MODE \
        FOUNDRY_HOSTING_ENVIRONMENT PWPROXY_MODEL_API PORT";
    let home = home.with("TMPDIR", temporary.to_str().unwrap()).with("PWPROXY_TOKEN", TOKEN);
    theirs.split_whitespace().fold(home, |home, name| home.with(name, ""))
}

/// Waits until no process of a task is left, and none of its files.
#[track_caller]
fn assert_nothing_is_left(home: &Home, started: &[Process]) {
    eventually("the task's processes to end", || {
        (!started.iter().any(Process::is_running)).then_some(())
    });
    eventually("the task's files to go", || {
        home.data("t").read_dir().unwrap().next().is_none().then_some(())
    });
}

struct Agent {
    child: Child,
    /// `127.0.0.1:PORT`
    address: String,
}

/// A streamed response.
struct Events(std::io::Lines<BufReader<TcpStream>>);

impl Agent {
    fn start(home: &Home, arguments: &[&str]) -> Self {
        Self::spawn(
            home.command(&[&["agent", "--host", "127.0.0.1", "--port", "0"], arguments].concat()),
        )
    }

    fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut first = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut first).unwrap();
        let agent =
            Self { child, address: first.split('/').nth(2).expect("it did not start").into() };
        assert_eq!(agent.send("GET /readiness", "", "").0, 200);
        agent
    }

    fn open(&self, route: &str, bearer: &str, body: &str) -> TcpStream {
        self.open_with(route, &format!("Authorization: Bearer {bearer}\r\n{CALL_ID}: call-1"), body)
    }

    /// Sends a request as HTTP/1.0, whose answer is never chunked.
    fn open_with(&self, route: &str, headers: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let (host, length) = (&self.address, body.len());
        let headers = format!("Host: {host}\r\nContent-Length: {length}\r\n{headers}");
        stream
            .write_all(format!("{route} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes())
            .unwrap();
        stream
    }

    fn send(&self, route: &str, bearer: &str, body: &str) -> (u16, Value) {
        let mut answer = String::new();
        self.open(route, bearer, body).read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }

    fn ask(&self, replies: &[Value]) -> Value {
        let body = json!({ "input": script(replies) }).to_string();
        self.send("POST /responses", TOKEN, &body).1
    }

    fn stream(&self, replies: &[Value]) -> Events {
        let body = json!({ "input": script(replies), "stream": true }).to_string();
        Events(BufReader::new(self.open("POST /responses", TOKEN, &body)).lines())
    }

    /// Those of its tasks, which must include a browser.
    #[track_caller]
    fn processes(&self) -> Vec<Process> {
        let all = descendants(self.child.id());
        assert!(all.iter().any(|process| process.command.contains("--remote-debugging-port")));
        all
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Events {
    #[track_caller]
    fn find(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let event = |line: String| serde_json::from_str(line.strip_prefix("data: ")?).ok();
        self.0
            .by_ref()
            .map_while(Result::ok)
            .filter_map(event)
            .find(is_wanted)
            .expect("the stream ended")
    }

    /// The CDP URL and the live view's.
    fn links(&mut self) -> [String; 2] {
        links_in(self.find(|event| event["delta"].is_string())["delta"].as_str().unwrap())
    }

    /// The next step that ends.
    fn step(&mut self) -> Value {
        self.find(|event| {
            event["type"] == "response.output_item.done" && event["item"]["type"] == "mcp_call"
        })["item"]
            .take()
    }

    fn end(&mut self) -> Value {
        self.find(|event| event["response"]["usage"].is_object())["response"].take()
    }
}

fn links_in(text: &str) -> [String; 2] {
    let links = text.split_whitespace().filter(|word| word.contains("://")).map(String::from);
    links.collect::<Vec<_>>().try_into().unwrap()
}

/// All that the agent said, as a client joins it.
fn text_of(response: &Value) -> String {
    let items = response["output"].as_array().unwrap().iter();
    items.filter_map(|item| item["content"][0]["text"].as_str()).collect()
}

fn navigate(url: &str) -> Value {
    call("browser_navigate", json!({ "url": url }))
}

#[track_caller]
fn assert_incomplete(response: &Value, reason: &str, setting: &str) {
    assert_eq!(response["status"], "incomplete", "{response}");
    assert_eq!(response["incomplete_details"]["reason"], reason);
    assert_has(&response["output"].as_array().unwrap().last().unwrap().to_string(), setting);
}

/// All that the home's log and history hold, as the commands show it and as it is on disk.
fn recorded(home: &Home) -> String {
    let files =
        ["proxy.db", "proxy.db-wal"].map(|name| std::fs::read(home.data(name)).unwrap_or_default());
    home.log() + &home.ok(&["history", "list"]) + &String::from_utf8_lossy(&files.concat())
}

fn assert_has_screenshot(response: &Value) {
    let mut images =
        response["output"].as_array().unwrap().iter().filter_map(|item| item["result"].as_str());
    assert!(images.any(|base64| base64.starts_with("iVBOR") || base64.starts_with("/9j/")));
}
