//! Trees and tree automata of any dimension.

mod alphabet;
mod batch;
mod determinise;
mod dfta;
mod forest;
mod groups;
mod ids;
mod interner;
mod nfta;
mod sample;
mod shape;

pub use alphabet::{Alphabet, Label};
pub use batch::{Batch, BatchError, Column, PackedFrame, Query};
pub use determinise::Explosion;
pub use dfta::{Changes, Dfta, Rule};
pub use forest::{Forest, Frame};
pub use ids::{Context, RuleId, State, Symbol, Tree};
pub use interner::Interner;
pub use nfta::{Clash, Nfta};
pub use sample::{Counterexample, Sample};
pub use shape::Shape;
