//! Tests from a sample, in batches that double, so that an early failure wastes little.

use arboracle_automata::{Context, Query, Tree};

use crate::LearnError;

const FIRST_BATCH: usize = 64;
const LARGEST_BATCH: usize = 1 << 18;

/// The most tests in a suite whose first ones all pass.
const TEST_LIMIT: u64 = 20_000_000;

/// How many are tried before the limit applies. A suite is often huge only until a failure splits one of its groups.
const FIRST_TESTS: usize = 4_000_000;

/// Groups of contexts and trees. Each tree is tried in each context of its group.
pub struct Suite {
    groups: Vec<(Vec<Context>, Vec<Tree>)>,
    /// The tests of the last group that have been given out.
    done: usize,
    /// The tests of all groups that have been given out.
    given: usize,
}

impl Suite {
    /// The groups come in the order given.
    pub fn new(groups: impl IntoIterator<Item = (Vec<Context>, Vec<Tree>)>) -> Self {
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.reverse();
        Self { groups, done: 0, given: 0 }
    }

    pub fn next_batch(&mut self) -> Result<Option<Vec<Query>>, LearnError> {
        if self.given >= FIRST_TESTS {
            let tests =
                self.groups.iter().map(|(contexts, trees)| contexts.len() as u64 * trees.len() as u64);
            LearnError::check_size("tests of the sample", tests.sum(), TEST_LIMIT)?;
        }
        let (mut queries, batch) = (Vec::new(), self.given.clamp(FIRST_BATCH, LARGEST_BATCH));
        while let Some((contexts, trees)) = self.groups.last().filter(|_| queries.len() < batch) {
            let tests = contexts.len() * trees.len();
            let taken = self.done..tests.min(self.done + batch - queries.len());
            self.done = taken.end;
            queries.extend(
                taken.map(|n| Query { context: contexts[n / trees.len()], tree: trees[n % trees.len()] }),
            );
            if self.done == tests {
                self.groups.pop();
                self.done = 0;
            }
        }
        self.given += queries.len();
        Ok(Some(queries).filter(|queries| !queries.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(contexts: u32, trees: u32) -> (Vec<Context>, Vec<Tree>) {
        ((0..contexts).map(Context).collect(), (0..trees).map(Tree).collect())
    }

    #[test]
    fn gives_every_test_once_and_in_order() {
        let groups = [group(3, 50), group(0, 4), group(2, 0), group(100, 7), group(1, 1)];
        let mut expected = Vec::new();
        for (contexts, trees) in &groups {
            expected.extend(
                contexts.iter().flat_map(|&context| trees.iter().map(move |&tree| Query { context, tree })),
            );
        }
        let mut suite = Suite::new(groups);
        assert_eq!(
            std::iter::from_fn(|| suite.next_batch().unwrap()).flatten().collect::<Vec<_>>(),
            expected
        );
    }

    #[test]
    fn refuses_a_huge_suite_after_its_first_batches() {
        let mut suite = Suite::new([group(10_000, 10_000)]);
        let given: usize = std::iter::from_fn(|| suite.next_batch().ok()?).map(|batch| batch.len()).sum();
        assert!(given < FIRST_TESTS + LARGEST_BATCH && suite.next_batch().is_err());
    }
}
