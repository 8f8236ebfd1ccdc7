//! Terms, automata and samples as text. `docs/formats.md` describes each format.
//!
//! ```
//! use arboracle_automata::{Forest, format};
//!
//! let odd = format::parse_automaton("odd", "a -> E; g(E) -> F; g(F) -> E", None)?;
//! let mut forest = Forest::new();
//! let tree = format::parse_term("g(g(g(a)))", odd.alphabet(), &mut forest)?;
//! assert!(odd.accepts(&forest, tree));
//! # Ok::<(), format::FormatError>(())
//! ```

mod automata;
pub(crate) mod dot;
mod draft;
mod fta;
mod jflap;
mod json;
mod labels;
mod mata;
mod names;
mod options;
mod sample;
mod table;
mod tag;
mod term;
mod text;
mod timbuk;
mod yacc;

pub use automata::{
    caveat, description, parse_automaton, parse_file, parse_hypothesis, read_automaton, write_automaton,
    write_with_names,
};
pub use draft::AutomatonFile;
pub use options::ReadOptions;
pub use sample::{SampleAlphabet, SampleFile, parse_sample, read_sample};
pub use table::Format;
pub(crate) use tag::{category, write_brackets, write_word};
pub use term::quote;
pub(crate) use term::{EMPTY_WORD, unfold, write_atom, write_name, write_structure};
pub use term::{
    parse_lone_term, parse_sentence, parse_term, write_context, write_shared, write_symbol, write_term,
};
pub use text::{ErrorKind, FormatError, Place, file_name, read_text};
