//! Running scenarios with no agent. What a scenario means is up to the `scenario` plugin.

pub mod junit;
pub mod plugin;
mod run;
mod screenshots;
mod source;

pub use self::run::Run;
pub use self::screenshots::Screenshots;
pub use self::source::{ENDING, Source};

/// A scenario's name as a file's: it has no separator, so it leads to no other folder.
pub fn file_stem(name: &str) -> String {
    let words = name.split(|char: char| !char.is_alphanumeric() && char != '_');
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    if stem.is_empty() { "scenario".into() } else { stem[..stem.floor_char_boundary(200)].into() }
}
