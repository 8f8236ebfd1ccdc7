//! The table with its teacher: every membership and equivalence query goes through here.

use arboracle_automata::{Query, Sample, Tree};

use super::counterexamples::kept::KeptExamples;
use super::counterexamples::verified::VerifiedRegion;
use super::table::Evaluator;
use super::table::{Cell, Table};
use crate::learners::asking;
use crate::{LearnError, Oracle, Trace};

pub struct TableOracle<'o, O> {
    pub inner: &'o O,
    pub table: Table,
    pub examples: KeptExamples,
    /// Answers that need no query. Only the default learner advances it.
    pub verified: Option<VerifiedRegion>,
    pub trace: Trace,
    /// The membership queries that were passed on.
    pub asked: u64,
}

impl<'o, O: Oracle> TableOracle<'o, O> {
    pub fn new(oracle: &'o O, trace: Trace) -> Self {
        let table = Table::new(oracle.alphabet().clone());
        Self { inner: oracle, table, examples: KeptExamples::default(), verified: None, trace, asked: 0 }
    }

    /// The answer to a query, if earlier counterexamples imply it.
    pub fn implied(&self, query: Query) -> Option<bool> {
        self.verified.as_ref()?.answer(&self.table, query)
    }

    pub async fn ask(&mut self, queries: &[Query]) -> Result<Vec<bool>, LearnError> {
        let implied: Vec<Option<bool>> = queries.iter().map(|&query| self.implied(query)).collect();
        let open: Vec<Query> =
            queries.iter().zip(&implied).filter(|(_, i)| i.is_none()).map(|(&q, _)| q).collect();
        self.asked += open.len() as u64;
        let mut answers = asking::ask(self.inner, &self.table.forest, &open).await?.into_iter();
        Ok(implied.into_iter().filter_map(|implied| implied.or_else(|| answers.next())).collect())
    }

    /// Fills in those of the cells that are unknown, and gives them with their values.
    pub async fn fill(&mut self, mut cells: Vec<Cell>) -> Result<Vec<(Cell, bool)>, LearnError> {
        cells.retain(|&cell| self.table.cell(cell).is_none());
        cells.sort_unstable_by_key(|&(row, column)| (column, row));
        cells.dedup();
        let queries: Vec<Query> = cells.iter().map(|&cell| self.table.query(cell)).collect();
        let filled: Vec<(Cell, bool)> = cells.into_iter().zip(self.ask(&queries).await?).collect();
        for &(cell, value) in &filled {
            self.table.fill(cell, value);
        }
        Ok(filled)
    }

    /// Asks queries, and gives those that the hypothesis gets wrong, with their labels.
    pub async fn mispredicted(&mut self, queries: &[Query]) -> Result<Vec<(Query, bool)>, LearnError> {
        let answers = self.ask(queries).await?;
        let mut run = Evaluator::current(&self.table);
        Ok(queries
            .iter()
            .copied()
            .zip(answers)
            .filter(|&(query, member)| run.accepts(query) != member)
            .collect())
    }

    /// The report's PREVENT: kept examples that the hypothesis gets wrong. The trace calls each one `source`.
    pub fn prevent(&mut self, most: usize, source: &str) -> Vec<(Tree, bool)> {
        let wrong = self.examples.wrong(&mut self.table, most).into_iter();
        let found: Vec<_> = wrong
            .map(|(query, member)| (self.table.forest.plug(query.context, query.tree), member))
            .collect();
        self.announce(source, &found);
        found
    }

    pub fn announce(&self, source: &str, counterexamples: &[(Tree, bool)]) {
        for &(tree, member) in counterexamples {
            self.trace.say(|| self.table.names().counterexample(source, tree, member));
        }
    }

    /// Asks an equivalence query. Its counterexamples are kept, and given with their labels.
    pub async fn equivalent(&mut self) -> Result<Vec<(Tree, bool)>, LearnError> {
        let Sample { forest, mut examples } = self.inner.counterexamples(self.table.hypothesis()).await?;
        for (tree, member) in &mut examples {
            *tree = self.table.forest.import(&forest, *tree);
            if Evaluator::current(&self.table).accepts((*tree).into()) == *member {
                return Err(LearnError::FALSE_COUNTEREXAMPLE);
            }
            if self.implied((*tree).into()) == Some(!*member) {
                return Err(LearnError::Contradiction("an earlier counterexample was not the smallest"));
            }
            self.examples.keep((*tree).into(), *member);
        }
        Ok(examples)
    }
}
