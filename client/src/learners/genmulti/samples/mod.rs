//! Tests that membership queries and a sample make possible, in place of equivalence queries.

mod negative;
mod positive;
mod suite;

use arboracle_automata::Tree;

use self::negative::NegativeSearch;
use self::positive::PositiveSearch;
use self::suite::Suite;
use super::table_oracle::TableOracle;
use crate::learners::tuples;
use crate::{LearnError, Oracle};

pub struct SampleTests {
    positive: Option<PositiveSearch>,
    negative: Option<NegativeSearch>,
}

impl SampleTests {
    pub async fn new<O: Oracle>(
        oracle: &mut TableOracle<'_, O>,
        examples: &[(Tree, bool)],
    ) -> Result<Self, LearnError> {
        let labelled =
            |label| examples.iter().filter(move |&&(_, member)| member == label).map(|&(tree, _)| tree);
        let (members, rejected): (Vec<Tree>, Vec<Tree>) =
            (labelled(true).collect(), labelled(false).collect());
        let positive = (!members.is_empty()).then(|| PositiveSearch::new(&mut oracle.table, &members));
        // The negative search needs a total table. Where that would be too large, non-members serve only as examples.
        let is_feasible = !rejected.is_empty() && tuples::check_rows(oracle.table.alphabet(), 0).is_ok();
        let negative = if is_feasible { Some(NegativeSearch::new(oracle, &rejected).await?) } else { None };
        Ok(Self { positive, negative })
    }

    pub fn needs_total_table(&self) -> bool {
        self.negative.is_some()
    }

    /// A tested tree that the hypothesis gets wrong, with its label.
    pub async fn counterexample<O: Oracle>(
        &self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Option<(Tree, bool)>, LearnError> {
        let failed = fails(self.positive.as_ref().map(|search| search.suite(&oracle.table)), oracle).await?
            || fails(self.negative.as_ref().map(|search| search.suite(&oracle.table)), oracle).await?;
        Ok(if failed { oracle.prevent(1, "the tested tree").pop() } else { None })
    }

    /// Looks for a live state that passes for the dead one, and says whether it has added a column to show it.
    pub async fn probe<O: Oracle>(&mut self, oracle: &mut TableOracle<'_, O>) -> Result<bool, LearnError> {
        let Some(negative) = &mut self.negative else { return Ok(false) };
        negative.probe(oracle).await
    }
}

/// Runs tests until some fail, keeps those, and says whether there were any.
async fn fails<O: Oracle>(suite: Option<Suite>, oracle: &mut TableOracle<'_, O>) -> Result<bool, LearnError> {
    let Some(mut suite) = suite else { return Ok(false) };
    while let Some(queries) = suite.next_batch()? {
        let wrong = oracle.mispredicted(&queries).await?;
        wrong.iter().for_each(|&(query, member)| oracle.examples.keep(query, member));
        if !wrong.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
