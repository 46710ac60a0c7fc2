//! The files that upstream writes for this session. Needs `output-files`.

pub fn take(path: &str) -> Result<String, String> {
    super::with(|host| host.files.remove(path))
        .ok_or_else(|| format!("{path} is not in the session's output folder"))
}
