//! A server that a test runs beside the proxy.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// It ends, with all that it started, when this is dropped.
pub struct Service(Child);

impl Service {
    pub fn start(mut command: Command) -> Self {
        Self(
            command
                .process_group(0)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    /// Also returns the first URL that it prints.
    pub fn with_url(mut command: Command) -> (Self, String) {
        let (output, input) = std::io::pipe().unwrap();
        let child = command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(input.try_clone().unwrap())
            .stderr(input)
            .spawn()
            .unwrap();
        drop(command);
        let (service, mut lines) =
            (Self(child), BufReader::new(output).lines().map_while(Result::ok));
        let url = lines.find_map(|line| {
            line.split_whitespace().find(|word| word.contains("://127.0.0.1:")).map(String::from)
        });
        std::thread::spawn(move || lines.for_each(drop));
        (service, url.expect("the service ended without printing its URL"))
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = Command::new("kill").args(["-KILL", "--", &format!("-{}", self.pid())]).output();
        let _ = self.0.wait();
    }
}
