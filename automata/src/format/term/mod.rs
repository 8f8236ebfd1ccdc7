//! Terms: the one syntax in which trees, shapes and the left-hand sides of rules are written.

mod name;
mod symbols;
mod syntax;
mod trees;

pub use {name::quote, symbols::*, trees::*};
pub(crate) use {name::*, syntax::*};
