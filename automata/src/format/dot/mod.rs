//! Graphviz's DOT language: word automata are read and written, and everything else is drawn.

pub mod draw;
mod graph;
mod read;
mod tokens;
mod write;

pub(super) use {graph::is_dot, read::read, write::write};
