//! Readers of option values that several commands share.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Reads one of some values by its word, and lists the words in the help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: impl Iterator<Item = T>,
    word: fn(T) -> String,
) -> impl TypedValueParser<Value = T> {
    let values: Vec<T> = values.collect();
    let words = PossibleValuesParser::new(values.iter().map(|&value| &*word(value).leak()));
    words.try_map(move |given| {
        values.iter().copied().find(|&value| word(value) == given).ok_or("no such value")
    })
}

/// Reads a time in seconds, which may have a fraction.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected a number of seconds, such as 30 or 0.5")
}
