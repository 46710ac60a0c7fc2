//! The processes that a test's own proxy started.

use std::process::Command;

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: u32,
    parent: u32,
    pub command: String,
}

/// All that are running. A zombie has ended, whether or not anything has reaped it.
pub fn running() -> Vec<Process> {
    let listing =
        Command::new("ps").args(["-A", "-ww", "-o", "pid=,ppid=,stat=,args="]).output().unwrap();
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, parent, state) =
            (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?);
        (!state.starts_with('Z')).then(|| Process {
            pid,
            parent,
            command: words.collect::<Vec<_>>().join(" "),
        })
    };
    String::from_utf8_lossy(&listing.stdout).lines().filter_map(parse).collect()
}

/// Children, their children and so on, the nearest first.
pub fn descendants(root: u32) -> Vec<Process> {
    let (all, mut found, mut searched) = (running(), Vec::<Process>::new(), 0);
    found.extend(all.iter().filter(|process| process.parent == root).cloned());
    while let Some(parent) = found.get(searched).map(|process| process.pid) {
        found.extend(all.iter().filter(|process| process.parent == parent).cloned());
        searched += 1;
    }
    found
}

impl Process {
    pub fn is_running(&self) -> bool {
        running().iter().any(|process| process.pid == self.pid && process.command == self.command)
    }
}

/// Sends a signal such as `KILL`.
pub fn signal(pid: u32, name: &str) {
    Command::new("kill").args([&format!("-{name}"), &pid.to_string()]).output().unwrap();
}
