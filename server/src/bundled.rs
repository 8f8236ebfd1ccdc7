//! The practice targets that are built into the program.

use include_dir::{Dir, File, include_dir};

use crate::Offer;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/targets");

/// Their names, in order.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.files().filter_map(|file| file.path().file_stem()?.to_str())
}

/// The one with this name.
pub fn offer(name: &str) -> Option<Offer> {
    FILES.get_file(format!("{name}.fta")).map(parse)
}

/// All of them, in the order of their names.
pub fn offers() -> Vec<Offer> {
    FILES.files().map(parse).collect()
}

fn parse(file: &File<'_>) -> Offer {
    let text = file.contents_utf8().expect("a bundled target is UTF-8");
    Offer::parse(file.path(), text).expect("a bundled target is well formed")
}
