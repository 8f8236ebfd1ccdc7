//! Numbers and times as people read them.

use jiff::Timestamp;

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// A round number in few characters: `20000` as `20k`.
pub fn compact(number: u64) -> String {
    let thousands = number.max(1).ilog10() / 3;
    let prefix = ["", "k", "M", "G", "T", "P", "E"][thousands as usize];
    format!("{}{prefix}", number as f64 / 1000_f64.powi(thousands as i32))
}

/// Seconds since 1970 as `2030-06-01 12:00 UTC`.
pub fn time(seconds: i64) -> String {
    let text = |time: Timestamp| time.strftime("%F %R UTC").to_string();
    Timestamp::from_second(seconds).map_or_else(|_| seconds.to_string(), text)
}

/// A number of seconds in its two largest units, rounded down: `3 d 4 h`.
pub fn span(seconds: i64) -> String {
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60) {
        (0, 0, 0) => format!("{seconds} s"),
        (0, 0, minutes) => format!("{minutes} min"),
        (0, hours, minutes) => format!("{hours} h {minutes} min"),
        (days, hours, _) => format!("{} d {hours} h", grouped(days.cast_unsigned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_or_shortened() {
        assert_eq!([0, 999, 1000, 1_002_030].map(grouped), ["0", "999", "1,000", "1,002,030"]);
        assert_eq!([0, 500, 1500, 20_000_000].map(compact), ["0", "500", "1.5k", "20M"]);
        assert_eq!([59, 61, 3660, 90_000].map(span), ["59 s", "1 min", "1 h 1 min", "1 d 1 h"]);
    }
}
