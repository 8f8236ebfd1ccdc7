//! The Timbuk format for ordinary trees, as Timbuk, libvata and the tools around them write it.

mod read;
mod resolve;
mod tokens;
mod write;

pub(super) use {read::is_timbuk, read::read, write::caveat, write::write};
