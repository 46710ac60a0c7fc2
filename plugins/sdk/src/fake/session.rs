//! Where and when the plugin runs.

use super::{uuid, with};

pub fn id() -> String {
    with(|host| uuid(u32::MAX - host.session))
}

pub fn now() -> u64 {
    with(|host| host.now)
}

pub fn setting(name: &str) -> Option<String> {
    with(|host| host.settings.get(name).cloned())
}
