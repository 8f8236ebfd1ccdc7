//! The report's own strategy: fill every cell, and take one counterexample at a time.

mod filling;
mod methods;

use arboracle_automata::Tree;

use self::filling::Filling;
use super::counterexamples::halving;
use super::samples::SampleTests;
use super::settings::{Method, Settings};
use super::table::Refutation;
use super::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

pub struct FullTable {
    pub filling: Filling,
    /// How a counterexample is used, if not by halving.
    method: Option<Method>,
    /// Where counterexamples come from if there are no equivalence queries.
    tests: Option<SampleTests>,
}

impl FullTable {
    pub async fn new<O: Oracle>(
        oracle: &mut TableOracle<'_, O>,
        settings: &Settings,
        examples: &[(Tree, bool)],
    ) -> Result<Self, LearnError> {
        let tests = if settings.sources.eq { None } else { Some(SampleTests::new(oracle, examples).await?) };
        let total =
            settings.needs_total_table() || tests.as_ref().is_some_and(SampleTests::needs_total_table);
        Ok(Self { filling: Filling::new(&mut oracle.table, total), method: settings.full_table, tests })
    }

    /// FINDNEXT and MINIMIZE. Gives `None` if nothing is wrong, and no cell if the table itself was extended.
    pub async fn refutations<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Option<Vec<Refutation>>, LearnError> {
        if self.method == Some(Method::Subtrees) && methods::mend_inconsistency(oracle)? {
            return Ok(Some(Vec::new()));
        }
        let found = match (oracle.prevent(1, "the known tree").pop(), &mut self.tests) {
            (Some(known), _) => Some(known),
            (None, None) => oracle
                .equivalent()
                .await?
                .pop()
                .inspect(|&found| oracle.announce("the teacher's counterexample", &[found])),
            (None, Some(tests)) => match tests.counterexample(oracle).await? {
                None => return Ok(tests.probe(oracle).await?.then(Vec::new)),
                found => found,
            },
        };
        let Some((tree, member)) = found else { return Ok(None) };
        Ok(Some(match self.method {
            None => halving::search(oracle, &[(tree, member)]).await?,
            Some(method) => {
                let cell = method.apply(oracle, &mut self.filling, tree, member).await?;
                Vec::from_iter(cell.map(|(row, column)| Refutation { row, column, value: member }))
            }
        }))
    }
}
