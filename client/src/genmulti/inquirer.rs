//! The table with its teacher: every membership and equivalence query goes through here.

use arboracle_automata::{Query, Tree};

use super::examples::Examples;
use super::frontier::Frontier;
use super::run::Run;
use super::table::{Cell, Table};
use crate::{LearnError, Oracle};

/// The most queries in one call to the oracle, which bounds the memory that a call takes.
const BATCH: usize = 1 << 18;

pub struct Inquirer<'o, O> {
    pub oracle: &'o O,
    pub table: Table,
    pub examples: Examples,
    /// Answers that need no query. Only the default learner advances it.
    pub frontier: Option<Frontier>,
    /// The membership queries passed to the oracle.
    pub asked: u64,
}

impl<'o, O: Oracle> Inquirer<'o, O> {
    pub fn new(oracle: &'o O) -> Self {
        let table = Table::new(oracle.alphabet().clone());
        Self { oracle, table, examples: Examples::default(), frontier: None, asked: 0 }
    }

    /// The answer to a query, if earlier counterexamples imply it.
    pub fn implied(&self, query: Query) -> Option<bool> {
        self.frontier.as_ref()?.answer(&self.table, query)
    }

    pub async fn ask(&mut self, queries: &[Query]) -> Result<Vec<bool>, LearnError> {
        let implied: Vec<Option<bool>> = queries.iter().map(|&query| self.implied(query)).collect();
        let open: Vec<Query> =
            queries.iter().zip(&implied).filter(|(_, i)| i.is_none()).map(|(&q, _)| q).collect();
        let mut answers = Vec::with_capacity(open.len());
        for batch in open.chunks(BATCH) {
            answers.extend(self.oracle.member(&self.table.forest, batch).await?);
        }
        if answers.len() != open.len() {
            return Err(LearnError::Contradiction("a batch got more or fewer answers than it has queries"));
        }
        self.asked += open.len() as u64;
        let mut answers = answers.into_iter();
        Ok(implied.into_iter().filter_map(|implied| implied.or_else(|| answers.next())).collect())
    }

    pub async fn ask_one(&mut self, query: Query) -> Result<bool, LearnError> {
        Ok(self.ask(&[query]).await?[0])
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

    /// Asks queries, keeps those that the hypothesis gets wrong, and says whether there was one.
    pub async fn test(&mut self, queries: &[Query]) -> Result<bool, LearnError> {
        let answers = self.ask(queries).await?;
        let (mut run, mut failed) = (Run::current(&self.table), false);
        for (&query, member) in queries.iter().zip(answers) {
            if run.accepts(query) != member {
                self.examples.keep(query, member);
                failed = true;
            }
        }
        Ok(failed)
    }

    /// Asks an equivalence query. A counterexample is kept, and given with its label.
    pub async fn equivalent(&mut self) -> Result<Option<(Tree, bool)>, LearnError> {
        let Some(found) = self.oracle.equivalent(self.table.hypothesis()).await? else { return Ok(None) };
        let tree = self.table.forest.import(&found.forest, found.tree);
        if Run::current(&self.table).accepts(tree.into()) == found.member {
            return Err(LearnError::FALSE_COUNTEREXAMPLE);
        }
        if self.implied(tree.into()) == Some(!found.member) {
            return Err(LearnError::Contradiction("an earlier counterexample was not the smallest"));
        }
        self.examples.keep(tree.into(), found.member);
        Ok(Some((tree, found.member)))
    }
}
