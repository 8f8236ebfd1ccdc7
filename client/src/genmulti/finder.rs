//! FINDNEXT, up to the counterexamples. The cheapest source comes first: kept examples, tests, then the teacher.

use arboracle_automata::Tree;

use super::filling::Filling;
use super::frontier::Frontier;
use super::inquirer::Inquirer;
use super::negative::NegativeSearch;
use super::positive::PositiveSearch;
use crate::{LearnError, Oracle};

/// The most kept examples that the default learner takes up at once.
const SIDE_BY_SIDE: usize = 1024;

pub struct Finder {
    pub eq: bool,
    pub positive: Option<PositiveSearch>,
    pub negative: Option<NegativeSearch>,
}

impl Finder {
    /// Trees that the hypothesis gets wrong, with their labels. A full table takes one at a time.
    pub async fn find_next<O: Oracle>(
        &self,
        inquirer: &mut Inquirer<'_, O>,
        filling: &mut Filling,
    ) -> Result<Vec<(Tree, bool)>, LearnError> {
        let guessing = matches!(filling, Filling::Guessing(_));
        let mut found = inquirer.prevent(if guessing { SIDE_BY_SIDE } else { 1 });
        announce(inquirer, "the known tree", &found);
        let tested = match filling {
            Filling::Guessing(guessing) => guessing.test(inquirer, !found.is_empty()).await?,
            Filling::Full(_) if found.is_empty() && self.test_samples(inquirer).await? => inquirer.prevent(1),
            Filling::Full(_) => Vec::new(),
        };
        announce(inquirer, "the tested tree", &tested);
        found.extend(tested);

        if found.is_empty()
            && self.eq
            && let Some((tree, member)) = inquirer.equivalent().await?
        {
            // A full table is the report's, and asks all its cells.
            if guessing && inquirer.oracle.gives_smallest() {
                Frontier::advance(&mut inquirer.frontier, &inquirer.table, tree, member);
            }
            found.push((tree, member));
            announce(inquirer, "the teacher's counterexample", &found);
        }
        Ok(found)
    }

    async fn test_samples<O: Oracle>(&self, inquirer: &mut Inquirer<'_, O>) -> Result<bool, LearnError> {
        if let Some(positive) = &self.positive
            && inquirer.test(positive.suite(&inquirer.table)).await?
        {
            return Ok(true);
        }
        match &self.negative {
            Some(negative) => inquirer.test(negative.suite(&inquirer.table)).await,
            None => Ok(false),
        }
    }
}

fn announce<O>(Inquirer { table, trace, .. }: &Inquirer<'_, O>, source: &str, found: &[(Tree, bool)]) {
    for &(tree, member) in found {
        let verdict = if member { "rejects" } else { "accepts" };
        trace.say(|| {
            format!("NEXTDIST: the hypothesis wrongly {verdict} {source} {}", table.names().tree(tree))
        });
    }
}
