//! A running stdio server, and a plain client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use super::{PATIENCE, eventually};

pub struct Proxy {
    child: Child,
    input: Option<ChildStdin>,
    lines: mpsc::Receiver<String>,
    /// Messages that have come and that nobody has asked for yet.
    pub unread: Vec<Value>,
    stderr: Arc<Mutex<Vec<u8>>>,
    last_id: u64,
}

/// The result of a tool call.
#[derive(Debug)]
pub struct Reply {
    pub text: String,
    pub is_error: bool,
    pub result: Value,
}

impl Proxy {
    /// Starts it, with no handshake.
    pub fn spawn(mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, mut errors) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(stdout)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let stderr = Arc::<Mutex<Vec<u8>>>::default();
        let collected = stderr.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = errors.read(&mut buffer) {
                collected.lock().unwrap().extend(&buffer[..count]);
            }
        });
        Self { input: child.stdin.take(), child, lines, unread: Vec::new(), stderr, last_id: 1_000 }
    }

    pub fn initialized(mut self) -> Self {
        self.initialize(json!({}));
        self
    }

    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let client = json!({ "name": "tests", "version": "1" });
        let params = json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client });
        let answer = self.request("initialize", params);
        self.send(json!({ "method": "notifications/initialized" }));
        answer["result"].clone()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr.lock().unwrap()).into_owned()
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Sends a message, adding `jsonrpc`.
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(format!("{message}\n").as_bytes());
    }

    /// The first message that is `wanted`. Every line on the way must be JSON-RPC.
    #[track_caller]
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&wanted) {
            return self.unread.remove(index);
        }
        loop {
            let line = self
                .lines
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|error| panic!("{error}; stderr:\n{}", self.stderr()));
            let message: Value = serde_json::from_str(&line)
                .unwrap_or_else(|_| panic!("not JSON on stdout: {line}"));
            assert_eq!(message["jsonrpc"], "2.0", "{line}");
            if wanted(&message) {
                return message;
            }
            self.unread.push(message);
        }
    }

    #[track_caller]
    pub fn notification(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn response(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.receive(|message| message.get("id") == Some(&id) && message.get("method").is_none())
    }

    /// Sends a request, and returns its id.
    pub fn start_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The whole response, with `result` or `error`.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start_request(method, params);
        self.response(id)
    }

    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        let answer = self.request("tools/list", json!({}));
        answer["result"]["tools"].as_array().unwrap_or_else(|| panic!("{answer}")).clone()
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Sends a tool call, and returns the id for [`Self::finish`] or [`Self::cancel`].
    pub fn start(&mut self, tool: &str, arguments: Value) -> u64 {
        self.start_request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn cancel(&mut self, id: u64) {
        self.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Reply {
        Reply::of(&self.response(id))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.start(tool, arguments);
        self.finish(id)
    }

    /// A call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments);
        assert!(!reply.is_error, "{tool} failed:\n{}\nstderr:\n{}", reply.text, self.stderr());
        reply
    }

    /// A call that must be answered with an error.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments);
        assert!(reply.is_error, "{tool} succeeded:\n{}", reply.text);
        reply
    }

    #[track_caller]
    pub fn navigate(&mut self, url: &str) -> Reply {
        self.ok("browser_navigate", json!({ "url": url }))
    }

    #[track_caller]
    pub fn click(&mut self, target: &str) -> Reply {
        self.ok("browser_click", json!({ "target": target }))
    }

    /// Closes its input, as a client that quits does, and waits for it to end.
    pub fn close(&mut self) {
        self.input = None;
        self.wait();
    }

    pub fn wait(&mut self) {
        eventually("the proxy to end", || self.child.try_wait().unwrap());
    }

    /// SIGKILL.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.wait();
    }
}

impl Drop for Proxy {
    /// Its watcher ends the rest, and is quicker than a clean stop.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    #[track_caller]
    pub fn of(response: &Value) -> Self {
        let result = response["result"].clone();
        let blocks =
            result["content"].as_array().unwrap_or_else(|| panic!("not a tool result: {response}"));
        let text =
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n");
        Self { text, is_error: result["isError"] == true, result }
    }

    /// The value of its first `name: value` line.
    #[track_caller]
    pub fn field(&self, name: &str) -> String {
        let value = self.text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or_else(|| panic!("no {name} in:\n{}", self.text)).trim().to_owned()
    }

    /// The ref on the first line that holds `element`, such as `button "Save"`.
    #[track_caller]
    pub fn ref_of(&self, element: &str) -> String {
        let on_line = |line: &str| {
            Some(line.split_once(element)?.1.split_once("[ref=")?.1.split_once(']')?.0.to_owned())
        };
        self.text
            .lines()
            .find_map(on_line)
            .unwrap_or_else(|| panic!("no ref for {element} in:\n{}", self.text))
    }

    #[track_caller]
    pub fn has(&self, wanted: &str) -> &Self {
        super::assert_has(&self.text, wanted);
        self
    }

    #[track_caller]
    pub fn lacks(&self, unwanted: &str) -> &Self {
        super::assert_lacks(&self.text, unwanted);
        self
    }
}
