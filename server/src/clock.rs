//! Wall-clock time.

use std::collections::BTreeMap;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::Mutex;

/// Seconds since 1970 UTC.
pub(crate) fn now() -> i64 {
    Timestamp::now().as_second()
}

/// Milliseconds since 1970 UTC.
pub(crate) fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

/// Milliseconds since 1970 UTC in the form of RFC 3339.
pub fn time_text(ms: i64) -> String {
    Timestamp::from_millisecond(ms).map_or_else(|_| ms.to_string(), |time| time.to_string())
}

/// Seconds since 1970 UTC in the form of RFC 3339.
pub(crate) fn seconds_text(seconds: i64) -> String {
    time_text(seconds.saturating_mul(1000))
}

/// Whether a line should be logged: true unless it was so for the same line within the last minute.
pub(crate) fn is_news(line: &str) -> bool {
    static LOGGED: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());
    let mut logged = LOGGED.lock();
    logged.retain(|_, at| at.elapsed().as_secs() < 60);
    !logged.contains_key(line) && logged.insert(line.to_owned(), Instant::now()).is_none()
}
