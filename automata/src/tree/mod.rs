//! Trees of any dimension: their symbols, how they are stored, and how they are packed into questions.

mod alphabet;
mod batch;
mod forest;
mod sample;
mod shape;
mod size;
mod structure;

pub use alphabet::{Alphabet, AlphabetError, Label, Symbol};
pub use batch::{Batch, BatchError, Column, Query};
pub use forest::{Context, Forest, Frame, Tree};
pub use sample::{Counterexample, Sample};
pub use shape::Shape;
pub(crate) use size::Size;
pub(crate) use structure::{Link, Structure};
