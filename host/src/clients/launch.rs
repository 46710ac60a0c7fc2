//! What a client's entry starts, and the flags that it passes.

use std::path::Path;

use serde_json::Value;

use crate::config;
use crate::upstream::Flags;

const PACKAGE_RUNNERS: [&str; 9] =
    ["npx", "npm", "pnpx", "pnpm", "yarn", "bunx", "bun", "node", "playwright"];

/// What may stand between a runner and the package, besides flags.
const RUNNER_WORDS: [&str; 5] = ["exec", "dlx", "x", "run", "playwright"];

/// The programs that the package installs. On npm, these names belong to other packages.
const INSTALLED_AS: [&str; 2] = ["playwright-mcp", "mcp-server-playwright"];

#[derive(Debug, PartialEq)]
pub enum Launch {
    /// Playwright MCP, with these flags.
    Playwright(Vec<String>),
    /// pwproxy as a stdio server for it, with these flags.
    Proxy(Vec<String>),
    /// pwproxy in front of another server, with these flags.
    Fronting(Vec<String>),
    /// pwproxy with a command, such as `connect`, and these arguments.
    ProxyCommand(Vec<String>),
    /// Playwright MCP in a container, a shell's command line or another program, which cannot be taken over.
    Wrapped,
    Other,
}

impl Launch {
    pub fn of(entry: &Value) -> Self {
        let words = words(entry);
        let Some(program) = words.first().map(|command| program_name(command)) else {
            return Self::Other;
        };
        let is_the_runners = |word: &String| {
            word.starts_with('-')
                || RUNNER_WORDS.contains(&word.split('@').next().unwrap_or_default())
        };
        let is_direct = |at: &usize| {
            PACKAGE_RUNNERS.contains(&&*program) && words[..*at].iter().skip(1).all(is_the_runners)
        };
        let package = words.iter().position(|word| word.split('@').next() == Some("pwproxy"));
        if let Some(at) = (program == "pwproxy").then_some(0).or(package.filter(is_direct)) {
            let mut arguments = words[at + 1..].to_vec();
            // In `npm exec pwproxy -- …` the first `--` is npm's.
            if program == "npm" && arguments.first().is_some_and(|first| first == "--") {
                arguments.remove(0);
            }
            return match arguments.iter().position(|word| word == "--") {
                Some(at) => Self::Fronting(arguments[..at].into()),
                None if arguments.first().is_none_or(|first| first.starts_with("--")) => {
                    Self::Proxy(arguments)
                }
                None => Self::ProxyCommand(arguments),
            };
        }
        if INSTALLED_AS.contains(&&*program) {
            return Self::Playwright(words[1..].into());
        }
        let is_its_command = |at: usize| {
            words[at] == "mcp"
                && program_name(&words[at - 1]).split('@').next() == Some("playwright")
        };
        let found =
            (1..words.len()).find(|at| is_playwright_mcp(&words[*at]) || is_its_command(*at));
        match found.filter(is_direct) {
            Some(at) => {
                // As in `npx -p @playwright/mcp playwright-mcp` and `npm exec @playwright/mcp -- …`.
                let rest = words[at + 1..].iter();
                let flags =
                    rest.skip_while(|word| *word == "--" || INSTALLED_AS.contains(&word.as_str()));
                Self::Playwright(flags.cloned().collect())
            }
            None if words.iter().any(|word| word.contains("playwright/mcp")) => Self::Wrapped,
            None => Self::Other,
        }
    }
}

/// Whether the entry runs this very command, wherever its program is.
pub fn runs(entry: &Value, command: &[String]) -> bool {
    let words = words(entry);
    program_name(&words[0]) == program_name(&command[0]) && words[1..] == command[1..]
}

/// The command and its arguments, without the `cmd /c` that Windows needs for `npx`.
fn words(entry: &Value) -> Vec<String> {
    let command = entry["command"].as_str().unwrap_or_default();
    let mut words: Vec<String> = match command.split_once(' ') {
        // Cursor takes a whole command line here.
        Some((first, _)) if PACKAGE_RUNNERS.contains(&first) || first == "cmd" => {
            split_command_line(command)
        }
        _ => vec![command.into()],
    };
    let text = |word: &Value| word.as_str().map_or_else(|| word.to_string(), String::from);
    words.extend(entry["args"].as_array().into_iter().flatten().map(text));
    if words.len() > 2 && program_name(&words[0]) == "cmd" && words[1].eq_ignore_ascii_case("/c") {
        words.drain(..2);
    }
    words
}

/// Quotes group words. A backslash is itself, as in a Windows path.
fn split_command_line(line: &str) -> Vec<String> {
    let (mut words, mut quote) = (vec![String::new()], None);
    for letter in line.chars() {
        match letter {
            '"' | '\'' if quote.is_none() => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            ' ' if quote.is_none() => words.push(String::new()),
            _ => words.last_mut().expect("there is always a word").push(letter),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn program_name(command: &str) -> String {
    let file = Path::new(command.rsplit(['/', '\\']).next().unwrap_or_default());
    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_playwright_mcp(word: &str) -> bool {
    let word = word.replace('\\', "/");
    let version = word.strip_prefix("@playwright/mcp");
    version.is_some_and(|version| version.is_empty() || version.starts_with('@'))
        || word.ends_with("@playwright/mcp/cli.js")
        || word == "run-mcp-server"
        || INSTALLED_AS.iter().any(|program| word.ends_with(&format!("bin/{program}")))
}

/// Each flag with its values.
fn by_flag(words: &[String]) -> impl Iterator<Item = (&str, &[String])> {
    let flags = words.chunk_by(|_, next| !next.starts_with("--") && next != "-y");
    flags.map(|flag| (flag[0].split('=').next().unwrap_or_default(), flag))
}

/// The flags that hold behind the proxy, and a note on each that does not.
pub fn carry_over(flags: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut kept, mut notes) = (Vec::new(), Vec::new());
    // `-y` is meant for npx, and is often written last.
    for (name, words) in by_flag(flags).filter(|(name, _)| !["-y", "--yes"].contains(name)) {
        let value =
            words[0].split_once('=').map(|(_, value)| value).or(words.get(1).map(String::as_str));
        let is_unknown =
            |browser: &str| !browser.contains("${") && config::browser_name(browser).is_err();
        let no_such_browser = (name == "--browser" && value.is_some_and(is_unknown))
            .then_some("Playwright MCP knows no such browser");
        match Flags::objection(name.trim_start_matches("--")).or(no_such_browser) {
            Some(reason) => notes.push(format!("{name} was left out: {reason}.")),
            None => kept.extend_from_slice(words),
        }
    }
    (kept, notes)
}

/// A note on each variable of the entry that would keep pwproxy from starting.
pub fn refused_variables(entry: &Value) -> Vec<String> {
    let note = |variable: &String| {
        let reason = Flags::objection_to_variable(variable)?;
        Some(format!("remove {variable} from the entry's env: {reason}."))
    };
    entry["env"].as_object().into_iter().flat_map(|all| all.keys()).filter_map(note).collect()
}

/// `old` with `new` added. A flag that is in both takes its new value.
pub fn merge(old: &[String], new: &[String]) -> Vec<String> {
    let is_replaced = |name: &str| by_flag(new).any(|(given, _)| given == name);
    let kept = by_flag(old).filter(|(name, _)| !is_replaced(name)).flat_map(|(_, words)| words);
    kept.chain(new).cloned().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn list(line: &str) -> Vec<String> {
        split_command_line(line)
    }

    fn launch(command: &str, arguments: &str) -> Launch {
        Launch::of(&json!({ "command": command, "args": list(arguments) }))
    }

    #[test]
    fn playwright_mcp_is_known_however_it_is_started() {
        for (command, arguments) in [
            ("npx", "-y @playwright/mcp@latest --device 'iPhone 15'"),
            ("npx @playwright/mcp --device \"iPhone 15\"", ""),
            ("cmd", "/C npx @playwright/mcp@0.0.75 --device 'iPhone 15'"),
            (r"C:\Program Files\nodejs\npx.cmd", "@playwright/mcp --device 'iPhone 15'"),
            ("node", r"C:\lib\@playwright\mcp\cli.js --device 'iPhone 15'"),
            ("npm", "exec @playwright/mcp -- --device 'iPhone 15'"),
            ("npx", "-p @playwright/mcp playwright-mcp --device 'iPhone 15'"),
            ("npx", "playwright run-mcp-server --device 'iPhone 15'"),
            ("node", "node_modules/.bin/playwright-mcp --device 'iPhone 15'"),
            ("npx", "playwright@latest mcp --device 'iPhone 15'"),
            ("pnpm", "dlx @playwright/mcp --device 'iPhone 15'"),
            ("/opt/bin/playwright-mcp", "--device 'iPhone 15'"),
        ] {
            let expected = Launch::Playwright(list("--device 'iPhone 15'"));
            assert_eq!(launch(command, arguments), expected, "{command} {arguments}");
        }
    }

    #[test]
    fn pwproxy_is_known_behind_a_package_runner() {
        for (command, arguments) in [
            ("npx", "-y pwproxy --headless"),
            ("cmd", "/c npx pwproxy@latest --headless"),
            ("npm", "exec pwproxy -- --headless"),
            ("pnpm dlx pwproxy@0.2.0 --headless", ""),
        ] {
            assert_eq!(launch(command, arguments), Launch::Proxy(list("--headless")), "{command}");
        }
        assert_eq!(launch("npx", "-y pwproxy -- other-server"), Launch::Fronting(vec![]));
        assert_eq!(launch("npx", "files-server pwproxy"), Launch::Other);
    }

    #[test]
    fn what_only_looks_like_it_is_left_alone() {
        assert_eq!(launch("npx", "@executeautomation/playwright-mcp-server"), Launch::Other);
        assert_eq!(launch("npx", "@someone/playwright-mcp"), Launch::Other);
        assert_eq!(launch("npx", "-y playwright-mcp"), Launch::Other);
        assert_eq!(launch("npx", "-y gateway -- npx @playwright/mcp"), Launch::Wrapped);
        assert_eq!(launch("npx", "files-server /srv/playwright-mcp"), Launch::Other);
        assert_eq!(launch("docker", "run -i example/playwright/mcp"), Launch::Wrapped);
        assert_eq!(launch("sh", "-c 'npx @playwright/mcp | tee log'"), Launch::Wrapped);
        assert_eq!(launch("pwproxy", "-- npx @playwright/mcp"), Launch::Fronting(vec![]));
        assert_eq!(launch("pwproxy", "connect"), Launch::ProxyCommand(list("connect")));
        assert_eq!(Launch::of(&json!({ "url": "http://localhost:8931/mcp" })), Launch::Other);
    }

    #[test]
    fn a_browser_that_would_stop_the_proxy_is_not_carried_over() {
        let (kept, notes) = carry_over(&list("--browser brave --headless -y"));
        assert_eq!((kept, notes.len()), (list("--headless"), 1));
    }

    #[test]
    fn a_flag_given_again_takes_its_new_value() {
        let merged = merge(&list("--browser firefox --caps=pdf"), &list("--browser=webkit"));
        assert_eq!(merged, list("--caps=pdf --browser=webkit"));
    }
}
