//! Tree-adjoining grammars, as one bracketed elementary tree after the other.

mod elementary;
mod read;
mod sites;
mod write;

pub(crate) use {elementary::write_brackets, sites::category, sites::write_word};
pub(super) use {read::is_tag, read::read, write::elementary_trees, write::write};
