//! The opening: learns a sparse language by merging the subtrees of its members, before there is a table.
//!
//! The table takes about log n queries to find where a transition leads. But a large member is a sample: if it has
//! `f(p,q,x)` where another has `f(p,q,y)`, and few rules have `p` and `q`, then `x` and `y` are probably one state. So the
//! opening gives each new subtree a state of its own, and merges states as further members show them to be alike. One
//! membership query checks a merge, unless the members leave no doubt.
//!
//! That fails where different states often stand in the same places, and a merge is never undone. So the opening ends at
//! the first counterexample that is no member, or once it has spent more than the table would have. The table then starts
//! with the first counterexamples as kept examples.
//!
//! | Module | Job |
//! |---|---|
//! | `quotient` | Holds the hypothesis, and merges its states. |
//! | `suspects` | Finds pairs of states that are probably one. |
//! | `checks` | Chooses the queries that test a pair, and those that show whether the target is sparse. |
//! | `tuning` | Has the constants, and the reasons for them. |

mod checks;
mod quotient;
mod suspects;
mod tuning;

use arboracle_automata::{Dfta, Query, Sample, State};

use self::quotient::Quotient;
use self::suspects::Suspects;
use self::tuning::{
    CHANCE_MEMBERS, KEPT_EXAMPLES, LEAST_WIDTH, MOST_CHILDREN, MOST_GROWTH, MOST_PRICE, RULES_PER_ADVANCE,
    TABLE_QUERIES,
};
use crate::learners::asking;
use crate::learners::trace::Names;
use crate::{LearnError, Oracle, Trace};

pub struct Opening<'o, O> {
    oracle: &'o O,
    trace: Trace,
    /// The counterexamples so far.
    sample: Sample,
    quotient: Quotient,
    suspects: Suspects,
    /// The cost of its queries so far.
    spent: u64,
    /// The most rules that the hypothesis has had beyond one for each state. Only a merge adds to them.
    found: u64,
    /// The rules of the first member, which are a measure of the target's size.
    first_rules: usize,
}

/// How a round of the opening has ended.
pub enum Turn {
    Again,
    /// An equivalence query has confirmed the hypothesis. This is its minimal automaton.
    Solved(Box<Dfta>),
    /// The table must take over.
    Failed,
}

impl<'o, O: Oracle> Opening<'o, O> {
    /// Whether it is worth a try: it needs cheap counterexamples that may be large, and wide rules.
    pub fn suits(oracle: &O) -> bool {
        let is_wide = oracle.alphabet().ranks().iter().any(|&rank| width(rank as usize) > 0);
        is_wide && oracle.is_exact() && !oracle.gives_smallest() && oracle.eq_cost() <= MOST_PRICE
    }

    pub fn new(oracle: &'o O, trace: Trace) -> Self {
        let (quotient, (sample, suspects)) = (Quotient::new(oracle.alphabet()), Default::default());
        Self { oracle, trace, sample, quotient, suspects, spent: 0, found: 0, first_rules: 0 }
    }

    pub fn hypothesis(&self) -> &Dfta {
        &self.quotient.automaton
    }

    /// Asks an equivalence query, accepts the members that it gives, and makes the merges that they suggest.
    pub async fn turn(&mut self) -> Result<Turn, LearnError> {
        let known = self.sample.examples.len();
        self.ask_for_counterexamples().await?;
        let fresh = &self.sample.examples[known..];
        if fresh.is_empty() {
            return Ok(Turn::Solved(Box::new(self.hypothesis().minimise())));
        } else if fresh.iter().any(|&(_, member)| !member) {
            return Ok(Turn::Failed);
        }
        fresh.iter().for_each(|&(tree, _)| self.quotient.add(&self.sample.forest, tree));
        if known == 0 {
            self.first_rules = self.hypothesis().rule_count();
            let is_wide = self.hypothesis().rules().map(|rule| width(rule.children.len())).sum::<usize>()
                >= LEAST_WIDTH;
            if !is_wide || !self.looks_sparse().await? {
                return Ok(Turn::Failed);
            }
        }
        while self.is_paying() {
            let Some(suspect) = self.suspects.next(&mut self.quotient) else { return Ok(Turn::Again) };
            let Some(checks) = checks::choose(&mut self.quotient, &mut self.sample.forest, suspect) else {
                continue;
            };
            if self.passes(&checks).await? {
                self.merge(suspect.states);
            } else {
                self.suspects.note_apart(suspect.states);
            }
        }
        Ok(Turn::Failed)
    }

    /// The counterexamples that the table starts with.
    pub fn legacy(&mut self) -> &Sample {
        self.sample.examples.truncate(KEPT_EXAMPLES);
        &self.sample
    }

    /// Whether the table would have spent more on the transitions that have been found, and the hypothesis is still small.
    fn is_paying(&self) -> bool {
        let transitions = (self.first_rules / RULES_PER_ADVANCE) as u64 + self.found;
        self.spent < transitions * (self.oracle.eq_cost() + TABLE_QUERIES)
            && self.hypothesis().rule_count() < self.first_rules * MOST_GROWTH
            && self.quotient.atlas.size() < MOST_CHILDREN
    }

    async fn ask_for_counterexamples(&mut self) -> Result<(), LearnError> {
        let Sample { forest, examples } = self.oracle.counterexamples(self.hypothesis()).await?;
        self.spent += self.oracle.eq_cost().max(1);
        for (tree, member) in examples {
            if self.hypothesis().accepts(&forest, tree) == member {
                return Err(LearnError::FALSE_COUNTEREXAMPLE);
            }
            let names = Names { alphabet: self.oracle.alphabet(), forest: &forest };
            self.trace.say(|| names.counterexample("the teacher's counterexample", tree, member));
            self.sample.examples.push((self.sample.forest.import(&forest, tree), member));
        }
        Ok(())
    }

    /// Whether the first member seldom stays one when a subtree is put in the place of another.
    async fn looks_sparse(&mut self) -> Result<bool, LearnError> {
        let mut members = 0;
        for swap in checks::swaps(&mut self.quotient, &mut self.sample.forest) {
            members += usize::from(asking::ask(self.oracle, &self.sample.forest, &[swap]).await? == [true]);
            if members > CHANCE_MEMBERS {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn passes(&mut self, checks: &[Query]) -> Result<bool, LearnError> {
        for &check in checks {
            self.spent += 1;
            if asking::ask(self.oracle, &self.sample.forest, &[check]).await? == [false] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn merge(&mut self, states: [State; 2]) {
        self.trace
            .say(|| format!("MERGE: q{} with q{}, which stand alike in members", states[0].0, states[1].0));
        self.quotient.merge(states);
        self.found = self.found.max(self.quotient.surplus() as u64);
    }
}

/// How well a rule of this rank identifies its states. Rules with two children too often look alike by chance, and five
/// children leave no doubt.
fn width(rank: usize) -> usize {
    rank.clamp(2, 5) - 2
}
