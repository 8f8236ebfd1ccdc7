//! The text that a tree stands for, such as the input of a parser. `docs/programs.md` describes template files.
//!
//! ```
//! use arboracle_automata::{Forest, format, texts::Templates};
//!
//! let templates = Templates::parse("x = 'x'\nadd = '({0} + {1})'")?;
//! let mut forest = Forest::new();
//! let tree = format::parse_term("add(x,add(x,x))", templates.alphabet(), &mut forest)?;
//! assert_eq!(templates.text(&forest, tree)?, "(x + (x + x))");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod render;
mod shortest;

use std::sync::Arc;

pub use self::render::{MAX_TEXT_BYTES, TextTooLong};
pub use self::shortest::ShortestTexts;
use crate::format::write_symbol;
use crate::{Alphabet, AlphabetError, Label};

/// An alphabet with a template for each symbol, which builds a node's text from the texts of its children.
#[derive(Clone, Debug)]
pub struct Templates {
    alphabet: Arc<Alphabet>,
    /// The template of each symbol, by number.
    templates: Vec<Vec<Part>>,
}

#[derive(Clone, Debug)]
enum Part {
    Literal(String),
    /// The text of a child. `indentation` is that of the template's line which holds the hole.
    Hole {
        child: usize,
        indentation: String,
    },
    /// What stands before each letter of a word, except the first.
    Separator(String),
}

/// A symbol, given here with its rank, has no template.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no template has the name and the number of holes of the symbol `{0}`")]
pub struct NoTemplate(pub String);

impl Templates {
    /// The templates of words: a word's text is its letters, with `separator` between them.
    pub fn letters(letters: &[impl AsRef<str>], separator: &str) -> Result<Self, AlphabetError> {
        let labels = letters.iter().map(|letter| Label::ranked(letter.as_ref(), 1));
        let alphabet = Alphabet::from_labels(1, [Label::ranked("", 0)].into_iter().chain(labels))?;
        let mut templates = vec![Vec::new()];
        templates.extend(letters.iter().map(|letter| {
            let prefix = Part::Hole { child: 0, indentation: String::new() };
            vec![prefix, Part::Separator(separator.into()), Part::Literal(letter.as_ref().into())]
        }));
        Ok(Self { alphabet: Arc::new(alphabet), templates })
    }

    /// The symbols that have a template.
    pub fn alphabet(&self) -> &Arc<Alphabet> {
        &self.alphabet
    }

    /// The same templates for an alphabet that may order its symbols differently, or use only some of them.
    pub fn for_alphabet(&self, alphabet: &Arc<Alphabet>) -> Result<Self, NoTemplate> {
        let templates = alphabet.symbols().map(|symbol| {
            let own = self.alphabet.find(alphabet.label(symbol));
            let own = own.ok_or_else(|| NoTemplate(write_symbol(alphabet, symbol)))?;
            Ok(self.templates[own.index()].clone())
        });
        Ok(Self { alphabet: alphabet.clone(), templates: templates.collect::<Result<_, _>>()? })
    }
}
