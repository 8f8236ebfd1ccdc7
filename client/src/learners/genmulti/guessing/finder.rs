//! FINDNEXT and MINIMIZE for the default learner.

use arboracle_automata::Tree;

use super::experience::Experience;
use super::tuning::{
    EQ_ALLOWANCE, ERROR_ALLOWANCE, ERRORS_PER_EQ, FIRST_ALLOWANCE, FIRST_SEARCH, LEAST_TEST_CHANCE,
    PRICE_POWER, SIDE_BY_SIDE,
};
use crate::learners::genmulti::counterexamples::halving;
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::table::{Column, Evaluator, Refutation, Row};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::oracle::testing::{Atlas, Tester};
use crate::{LearnError, Oracle};

pub struct Finder {
    /// Tests before each equivalence query, unless those are cheap or are tests themselves.
    tester: Option<Tester>,
    /// The counterexamples that were searched.
    searches: u64,
    /// The queries that those searches took.
    search_queries: u64,
    /// What tests may still spend, as a share of the price of an equivalence query.
    allowance: f64,
}

/// What counterexamples say is wrong.
#[derive(Default)]
pub struct Errors {
    /// New rows that members have shown.
    pub missing: Vec<Row>,
    pub refutations: Vec<Refutation>,
}

impl Finder {
    pub fn new(oracle: &impl Oracle) -> Self {
        let tester = (oracle.is_exact() && oracle.eq_cost() > 1).then(|| Tester::new(0));
        Self { tester, searches: 1, search_queries: FIRST_SEARCH, allowance: FIRST_ALLOWANCE }
    }

    /// What it takes to find one error and the row behind it, in membership queries.
    pub fn error_cost(&self, oracle: &impl Oracle) -> f64 {
        let search =
            if oracle.gives_smallest() { 0.0 } else { self.search_queries as f64 / self.searches as f64 };
        libm::pow(oracle.eq_cost().max(1) as f64, PRICE_POWER) + search
    }

    /// Some of the hypothesis's errors, or `None` if no counterexample is left.
    pub async fn find<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
        experience: &mut Experience,
    ) -> Result<Option<Errors>, LearnError> {
        let mut found = self.counterexamples(oracle, &mut experience.atlas).await?;
        if found.is_empty() {
            return Ok(None);
        }
        // A state rejects until it is known to accept, and that may be the whole error.
        let mut evaluator = Evaluator::current(&oracle.table);
        let ends = found.iter().filter_map(|&(tree, _)| evaluator.state(tree));
        let filled =
            oracle.fill(ends.map(|state| (oracle.table.red_row(state), Column::HOLE)).collect()).await?;
        filled.iter().for_each(|&(cell, value)| experience.note_answer(&mut oracle.table, cell, value));
        if filled.iter().any(|&(_, accepts)| accepts) {
            return Ok(Some(Errors::default()));
        }

        let mut missing = Vec::new();
        found.retain(|&(tree, _)| {
            let rows = experience.sightings.take_in(&mut oracle.table, oracle.verified.as_ref(), tree);
            missing.extend(&rows);
            rows.is_empty()
        });
        let asked_before = oracle.asked;
        let refutations = halving::search(oracle, &found).await?;
        self.searches += found.len() as u64;
        self.search_queries += oracle.asked - asked_before;
        Ok(Some(Errors { missing, refutations }))
    }

    /// The cheapest source comes first: kept examples, tests, then the teacher.
    async fn counterexamples<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
        atlas: &mut Atlas,
    ) -> Result<Vec<(Tree, bool)>, LearnError> {
        let known = oracle.prevent(SIDE_BY_SIDE, "the known tree");
        if !known.is_empty() {
            return Ok(known);
        }
        if !self.test(oracle, atlas).await? {
            let found = oracle.equivalent().await?;
            let &[(tree, member)] = found.as_slice() else {
                return Ok(oracle.prevent(SIDE_BY_SIDE, "the tested tree"));
            };
            oracle.announce("the teacher's counterexample", &found);
            if oracle.inner.gives_smallest() {
                VerifiedRegion::advance(&mut oracle.verified, &oracle.table, tree, member);
            }
            if let Some(tester) =
                self.tester.as_mut().filter(|_| Evaluator::current(&oracle.table).state(tree).is_some())
            {
                tester.note_missed();
            }
            return Ok(found);
        }
        Ok(oracle.prevent(SIDE_BY_SIDE, "the tested tree"))
    }

    /// Runs the tests that are a better bargain than an equivalence query, until some fail. It keeps those as examples.
    async fn test<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
        atlas: &mut Atlas,
    ) -> Result<bool, LearnError> {
        let Some(tester) = &mut self.tester else { return Ok(false) };
        let errors_per_eq = if oracle.inner.gives_smallest() { 1.0 } else { ERRORS_PER_EQ };
        let price = oracle.inner.eq_cost() as f64;
        let least_chance = (errors_per_eq / price).max(LEAST_TEST_CHANCE);
        while self.allowance * price >= 1.0 {
            let (forest, hypothesis) = oracle.table.forest_and_hypothesis();
            let queries =
                tester.draw(forest, hypothesis, atlas, least_chance, (self.allowance * price) as usize);
            if queries.is_empty() {
                break;
            }
            let answers = oracle.ask(&queries).await?;
            let (forest, hypothesis) = oracle.table.forest_and_hypothesis();
            let failed = tester.judge(forest, hypothesis, atlas, &answers);
            self.allowance += failed.len() as f64 * ERROR_ALLOWANCE - queries.len() as f64 / price;
            failed.iter().for_each(|&(tree, member)| oracle.examples.keep(tree.into(), member));
            if !failed.is_empty() {
                return Ok(true);
            }
        }
        self.allowance += EQ_ALLOWANCE;
        Ok(false)
    }
}
