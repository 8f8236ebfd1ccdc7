//! A learner's steps as text, to teach from.

use std::fmt;
use std::sync::Arc;

use arboracle_automata::{Alphabet, Context, Forest, Tree, format};

/// The most rows, and the most columns, that a printed table shows.
const SHOWN_ROWS: usize = 60;
const SHOWN_COLUMNS: usize = 24;

/// Where a learner describes its steps. The default describes nothing, at no cost.
#[derive(Clone, Default)]
pub struct Trace {
    sink: Option<Arc<Sink>>,
}

type Sink = dyn Fn(&str) + Send + Sync;

impl fmt::Debug for Trace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.sink.is_some() { "Trace(on)" } else { "Trace(off)" })
    }
}

impl Trace {
    /// Passes each step to `sink`, as one or more lines without a final line end.
    pub fn to(sink: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { sink: Some(Arc::new(sink)) }
    }

    pub(crate) fn say(&self, text: impl FnOnce() -> String) {
        if let Some(sink) = &self.sink {
            sink(&text());
        }
    }
}

/// Writes the trees, contexts and tables of one forest.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub alphabet: &'a Alphabet,
    pub forest: &'a Forest,
}

/// A row of a printed table.
pub struct Line<Cells> {
    /// What stands left of the tree: its colour or state.
    pub heading: String,
    pub tree: Tree,
    pub cells: Cells,
}

impl Names<'_> {
    pub fn tree(self, tree: Tree) -> String {
        match format::write_term(self.alphabet, self.forest, tree) {
            Ok(text) if text.is_empty() => "ε".to_owned(),
            Ok(text) => text,
            Err(_) => format!("(a tree of {} nodes)", self.forest.size(tree)),
        }
    }

    pub fn context(self, context: Context) -> String {
        format::write_context(self.alphabet, self.forest, context)
            .unwrap_or_else(|_| "(a large context)".to_owned())
    }

    /// Says what the hypothesis gets wrong about a tree, which comes from `source`.
    pub fn counterexample(self, source: &str, tree: Tree, member: bool) -> String {
        let verdict = if member { "rejects" } else { "accepts" };
        format!("NEXTDIST: the hypothesis wrongly {verdict} {source} {}", self.tree(tree))
    }

    /// An observation table, with `*` for an unknown cell and the columns listed below it.
    pub fn table<Cells: Iterator<Item = Option<bool>>>(
        self,
        columns: impl ExactSizeIterator<Item = Context>,
        rows: impl ExactSizeIterator<Item = Line<Cells>>,
    ) -> String {
        let (row_count, column_count) = (rows.len(), columns.len());
        let header =
            (0..column_count.min(SHOWN_COLUMNS)).map(|column| format!("{:>4}", format!("e{column}")));
        let mut lines = vec![(String::new(), String::new(), header.collect::<String>())];
        for Line { heading, tree, cells } in rows.take(SHOWN_ROWS) {
            let cells = cells
                .take(SHOWN_COLUMNS)
                .map(|cell| cell.map_or("   *", |one| if one { "   1" } else { "   0" }));
            lines.push((heading, self.tree(tree), cells.collect()));
        }
        let headings = lines.iter().map(|line| line.0.chars().count()).max().unwrap_or(0);
        let trees = lines.iter().map(|line| line.1.chars().count()).max().unwrap_or(0).min(200);
        let mut text: Vec<String> = lines
            .iter()
            .map(|(heading, tree, cells)| format!("    {heading:headings$}  {tree:trees$}{cells}"))
            .collect();
        if row_count > SHOWN_ROWS || column_count > SHOWN_COLUMNS {
            text.push(format!("    (a corner of {row_count} rows by {column_count} columns)"));
        }
        text.extend(
            columns
                .take(SHOWN_COLUMNS)
                .enumerate()
                .map(|(n, context)| format!("    e{n} = {}", self.context(context))),
        );
        text.join("\n") + "\n"
    }
}
