//! Yields: a tree's leaves, joined into a tree of one dimension less, and so on down to a string.
//!
//! The definition follows Kasprzik's "A learning algorithm for multi-dimensional trees, or: Learning beyond
//! context-freeness" (technical report 08-2, 2008). `docs/yields.md` states it.
//!
//! ```
//! use arboracle_automata::{Forest, format, yields};
//!
//! let mut forest = Forest::new();
//! let (alphabet, tree) = format::parse_lone_term("f(3: s(a,f(c)(3: s(b,z^3))))", &mut forest)?;
//! assert_eq!(yields::of(&alphabet, &forest, tree, 2)?.to_string(), "s(a,s(b,z^3(c)))");
//! assert_eq!(yields::of(&alphabet, &forest, tree, 1)?.names(), ["a", "b", "c"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod by_grammar;
mod listing;
mod outline;
mod parse;
mod shortest;
mod tree;

pub use listing::Listing;
pub use outline::OutlineNode;
pub use parse::{ParseError, parse};
pub use shortest::shortest;
pub use tree::{Yield, YieldError, of};
