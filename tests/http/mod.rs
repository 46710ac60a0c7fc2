//! `pwproxy serve` and `pwproxy connect`.

mod access;
mod conformance;
mod inspector;
mod mcp;
mod rest;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::*;

pub struct Server {
    child: Child,
    /// `127.0.0.1:PORT`
    address: String,
    token: String,
    inspector_link: String,
}

pub struct Answer {
    status: u16,
    body: String,
}

impl Answer {
    #[track_caller]
    fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn refuses(&self, status: u16, reason: &str) {
        assert_has(self.json(status)["error"].as_str().unwrap(), reason);
    }
}

impl Server {
    fn start(home: &Home, arguments: &[&str]) -> Self {
        let mut command =
            home.command(&[&["serve", "--host", "127.0.0.1", "--port", "0"], arguments].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let link = lines
            .find_map(|line| Some(line.strip_prefix("Inspector:")?.trim().to_owned()))
            .expect("it did not start");
        let token = std::fs::read_to_string(home.data("token")).unwrap_or_default();
        Self { child, address: link.split('/').nth(2).unwrap().into(), token, inspector_link: link }
    }

    fn scripted(home: &Home) -> Self {
        Self::start(
            home,
            &["--", "node", repository("tests/upstream/scripted.js").to_str().unwrap()],
        )
    }

    fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Sends a request as HTTP/1.0, whose answer is never chunked. `headers` replace the usual ones.
    fn open(&self, route: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (bearer, length) = (format!("Bearer {}", self.token), body.len().to_string());
        let usual = [
            ("Host", self.address.as_str()),
            ("Authorization", &bearer),
            ("Content-Length", &length),
        ];
        let kept = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let lines = kept
            .chain(headers)
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name}: {value}\r\n"));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
            .write_all(
                format!("{route} HTTP/1.0\r\n{}\r\n{body}", lines.collect::<String>()).as_bytes(),
            )
            .unwrap();
        stream
    }

    fn send_with(&self, route: &str, headers: &[(&str, &str)], body: &str) -> Answer {
        read_answer(self.open(route, headers, body))
    }

    /// `route` is a method and a path.
    fn send(&self, route: &str, body: &str) -> Answer {
        self.send_with(route, &[], body)
    }

    fn new_session(&self) -> String {
        self.send("POST /sessions", "").json(200)["session_id"].as_str().unwrap().into()
    }

    #[track_caller]
    fn call(&self, session: &str, tool: &str, params: Value) -> Value {
        self.send("POST /proxy", &call_body(session, tool, params)).json(200)
    }

    fn wait(&mut self) {
        eventually("the server to end", || self.child.try_wait().unwrap());
    }
}

fn call_body(session: &str, tool: &str, params: Value) -> String {
    json!({ "session_id": session, "tool": tool, "params": params }).to_string()
}

fn read_answer(mut stream: TcpStream) -> Answer {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    Answer { status: head[9..12].parse().unwrap(), body: body.into() }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
