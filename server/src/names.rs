//! When two names of teams look the same.

use unicode_normalization::UnicodeNormalization;

/// What names have in common that a reader would take for one team. A server has one team for each key.
///
/// It ignores case, blanks, invisible characters, a final full stop, the apostrophe that guards a cell in CSV, and the
/// difference between characters that Unicode lists as confusable.
///
/// ```
/// use arboracle_server::team_name_key;
///
/// assert_eq!(team_name_key("Red Fox"), team_name_key("red  f\u{200b}\u{43e}x."));
/// assert_ne!(team_name_key("Café"), team_name_key("Cafe"));
/// ```
pub fn team_name_key(name: &str) -> String {
    // The round trip through capitals folds ß and the final sigma.
    let folded = name
        .nfkc()
        .collect::<String>()
        .to_uppercase()
        .replace(|c: char| c.is_whitespace() || is_invisible(c), "");
    let plain = folded.trim_start_matches('\'').trim_end_matches('.');
    // ASCII stays as it is. Unicode would take `rn` for `m` and `1` for `l`, which hosts use to tell teams apart.
    let prototype = |c: char| match c {
        _ if c.is_ascii() => c.to_string(),
        _ => unicode_security::skeleton(&c.to_string()).collect(),
    };
    plain.nfd().map(prototype).collect::<String>().to_lowercase()
}

pub(crate) fn has_visible_text(name: &str) -> bool {
    name.chars().any(|c| !c.is_whitespace() && !is_invisible(c))
}

/// Unicode's default ignorable code points, and the blank Braille pattern.
fn is_invisible(c: char) -> bool {
    matches!(u32::from(c),
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f | 0x202a..=0x202e
        | 0x2060..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3
        | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff)
}
