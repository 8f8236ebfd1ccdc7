//! Trees and tree automata of any dimension.
//!
//! A word is a tree of dimension 1, and an ordinary tree has dimension 2. In dimension 3 the children of a node form
//! an ordinary tree, as in a tree-adjoining grammar, and so on. Every algorithm here sees only how many children a
//! symbol has, so it is written once for all dimensions. The crate knows no network.
//!
//! ```
//! use arboracle_automata::{Forest, compare, format, on_one_alphabet};
//!
//! let odd = format::parse_automaton("odd", "a -> E; g(E) -> F; g(F) -> E", None)?;
//! let mut forest = Forest::new();
//! let tree = format::parse_term("g(g(g(a)))", odd.alphabet(), &mut forest)?;
//! assert!(odd.accepts(&forest, tree));
//!
//! let once = format::parse_automaton("once", "a -> E; g(E) -> F", None)?;
//! let (odd, once) = on_one_alphabet(&odd, &once)?;
//! let difference = compare(&odd, &once)?.expect("the languages differ");
//! assert_eq!(format::write_term(odd.alphabet(), &difference.forest, difference.tree)?, "g(g(g(a)))");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | build trees | [`Alphabet`], [`Forest`], [`Batch`], [`Sample`] |
//! | build automata | [`Dfta`], [`Nfta`], [`generate`] |
//! | answer a learner's queries | [`Reference`], [`Comparison`], [`compare`], [`samples`] |
//! | read, write and draw | [`mod@format`], [`draw`] |
//! | see the strings that trees stand for | [`yields`], [`texts`] |
//!
//! The theory is in two technical reports by Anna Kasprzik, University of Trier:
//!
//! - "A learning algorithm for multi-dimensional trees, or: Learning beyond context-freeness", report 08-2, 2008.
//! - "Polynomial learning of regular multi-dimensional tree languages in different settings: A meta-algorithm / a
//!   unified perspective", report 10-1, 2010.

// The layers, from the lowest. Each imports only from those before it.
mod collections;
mod limit;

mod tree;

mod automaton;

mod grammar;

pub mod format;
mod target;

pub mod texts;
pub mod yields;

pub use automaton::{
    Changes, Dfta, DimensionMismatch, Nfta, Rule, RuleId, State, disagreements, generate, on_one_alphabet,
};
pub use collections::Interner;
pub use format::dot::draw;
pub use limit::LimitError;
pub use target::{Answers, Comparison, Policy, Reference, Witness, WorkLimit, compare, samples};
pub use tree::{
    Alphabet, AlphabetError, Batch, BatchError, Column, Context, Counterexample, Forest, Frame, Label, Query,
    Sample, Shape, Symbol, Tree,
};
