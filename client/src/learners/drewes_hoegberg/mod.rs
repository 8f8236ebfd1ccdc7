//! The learner of Drewes and Högberg, for trees of any dimension as in Kasprzik's report 08-2.

mod table;
#[cfg(test)]
mod tests;

use arboracle_automata::{Context, Dfta, Forest, Frame, Query, Tree};

use self::table::Table;
use crate::learners::asking::ask;
use crate::{LearnError, Learner, Oracle, Progress, Trace};

/// The most nodes of a counterexample, since EXTRACT visits each of them.
const COUNTEREXAMPLE_LIMIT: u64 = 100_000;

/// A reference learner with membership and equivalence queries. It fills a whole table, so it suits small targets.
///
/// Each round adds one row or one column, and there are fewer than twice as many rounds as the target has
/// states, the dead one included.
pub struct DrewesHoegberg<'o, O> {
    oracle: &'o O,
    trace: Trace,
    table: Table,
    hypothesis: Dfta,
}

/// A node of a counterexample whose first `done` children have been replaced by trees of S.
struct Visit {
    context: Context,
    node: Tree,
    children: Vec<Tree>,
    done: usize,
}

impl<'o, O: Oracle> DrewesHoegberg<'o, O> {
    /// A learner that has asked nothing yet.
    pub fn new(oracle: &'o O, trace: Trace) -> Self {
        let alphabet = oracle.alphabet();
        Self { oracle, trace, table: Table::new(alphabet.clone()), hypothesis: Dfta::new(alphabet.clone()) }
    }

    /// EXTEND: gives the tree that a counterexample adds to S, or `None` if the hypothesis is right.
    async fn extend(&mut self) -> Result<Option<Tree>, LearnError> {
        self.hypothesis = self.table.synthesise();
        let states = self.hypothesis.state_count();
        let Some(found) = self.oracle.equivalent(&self.hypothesis).await? else {
            self.trace.say(|| format!("EXTEND: the {states}-state hypothesis is right"));
            return Ok(None);
        };
        let tree = self.table.forest.import(&found.forest, found.tree);
        if self.hypothesis.accepts(&self.table.forest, tree) == found.member {
            return Err(LearnError::FALSE_COUNTEREXAMPLE);
        }
        LearnError::check_size(
            "nodes of a counterexample",
            found.forest.size(found.tree),
            COUNTEREXAMPLE_LIMIT,
        )?;
        self.trace.say(|| {
            let verdict = if found.member { "rejects" } else { "accepts" };
            format!(
                "EXTEND: the {states}-state hypothesis wrongly {verdict} {}",
                self.table.names().tree(tree)
            )
        });
        self.extract(tree, found.member).await.map(Some)
    }

    /// EXTRACT: replaces subtrees by trees of S, from the leaves up and from the left, until one cannot be replaced.
    async fn extract(&mut self, counterexample: Tree, member: bool) -> Result<Tree, LearnError> {
        let visit = |forest: &Forest, context, node| Visit {
            context,
            node,
            children: forest.children(node).to_vec(),
            done: 0,
        };
        let mut path = vec![visit(&self.table.forest, Context::HOLE, counterexample)];
        while let Some(top) = path.pop() {
            let forest = &mut self.table.forest;
            let symbol = forest.symbol(top.node);
            if let Some(&child) = top.children.get(top.done) {
                let siblings = [&top.children[..top.done], &top.children[top.done + 1..]].concat();
                let context =
                    forest.extend(top.context, Frame { symbol, hole: top.done, siblings: &siblings });
                path.extend([top, visit(forest, context, child)]);
                continue;
            }
            let tree = forest.add(symbol, &top.children);
            let Some(stand_in) = self.stand_in(Query { context: top.context, tree }, member).await? else {
                return Ok(tree);
            };
            if let Some(parent) = path.last_mut() {
                parent.children[parent.done] = stand_in;
                parent.done += 1;
            }
        }
        Err(LearnError::Contradiction("a counterexample shrinks to a tree whose answer was the other one"))
    }

    /// A tree of S that has the row of `part.tree` and, in its place, keeps the counterexample's label.
    async fn stand_in(&self, part: Query, member: bool) -> Result<Option<Tree>, LearnError> {
        let alike = self.table.alike(part.tree);
        if alike.contains(&part.tree) {
            return Ok(Some(part.tree));
        }
        for tree in alike {
            if ask(self.oracle, &self.table.forest, &[Query { tree, ..part }]).await? == [member] {
                return Ok(Some(tree));
            }
        }
        // The label is known, so behind a cache this is free. It keeps a lying teacher from growing S for ever.
        if ask(self.oracle, &self.table.forest, &[part]).await? != [member] {
            return Err(LearnError::Contradiction(
                "a membership answer denies the label of a counterexample",
            ));
        }
        Ok(None)
    }

    fn add_member(&mut self, procedure: &str, tree: Tree) -> Result<(), LearnError> {
        self.table.add_member(tree)?;
        self.trace.say(|| format!("{procedure}: {} joins S", self.table.names().tree(tree)));
        Ok(())
    }
}

impl<O: Oracle> Learner for DrewesHoegberg<'_, O> {
    async fn step(&mut self) -> Result<Progress, LearnError> {
        if let Some(leaf) = self.table.first_leaf().filter(|_| self.table.members.is_empty()) {
            self.add_member("INIT", leaf)?;
        } else if let Some(tree) = self.table.open_row() {
            self.add_member("CLOSURE", tree)?;
        } else if let Some((trees, context)) = self.table.inconsistency() {
            self.table.columns.push((context, Vec::new()));
            self.trace.say(|| {
                let [one, other] = trees.map(|tree| self.table.names().tree(tree));
                format!(
                    "RESOLVE: {} joins C and tells {one} from {other}",
                    self.table.names().context(context)
                )
            });
        } else if let Some(tree) = self.extend().await? {
            self.add_member("EXTRACT", tree)?;
        } else {
            return Ok(if self.oracle.is_exact() { Progress::Equivalent } else { Progress::Unverified });
        }
        self.table.fill(self.oracle).await?;
        self.trace.say(|| self.table.text());
        Ok(Progress::Learning)
    }

    fn hypothesis(&self) -> &Dfta {
        &self.hypothesis
    }
}
