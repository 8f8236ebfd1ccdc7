//! The samples that a teacher hands out. Each depends on the language alone, so it can be paged.
//!
//! ```
//! use arboracle_automata::{Reference, format, samples};
//!
//! let target = Reference::new(format::parse_automaton("target", "a -> P; g(P) -> F", None)?);
//! let sample = samples::representative(&target)?;
//! let (tree, member) = sample.examples[0];
//! assert!(member && format::write_term(target.dfta().alphabet(), &sample.forest, tree)? == "g(a)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod finite;
mod random;
mod separators;

pub use builder::SampleError;
pub use finite::{characteristic, representative, separative};
pub use random::{Labels, random};
