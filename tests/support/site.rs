//! A web site on loopback that remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(found, _)| found == name).map_or("", |(_, value)| value)
    }
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }.header("Content-Type", content_type)
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, "text/html; charset=utf-8", body)
    }

    pub fn not_found() -> Self {
        Self::new(404, "text/plain", "Not found")
    }

    pub fn redirect(to: &str) -> Self {
        Self::new(303, "text/plain", "").header("Location", to)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

pub struct Site {
    /// `http://127.0.0.1:PORT`
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Site {
    /// Each request is answered on a thread of its own, so `answer` may take its time.
    pub fn new(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (answer, requests) = (Arc::new(answer), site.requests.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (answer, requests) = (answer.clone(), requests.clone());
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    if request.path == "/favicon.ico" {
                        return write(stream, Response::new(200, "image/x-icon", ""));
                    }
                    requests.lock().unwrap().push(request.clone());
                    write(stream, answer(&request))
                });
            }
        });
        site
    }

    /// HTML pages by path. The query is ignored, and any other path is a 404.
    pub fn pages(pages: &[(&str, &str)]) -> Self {
        let pages: Vec<_> =
            pages.iter().map(|(path, html)| (path.to_string(), html.to_string())).collect();
        Self::new(move |request| {
            let page = pages
                .iter()
                .find(|(path, _)| Some(path.as_str()) == request.path.split('?').next());
            page.map_or_else(Response::not_found, |(_, html)| Response::html(html.as_str()))
        })
    }

    /// `/login?NAME` signs in with an HttpOnly cookie, and every other page says who is signed in.
    pub fn with_login() -> Self {
        Self::new(|request| match request.path.strip_prefix("/login?") {
            Some(name) => {
                Response::redirect("/").header("Set-Cookie", &format!("user={name}; HttpOnly"))
            }
            None => Response::html(format!(
                "<meta name=viewport content='width=device-width'><h1>Cookie: [{}]</h1><p id=size></p><script>size.textContent = 'Width ' + innerWidth</script>",
                request.header("cookie")
            )),
        })
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// How often exactly this path, with its query, was asked for.
    pub fn hits(&self, path: &str) -> usize {
        self.requests().iter().filter(|request| request.path == path).count()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let mut words = first.split(' ').map(String::from);
    let header = |line: String| {
        line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    };
    let headers = lines.filter_map(header).collect();
    let mut request =
        Request { method: words.next()?, path: words.next()?, headers, body: String::new() };
    let mut body = vec![0; request.header("content-length").parse().unwrap_or_default()];
    reader.read_exact(&mut body).ok()?;
    request.body = String::from_utf8_lossy(&body).into_owned();
    Some(request)
}

fn write(mut stream: TcpStream, Response { status, headers, body }: Response) -> Option<()> {
    let headers: String =
        headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok()
}
