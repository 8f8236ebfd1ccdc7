//! The commands that work on files and terms, with no teacher.

pub mod accepts;
pub mod convert;
pub mod equiv;
pub mod inspect;
mod reading;
pub mod yields;

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use arboracle_automata::texts::Templates;
use arboracle_automata::{Alphabet, Dfta, format};
use serde::Serialize;

pub use self::reading::Reading;

/// The size of an automaton as users count it: no dead state, and no start leaf.
#[derive(Serialize)]
struct Size {
    dimension: u8,
    symbols: usize,
    states: usize,
    transitions: usize,
}

impl Size {
    fn of(dfta: &Dfta) -> Self {
        let alphabet = dfta.alphabet();
        Self {
            dimension: alphabet.dimension(),
            symbols: alphabet.len() - alphabet.hidden_nodes(),
            states: dfta.state_count(),
            transitions: dfta.transition_count(),
        }
    }
}

/// The templates in a file, for the symbols of an automaton.
pub fn load_templates(path: &Path, alphabet: &Arc<Alphabet>) -> anyhow::Result<Templates> {
    Templates::read(path)?.for_alphabet(alphabet).with_context(|| format::file_name(path))
}

/// The text of a term that is given as an argument, or on standard input for `-`.
fn term_text(argument: &str) -> anyhow::Result<String> {
    Ok(if argument == "-" { format::read_text("-")? } else { argument.to_owned() })
}

fn ensure_one_stdin(first: &Path, second: impl AsRef<Path>) -> anyhow::Result<()> {
    anyhow::ensure!(first != "-" || second.as_ref() != "-", "only one argument can come from standard input");
    Ok(())
}
