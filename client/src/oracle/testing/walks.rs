//! Random members of the hypothesis. One walk tests every transition on its way, so walks grow as errors grow rare.

use arboracle_automata::{Dfta, Forest, Query, RuleId, State, Symbol, Tree};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use smallvec::SmallVec;

use super::atlas::{Atlas, Part, Use};
use super::tuning::{FEW_FAILING, LONGEST_WALK, MANY_FAILING, MOST_NODES};

pub struct Walks {
    /// The most steps in the next walk.
    length: f64,
    /// By rule: the walks that have passed it.
    passed: Vec<u32>,
}

impl Default for Walks {
    fn default() -> Self {
        Self { length: 2.0, passed: Vec::new() }
    }
}

impl Walks {
    /// A tree that goes from a little-tested rule through random transitions, and then to acceptance.
    pub fn next(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &Atlas,
        random: &mut ChaCha8Rng,
    ) -> Option<Query> {
        self.passed.resize(hypothesis.lhs_count(), 0);
        let is_live =
            |id: &RuleId| hypothesis.rule(*id).is_some_and(|rule| atlas.context(rule.destination).is_some());
        let starts = (0..8).filter_map(|_| atlas.rules().choose(random).copied()).filter(is_live);
        let mut rule = hypothesis.rule(starts.min_by_key(|id| self.passed[id.index()])?)?;
        let mut tree = atlas.tree_of(forest, rule.symbol, rule.children)?;
        self.passed[rule.id.index()] += 1;
        let length = self.length.min(2.0 * hypothesis.state_count() as f64) as usize;
        for _ in 0..random.random_range(length / 2..=length) {
            let ways =
                (0..2).filter_map(|_| atlas.uses(Part::Child(rule.destination)).choose(random).copied());
            let way = ways.filter(|way| is_live(&way.rule)).min_by_key(|way| self.passed[way.rule.index()]);
            let Some(Use { rule: id, position }) = way.filter(|_| forest.size(tree) < MOST_NODES) else {
                break;
            };
            rule = hypothesis.rule(id)?;
            let parent = random_tree(forest, hypothesis, atlas, rule.symbol, rule.children, random)?;
            tree = forest.with_child(parent, position, tree);
            self.passed[id.index()] += 1;
        }
        Some(Query { context: atlas.context(rule.destination)?, tree })
    }

    /// Makes walks longer while they pass, and shorter while they fail, since short ones are cheaper to search.
    pub fn learn(&mut self, failed: bool) {
        self.length = (self.length * if failed { 1.0 - MANY_FAILING } else { 1.0 + FEW_FAILING })
            .clamp(2.0, LONGEST_WALK as f64);
    }
}

/// A symbol over trees of these states, of which one or two have a random rule at their root.
pub fn random_tree(
    forest: &mut Forest,
    hypothesis: &Dfta,
    atlas: &Atlas,
    symbol: Symbol,
    children: &[State],
    random: &mut ChaCha8Rng,
) -> Option<Tree> {
    let mut trees: SmallVec<[Tree; 8]> =
        children.iter().map(|&child| atlas.tree(child)).collect::<Option<_>>()?;
    for _ in 0..children.len().min(2) {
        let position = random.random_range(0..children.len());
        let rule = atlas.producers(children[position]).choose(random).and_then(|&id| hypothesis.rule(id));
        let rule = rule.filter(|rule| rule.destination == children[position]);
        trees[position] = rule
            .and_then(|rule| atlas.tree_of(forest, rule.symbol, rule.children))
            .unwrap_or(trees[position]);
    }
    Some(forest.add(symbol, &trees))
}
