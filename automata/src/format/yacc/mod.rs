//! Context-free grammars, as the rules of yacc and Bison.

mod read;
mod tokens;
mod write;

pub(super) use {read::is_yacc, read::read, write::write};
