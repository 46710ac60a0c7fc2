//! Somebody's own Chromium, used as they would: by opening tabs and looking at them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use crate::support::*;

pub struct Person {
    browser: Service,
    address: String,
    /// Its `ws://` URL.
    pub socket: String,
}

impl Person {
    pub fn new(home: &Home) -> Self {
        let mut browser = Command::new(chromium());
        browser.args(chromium_flags()).args(["--remote-debugging-port=0", "about:blank"]);
        browser.arg(format!("--user-data-dir={}", home.data("person").display()));
        let (browser, url) = Service::with_url(browser);
        Self { browser, address: url.split('/').nth(2).unwrap().into(), socket: url }
    }

    pub fn pid(&self) -> u32 {
        self.browser.pid()
    }

    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Chromium keeps the connection open, so the answer is read by its length.
    fn ask(&self, path: &str) -> Value {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!("PUT /json/{path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.address);
        stream.write_all(request.as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let head: Vec<_> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length:")).unwrap();
        let mut body = vec![0; length.trim().parse().unwrap()];
        reader.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap_or_default()
    }

    fn pages(&self) -> Vec<Value> {
        let targets = self.ask("list");
        targets.as_array().unwrap().iter().filter(|it| it["type"] == "page").cloned().collect()
    }

    /// The URL and id of each tab, in the order of the URLs.
    pub fn tabs(&self) -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut tabs: Vec<_> =
            self.pages().iter().map(|page| (text(&page["url"]), text(&page["id"]))).collect();
        tabs.sort();
        tabs
    }

    /// Opens a tab of [`site`], and gives its id and its title.
    pub fn open(&self, url: &str) -> (String, String) {
        let id = self.ask(&format!("new?{url}"))["id"].as_str().unwrap().to_owned();
        let title = eventually("the person's page", || {
            let page = self.pages().into_iter().find(|page| page["id"] == id)?;
            page["title"].as_str().filter(|title| title.starts_with("cookie")).map(String::from)
        });
        (id, title)
    }

    pub fn close(&self, id: &str) {
        self.ask(&format!("close/{id}"));
        eventually("the tab to close", || self.tabs().iter().all(|tab| tab.1 != id).then_some(()));
    }

    /// Opens a page, reads its title and closes it.
    pub fn visit(&self, url: &str) -> String {
        let (id, title) = self.open(url);
        self.close(&id);
        title
    }
}

/// `/login?NAME` signs in, by a cookie and in storage. Every page says who is signed in by each.
pub fn site() -> Site {
    Site::new(|request| {
        let name = request.path.strip_prefix("/login?");
        let store = name.map(|name| format!("localStorage.user = sessionStorage.user = '{name}'"));
        let page = Response::html(format!(
            "<h1></h1><script>{};
             document.title = document.querySelector('h1').textContent =
               `cookie ${{document.cookie || 'none'}}, stored ${{localStorage.user}}`</script>",
            store.unwrap_or_default()
        ));
        match name {
            Some(name) => page.header("Set-Cookie", &format!("user={name}")),
            None => page,
        }
    })
}
