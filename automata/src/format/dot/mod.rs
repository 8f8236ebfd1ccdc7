//! Graphviz's DOT language: word automata are read and written, and everything else is drawn.

pub mod draw;
mod graph;
mod read;

pub(super) use {graph::is_dot, read::read};

pub(super) fn write(dfta: &crate::automaton::Dfta) -> super::text::Result<String> {
    Ok(draw::automaton(dfta))
}
