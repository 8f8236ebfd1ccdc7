//! The practice targets that are built into the program.

use std::path::Path;

use include_dir::{Dir, File, include_dir};

use super::language::language_hash;
use super::offer::Offer;
use crate::ledger::{LedgerError, NewTarget};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/targets");

/// The names of the bundled targets, in order.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.files().filter_map(|file| file.path().file_stem()?.to_str())
}

/// The bundled target with this name.
pub fn offer(name: &str) -> Option<Offer> {
    find(name).map(parse)
}

/// The file name and the text of the bundled target with this name.
pub fn source(name: &str) -> Option<(&'static Path, &'static str)> {
    find(name).map(|file| (file.path(), text(file)))
}

/// All bundled targets, in the order of their names.
pub fn offers() -> Vec<Offer> {
    FILES.files().map(parse).collect()
}

/// Refuses to rank a bundled language. Anyone can practise those, whether or not this server hosts them.
pub(crate) fn check_not_bundled(target: &NewTarget) -> Result<(), LedgerError> {
    let is_twin = |offer: &Offer| Some(language_hash(&offer.automaton)) == target.language;
    let twin =
        (target.listing.ranked && target.language.is_some()).then(offers).into_iter().flatten().find(is_twin);
    twin.map_or(Ok(()), |twin| Err(LedgerError::LanguageTaken(twin.name)))
}

fn find(name: &str) -> Option<&'static File<'static>> {
    FILES.files().find(|file| file.path().file_stem().is_some_and(|stem| stem == name))
}

fn text<'a>(file: &'a File<'_>) -> &'a str {
    file.contents_utf8().expect("a bundled target is UTF-8")
}

fn parse(file: &File<'_>) -> Offer {
    Offer::parse(file.path(), text(file), Default::default()).expect("a bundled target is well formed")
}
