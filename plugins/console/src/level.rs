//! How severe a console entry is.

use pwproxy_sdk::history::ConsoleEntry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

impl Level {
    pub const WORST_FIRST: [Self; 4] = [Self::Error, Self::Warn, Self::Info, Self::Debug];

    /// Takes upstream's `warning` too.
    pub fn parse(name: &str) -> Option<Self> {
        let name = if name == "warning" { "warn" } else { name };
        Self::WORST_FIRST.into_iter().find(|level| level.name() == name)
    }

    pub fn of(entry: &ConsoleEntry) -> Self {
        Self::parse(&entry.level).unwrap_or(Self::Info)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }

    /// A number of entries in words, as in `2 warnings`.
    pub fn count(self, count: usize) -> String {
        let plural = if count == 1 { "" } else { "s" };
        match self {
            Self::Error => format!("{count} error{plural}"),
            Self::Warn => format!("{count} warning{plural}"),
            _ => format!("{count} {}", self.name()),
        }
    }
}
