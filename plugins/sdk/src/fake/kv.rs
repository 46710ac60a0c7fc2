//! The key-value space of the fake host.

use super::with;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Session,
    Shared,
}

fn slot(scope: Scope, key: &str) -> (Option<u32>, String) {
    ((scope == Scope::Session).then(|| with(|host| host.session)), key.into())
}

pub fn get(scope: Scope, key: &str) -> Result<Option<String>, String> {
    let slot = slot(scope, key);
    Ok(with(|host| host.kv.get(&slot).cloned()))
}

pub fn set(scope: Scope, key: &str, value: &str) -> Result<(), String> {
    let slot = slot(scope, key);
    with(|host| host.kv.insert(slot, value.into()));
    Ok(())
}

pub fn delete(scope: Scope, key: &str) -> Result<(), String> {
    let slot = slot(scope, key);
    with(|host| host.kv.remove(&slot));
    Ok(())
}

pub fn compare_and_set(
    scope: Scope,
    key: &str,
    expected: Option<&str>,
    value: Option<&str>,
) -> Result<bool, crate::Failure> {
    let slot = slot(scope, key);
    Ok(with(|host| {
        let is_expected = host.kv.get(&slot).map(String::as_str) == expected;
        match value {
            _ if !is_expected => None,
            Some(value) => host.kv.insert(slot, value.into()),
            None => host.kv.remove(&slot),
        };
        is_expected
    }))
}

pub fn keys(scope: Scope, prefix: &str) -> Result<Vec<String>, String> {
    let (owner, _) = slot(scope, prefix);
    let wanted = |(of, key): &&(Option<u32>, String)| *of == owner && key.starts_with(prefix);
    Ok(with(|host| host.kv.keys().filter(wanted).map(|(_, key)| key.clone()).collect()))
}
