//! The table with its teacher: every membership and equivalence query goes through here.

use arboracle_automata::{Query, Tree};

use super::examples::Examples;
use super::frontier::Frontier;
use super::run::Run;
use super::suite::Suite;
use super::table::{Cell, Table};
use crate::{LearnError, Oracle, Trace, asking};

pub struct Inquirer<'o, O> {
    pub oracle: &'o O,
    pub table: Table,
    pub examples: Examples,
    /// Answers that need no query. Only the default learner advances it.
    pub frontier: Option<Frontier>,
    pub trace: Trace,
    /// The counterexamples searched by halving, and the queries that the searches took.
    pub searches: (u64, u64),
}

impl<'o, O: Oracle> Inquirer<'o, O> {
    pub fn new(oracle: &'o O, trace: Trace) -> Self {
        let table = Table::new(oracle.alphabet().clone());
        Self { oracle, table, examples: Examples::default(), frontier: None, trace, searches: (0, 0) }
    }

    /// The answer to a query, if earlier counterexamples imply it.
    pub fn implied(&self, query: Query) -> Option<bool> {
        self.frontier.as_ref()?.answer(&self.table, query)
    }

    pub async fn ask(&mut self, queries: &[Query]) -> Result<Vec<bool>, LearnError> {
        let implied: Vec<Option<bool>> = queries.iter().map(|&query| self.implied(query)).collect();
        let open: Vec<Query> =
            queries.iter().zip(&implied).filter(|(_, i)| i.is_none()).map(|(&q, _)| q).collect();
        let mut answers = asking::ask(self.oracle, &self.table.forest, &open).await?.into_iter();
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
        let mut run = Run::current(&self.table);
        Ok(queries
            .iter()
            .copied()
            .zip(answers)
            .filter(|&(query, member)| run.accepts(query) != member)
            .collect())
    }

    /// Runs tests until some fail, keeps those, and says whether there were any.
    pub async fn test(&mut self, mut suite: Suite) -> Result<bool, LearnError> {
        while let Some(queries) = suite.next_batch()? {
            let wrong = self.mispredicted(&queries).await?;
            wrong.iter().for_each(|&(query, member)| self.examples.keep(query, member));
            if !wrong.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Kept examples that the hypothesis gets wrong, from the oldest `most` such, with their labels.
    pub fn prevent(&mut self, most: usize) -> Vec<(Tree, bool)> {
        let wrong = self.examples.prevent(&mut self.table, most);
        wrong
            .into_iter()
            .map(|(Query { context, tree }, member)| (self.table.forest.plug(context, tree), member))
            .collect()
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
