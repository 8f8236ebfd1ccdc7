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
mod json;
mod sample;
mod table;
mod term;
mod text;
mod timbuk;

pub use automata::{parse_automaton, parse_hypothesis, read_automaton, write_automaton};
pub use sample::{SampleAlphabet, SampleFile, parse_sample, read_sample};
pub use table::Format;
pub use term::quote;
pub(crate) use term::{EMPTY_WORD, unfold, write_atom, write_name, write_structure};
pub use term::{parse_lone_term, parse_term, write_context, write_shared, write_symbol, write_term};
pub use text::{ErrorKind, FormatError, Place, description, file_name, read_text};
