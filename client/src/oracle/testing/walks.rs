//! Tests of the transitions that the hypothesis has. One walk tests all on its way, so walks grow as errors grow rare.

use arboracle_automata::{Dfta, Forest, Query, Rule, RuleId, State, Symbol, Tree};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use smallvec::SmallVec;

use super::atlas::{Atlas, Lhs, Part, Use};
use super::tuning::{
    LONGEST_WALK, MOST_NODES, RIVAL_LEADS, RIVAL_STEP, RIVAL_TRIES, STARTS, WALK_GROWTH, WALK_SHRINKAGE,
};

pub struct Walks {
    /// The most steps in the next walk.
    length: f64,
    /// By rule: the walks that have passed it.
    passed: Vec<u32>,
    /// The same for walks that end in a rival's context.
    challenged: Vec<u32>,
}

impl Default for Walks {
    fn default() -> Self {
        Self { length: 2.0, passed: Vec::new(), challenged: Vec::new() }
    }
}

impl Walks {
    /// A member of the hypothesis. It fails if one of its trees belongs to a state that fewer contexts accept.
    pub fn member(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &Atlas,
        random: &mut ChaCha8Rng,
    ) -> Option<Query> {
        let length = self.length.min(2.0 * hypothesis.state_count() as f64) as usize;
        let length = random.random_range(length / 2..=length);
        let (tree, rule) = walk(forest, hypothesis, atlas, length, &mut self.passed, random)?;
        Some(Query { context: atlas.context(rule.destination)?, tree })
    }

    /// A short walk, in a context that tells its state from a rival: one that it may have been mistaken for.
    pub fn rival(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &Atlas,
        random: &mut ChaCha8Rng,
    ) -> Option<Query> {
        let length = (0..4).take_while(|_| random.random_bool(RIVAL_STEP)).count();
        let (mut tree, rule) = walk(forest, hypothesis, atlas, length, &mut self.challenged, random)?;
        let mut pair = [rule.destination, rival(hypothesis, atlas, rule, random)?];
        let differ =
            |[one, other]: [State; 2]| hypothesis.is_accepting(one) != hypothesis.is_accepting(other);
        // Both states take the same steps, until one of them accepts or only one of them can go on.
        for steps in 0..LONGEST_WALK {
            if differ(pair) && (steps > 0 || random.random()) {
                return Some(tree.into());
            }
            // A step that tells them apart at once is best, since a short context tells many other states apart too.
            let tries = (0..RIVAL_TRIES).filter_map(|_| JointStep::random(hypothesis, atlas, pair, random));
            let step = tries.min_by_key(|step| step.after.is_some_and(|after| !differ(after)))?;
            let parent = atlas.tree_of(forest, step.rule.symbol, step.rule.children)?;
            tree = forest.with_child(parent, step.position, tree);
            match step.after.filter(|_| forest.size(tree) < MOST_NODES) {
                Some(after) => pair = after,
                None => return Some(Query { context: atlas.context(step.rule.destination)?, tree }),
            }
        }
        None
    }

    /// Makes walks longer while they pass, and shorter while they fail, since short ones are cheaper to search.
    pub fn learn(&mut self, failed: bool) {
        self.length =
            (self.length * if failed { WALK_SHRINKAGE } else { WALK_GROWTH }).clamp(2.0, LONGEST_WALK as f64);
    }
}

/// A step that does not lead a state and its rival to the same state.
struct JointStep<'h> {
    /// The rule of one of them.
    rule: Rule<'h>,
    position: usize,
    /// Where it leads them, unless one of them is dead.
    after: Option<[State; 2]>,
}

impl<'h> JointStep<'h> {
    fn random(
        hypothesis: &'h Dfta,
        atlas: &Atlas,
        mut pair: [State; 2],
        random: &mut ChaCha8Rng,
    ) -> Option<Self> {
        let leader = usize::from(random.random_bool(RIVAL_LEADS));
        let Use { rule, position } = way(hypothesis, atlas, pair[leader], random)?;
        let rule = hypothesis.rule(rule).filter(|rule| atlas.context(rule.destination).is_some())?;
        let mut lhs = Lhs::new(rule.symbol, rule.children);
        lhs.set(position, Part::Child(pair[1 - leader]));
        let other =
            hypothesis.step(lhs.symbol, &lhs.children).filter(|&state| atlas.context(state).is_some());
        let after = other.map(|other| {
            (pair[leader], pair[1 - leader]) = (rule.destination, other);
            pair
        });
        (other != Some(rule.destination)).then_some(Self { rule, position, after })
    }
}

/// A tree that goes from a little-tested rule through so many random transitions, and the last of them.
fn walk<'h>(
    forest: &mut Forest,
    hypothesis: &'h Dfta,
    atlas: &Atlas,
    length: usize,
    passed: &mut Vec<u32>,
    random: &mut ChaCha8Rng,
) -> Option<(Tree, Rule<'h>)> {
    passed.resize(hypothesis.lhs_count(), 0);
    let is_live =
        |id: &RuleId| hypothesis.rule(*id).is_some_and(|rule| atlas.context(rule.destination).is_some());
    // Symbols with many rules would crowd out the others.
    let symbol = Symbol::at(random.random_range(0..hypothesis.alphabet().len()));
    let of_symbol = if random.random() { atlas.uses(Part::Symbol(symbol)) } else { &[] };
    let start = |_| {
        of_symbol.choose(random).map(|start| start.rule).or_else(|| atlas.rules().choose(random).copied())
    };
    let starts = (0..STARTS).filter_map(start).filter(is_live);
    let mut rule = hypothesis.rule(starts.min_by_key(|id| passed[id.index()])?)?;
    let mut tree = atlas.tree_of(forest, rule.symbol, rule.children)?;
    passed[rule.id.index()] += 1;
    for _ in 0..length {
        let ways = (0..2).filter_map(|_| way(hypothesis, atlas, rule.destination, random));
        let way = ways.filter(|way| is_live(&way.rule)).min_by_key(|way| passed[way.rule.index()]);
        let Some(Use { rule: id, position }) = way.filter(|_| forest.size(tree) < MOST_NODES) else { break };
        rule = hypothesis.rule(id)?;
        tree = random_parent(forest, hypothesis, atlas, rule, (position, tree), random)?;
        passed[id.index()] += 1;
    }
    Some((tree, rule))
}

/// A random use of a state. It favours symbols with few rules.
fn way(hypothesis: &Dfta, atlas: &Atlas, state: State, random: &mut ChaCha8Rng) -> Option<Use> {
    let draws = if random.random() { 3 } else { 1 };
    let ways = (0..draws).filter_map(|_| atlas.uses(Part::Child(state)).choose(random).copied());
    ways.min_by_key(|way| atlas.uses(Part::Symbol(hypothesis.lhs(way.rule).0)).len().checked_ilog2())
}

/// A state that a rule might lead to instead: one like its destination, or one that a similar rule leads to.
fn rival(hypothesis: &Dfta, atlas: &Atlas, rule: Rule<'_>, random: &mut ChaCha8Rng) -> Option<State> {
    let mut draw = || match random.random_range(0..4) {
        0 => atlas.random_destination(hypothesis, rule.symbol, random),
        1 => Some(atlas.random_rule(hypothesis, random)?.destination),
        _ => match atlas.alike(hypothesis, Part::Child(rule.destination), random)? {
            Part::Child(state) => Some(state),
            Part::Symbol(_) => None,
        },
    };
    (0..8).find_map(|_| draw().filter(|&state| state != rule.destination))
}

/// A rule's symbol over a given child and trees of its other states, of which up to two have a random rule at their root.
fn random_parent(
    forest: &mut Forest,
    hypothesis: &Dfta,
    atlas: &Atlas,
    Rule { symbol, children, .. }: Rule<'_>,
    (given, child): (usize, Tree),
    random: &mut ChaCha8Rng,
) -> Option<Tree> {
    let mut trees: SmallVec<[Tree; 8]> =
        children.iter().map(|&child| atlas.tree(child)).collect::<Option<_>>()?;
    trees[given] = child;
    for _ in 0..children.len().min(2) {
        let position = random.random_range(0..children.len());
        if position == given {
            continue;
        }
        let rule = atlas.random_producer(hypothesis, children[position], random);
        let rule = rule.filter(|rule| rule.destination == children[position]);
        trees[position] = rule
            .and_then(|rule| atlas.tree_of(forest, rule.symbol, rule.children))
            .unwrap_or(trees[position]);
    }
    Some(forest.add(symbol, &trees))
}
