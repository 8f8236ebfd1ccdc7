//! General data structures that know nothing of trees or automata.

mod groups;
mod heap;
mod index;
mod interner;
mod partition;
mod tuples;

pub use interner::Interner;
pub(crate) use {groups::Groups, heap::Heap, partition::Partition, tuples::for_each_tuple};
