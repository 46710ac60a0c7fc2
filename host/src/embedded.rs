//! The files inside the binary: built-in plugins, the side channel, the inspector, the WIT and the SDK.

use std::borrow::Cow;
use std::path::PathBuf;

/// Each file's path within its folder, and its bytes.
pub type Files = &'static [(&'static str, &'static [u8])];

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// `PWPROXY_ASSETS` names a folder with `builtin/`, `side-channel/` or `inspector/` to use in place
/// of the embedded ones, so that work on them needs no new binary.
pub fn replacement(folder: &str) -> Option<PathBuf> {
    std::env::var_os("PWPROXY_ASSETS")
        .map(|assets| PathBuf::from(assets).join(folder))
        .filter(|path| path.is_dir())
}

pub fn builtin(name: &str) -> Option<Cow<'static, [u8]>> {
    read("builtin", BUILTIN, &format!("{name}.wasm"))
}

pub fn inspector(file: &str) -> Option<Cow<'static, [u8]>> {
    read("inspector", INSPECTOR, file)
}

fn read(folder: &str, files: Files, file: &str) -> Option<Cow<'static, [u8]>> {
    let replaced = replacement(folder).and_then(|folder| std::fs::read(folder.join(file)).ok());
    let embedded =
        || files.iter().find(|(found, _)| *found == file).map(|(_, bytes)| Cow::Borrowed(*bytes));
    replaced.map(Cow::Owned).or_else(embedded)
}

pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    BUILTIN.iter().filter_map(|(file, _)| file.strip_suffix(".wasm"))
}
