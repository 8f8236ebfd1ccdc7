//! An automaton prepared for teaching: it answers membership queries, finds counterexamples and gives samples.

mod comparison;
mod evaluator;
mod random_walk;
mod reference;
pub mod samples;
mod search;
mod witnesses;

pub use comparison::{Comparison, Policy, compare};
pub use evaluator::Answers;
pub use reference::Reference;
pub use search::WorkLimit;
pub use witnesses::Witness;
