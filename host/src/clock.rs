//! Wall-clock time, as it is stored.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Milliseconds since 1970.
pub type Millis = i64;

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, millis)
}

pub fn millis(duration: Duration) -> Millis {
    duration.as_millis().try_into().unwrap_or(Millis::MAX)
}

pub fn seconds_since(time: Millis) -> u64 {
    (now() - time).max(0).unsigned_abs() / 1000
}

pub fn rfc3339(time: Millis) -> String {
    let time = UNIX_EPOCH + Duration::from_millis(time.max(0).unsigned_abs());
    humantime::format_rfc3339_seconds(time).to_string()
}
