//! How the nodes of elementary trees are spelled. A node's *site* is its category with its constraint.

use crate::format::term::{EMPTY_WORD, quote};

pub(super) const SUBSTITUTION: &str = "!";
pub(super) const FOOT: &str = "*";
pub(super) const NO_ADJUNCTION: &str = "@NA";
pub(super) const OBLIGATORY: &str = "@OA";

/// Other spellings of ε, and of the signs after a leaf's category.
pub(super) const EMPTY_WORDS: [&str; 3] = [EMPTY_WORD, "ɛ", "ϵ"];
pub(super) const SUBSTITUTION_SIGNS: [char; 2] = ['!', '↓'];
pub(super) const FOOT_SIGNS: [char; 2] = ['*', '∗'];

pub(super) fn ends_bare_name(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '(' || c == ')'
}

/// Whether a name has no character that means something in an elementary tree.
pub(super) fn is_plain(name: &str) -> bool {
    let is_special = |c| {
        ends_bare_name(c)
            || "@\"\u{feff}".contains(c)
            || SUBSTITUTION_SIGNS.contains(&c)
            || FOOT_SIGNS.contains(&c)
    };
    !name.is_empty() && !name.starts_with('#') && !name.contains(is_special) && !EMPTY_WORDS.contains(&name)
}

/// The category of a site.
pub(crate) fn category(site: &str) -> &str {
    let suffixes = [SUBSTITUTION, FOOT, NO_ADJUNCTION, OBLIGATORY];
    suffixes
        .iter()
        .find_map(|suffix| site.strip_suffix(suffix))
        .filter(|rest| !rest.is_empty())
        .unwrap_or(site)
}

/// A terminal, in quotes if it needs them. The empty one is ε.
pub(crate) fn write_word(word: &str) -> String {
    match word {
        "" => EMPTY_WORD.to_owned(),
        _ if is_plain(word) => word.to_owned(),
        _ => quote(word),
    }
}
