//! A `PWPROXY_HOME` and a working directory of a test's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Proxy, Value, repository};

pub struct Home {
    root: TempDir,
    variables: BTreeMap<String, String>,
}

/// What a command printed.
pub struct Printed {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    /// For a test that is not about the browser. It gets the light one, if scripts/test found that.
    pub fn new() -> Self {
        let light = std::env::var("LIGHT_BROWSER").unwrap_or_default();
        Self::finding_a_browser().with("PLAYWRIGHT_MCP_EXECUTABLE_PATH", &light)
    }

    /// It uses the installed browser, but starts nothing ahead of need.
    pub fn finding_a_browser() -> Self {
        Self::warming().with("PWPROXY_WARM_BROWSER", "false")
    }

    /// It has the installed browser and a spare context ready, as a user's does.
    pub fn warming() -> Self {
        let home = Self { root: tempfile::tempdir().unwrap(), variables: BTreeMap::new() };
        let compiled = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled");
        for folder in [&home.data("cache"), &home.path(""), &compiled] {
            std::fs::create_dir_all(folder).unwrap();
        }
        // Compiling the components once is enough for all tests.
        super::link_folder(compiled, home.data("cache/compiled")).unwrap();
        let upstream = repository("node_modules/@playwright/mcp/cli.js");
        assert!(upstream.is_file(), "upstream is not installed; scripts/test does that");
        home.with("PLAYWRIGHT_MCP_CLI_PATH", upstream.to_str().unwrap())
            .with("PWPROXY_PLAYWRIGHT_HEADLESS", "true")
            .with("MCP_TIMEOUT_SECONDS", "170")
    }

    /// Sets a variable for all that is run here. An empty one is as good as unset.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// A path in the working directory.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join("work").join(relative)
    }

    /// A path in `PWPROXY_HOME`.
    pub fn data(&self, relative: &str) -> PathBuf {
        self.root.path().join("home").join(relative)
    }

    /// Writes a file in the working directory.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Makes this the text of `pipeline.toml`, named by variable and so approved.
    pub fn with_pipeline(self, text: &str) -> Self {
        let path = self.write("pipeline.toml", text);
        self.with("PWPROXY_PIPELINE", path.to_str().unwrap())
    }

    /// The default chain without these plugins.
    pub fn without(self, names: &[&str]) -> Self {
        self.with_pipeline(&default_pipeline_without(names))
    }

    /// Any program, with this home's variables and working directory.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("PWPROXY_HOME", self.data(""))
            .env_remove("BASE_URL");
        for (name, value) in &self.variables {
            if value.is_empty() {
                command.env_remove(name)
            } else {
                command.env(name, value)
            };
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_pwproxy"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Printed {
        let output = self.command(arguments).stdin(Stdio::null()).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Printed {
            success: output.status.success(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let Printed { success, stdout, stderr } = self.run(arguments);
        assert!(success, "pwproxy {arguments:?} failed:\n{stdout}\n{stderr}");
        stdout
    }

    /// Runs a command that must fail, and returns its standard error.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let Printed { success, stdout, stderr } = self.run(arguments);
        assert!(!success, "pwproxy {arguments:?} succeeded:\n{stdout}\n{stderr}");
        stderr
    }

    /// The stdio server in front of the real Playwright MCP, after its handshake.
    pub fn proxy(&self) -> Proxy {
        self.proxy_with(&[])
    }

    pub fn proxy_with(&self, arguments: &[&str]) -> Proxy {
        Proxy::spawn(self.command(arguments)).initialized()
    }

    /// The stdio server in front of tests/upstream/scripted.js, after its handshake.
    pub fn scripted(&self) -> Proxy {
        Proxy::spawn(self.scripted_command(&[])).initialized()
    }

    pub fn scripted_command(&self, flags: &[&str]) -> Command {
        let mut command = self.command(&["--", "node"]);
        command.arg(repository("tests/upstream/scripted.js")).args(flags);
        command
    }

    pub fn database(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(self.data("proxy.db")).unwrap();
        connection.busy_timeout(super::PATIENCE).unwrap();
        connection
    }

    /// The notes of the proxies that shell commands have started.
    pub fn background_proxies(&self) -> Vec<Value> {
        Vec::from_iter(self.background_notes().into_iter().map(|(_, note)| note))
    }

    fn background_notes(&self) -> Vec<(PathBuf, Value)> {
        let chosen = self.variables.get("PWPROXY_DATABASE_PATH");
        let database = chosen.map_or_else(|| self.data("proxy.db"), PathBuf::from);
        let entries = database.with_added_extension("proxies").read_dir();
        let read = |path: PathBuf| {
            let note: Value = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
            note["background"].is_object().then_some((path, note))
        };
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.extension().is_some_and(|it| it == "json"))
            .filter_map(read)
            .collect()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.data("logs/pwproxy.log")).unwrap_or_default()
    }
}

impl Drop for Home {
    /// A background proxy ends when its note goes, and holds the lock beside that until it has.
    fn drop(&mut self) {
        for (note, _) in self.background_notes() {
            let running = std::fs::File::open(note.with_extension("lock"));
            let _ = std::fs::remove_file(note);
            let _ = running.and_then(|lock| lock.lock_shared());
        }
    }
}

fn default_pipeline_without(names: &[&str]) -> String {
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let kept =
        |entry: &&str| !names.iter().any(|name| entry.contains(&format!("name = \"{name}\"")));
    default.split("\n\n").filter(kept).collect::<Vec<_>>().join("\n\n")
}
