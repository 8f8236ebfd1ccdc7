//! Options whose values are the protocol's enumerations.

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
