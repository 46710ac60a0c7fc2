//! The plugins of docs/tools.md.

mod base_url;
mod calls;
mod console;
mod list;
mod storage;

use crate::support::*;

/// The default chain, with `config` (an inline table) for one of its plugins.
fn configured(plugin: &str, config: &str) -> Home {
    let default = std::fs::read_to_string(repository("host/src/pipeline/default.toml")).unwrap();
    let name = format!("name = \"{plugin}\"");
    assert_has(&default, &name);
    Home::new().with_pipeline(&default.replace(&name, &format!("{name}\nconfig = {config}")))
}
