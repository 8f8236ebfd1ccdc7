//! Tree automata, and the algorithms that turn one into another.

mod align;
mod complete;
mod determinise;
mod dfta;
mod disagreements;
mod edges;
pub mod generate;
mod index;
mod journal;
mod least_trees;
mod minimise;
mod nfta;

pub use align::{DimensionMismatch, on_one_alphabet};

pub use dfta::{Changes, Dfta, Rule};
pub use disagreements::disagreements;
pub use index::{RuleId, State};
pub use nfta::Nfta;
pub(crate) use {dfta::ChildSlot, edges::*, least_trees::*};
