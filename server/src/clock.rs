//! Wall-clock time.

use jiff::Timestamp;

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
