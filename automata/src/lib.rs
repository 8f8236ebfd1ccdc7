//! Trees and tree automata of any dimension.

pub mod draw;
pub mod format;
pub mod generate;
pub mod samples;
pub mod yields;

mod access;
mod align;
mod alphabet;
mod batch;
mod compare;
mod determinise;
mod dfta;
mod edges;
mod evaluator;
mod forest;
mod groups;
mod grower;
mod ids;
mod interner;
mod journal;
mod minimise;
mod nfta;
mod reference;
mod sample;
mod shape;
mod size;
mod structure;

pub use align::{DimensionMismatch, on_one_alphabet};
pub use alphabet::{Alphabet, AlphabetError, Label};
pub use batch::{Batch, BatchError, Column, PackedFrame, Query};
pub use compare::{Comparison, Policy, WorkLimit, compare};
pub use determinise::Explosion;
pub use dfta::{Changes, Dfta, Rule};
pub use evaluator::Answers;
pub use forest::{Forest, Frame};
pub use ids::{Context, RuleId, State, Symbol, Tree};
pub use interner::Interner;
pub use nfta::{Clash, Nfta};
pub use reference::Reference;
pub use sample::{Counterexample, Sample};
pub use shape::Shape;
pub use structure::Link;
