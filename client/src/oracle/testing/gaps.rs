//! Tests for missing transitions. Each takes a known transition and swaps one part: if `f(p, r)` is live and `q` has
//! stood in for `p` elsewhere, then `f(q, r)` is worth a test, in a context that accepts `f(p, r)`.
//!
//! There are far too many such gaps to rank them all. So many are drawn at random, a regression scores them from the
//! record of similar swaps, and the best are tested.

use std::mem::{Discriminant, discriminant};

use arboracle_automata::{Dfta, Forest, Query, State, Symbol};
use hashbrown::{HashMap, HashSet};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::atlas::{Atlas, Lhs, Part, Use};
use super::regression::Regression;
use super::tuning::{NEIGHBOURS, POOL, VARIED};

const FEATURES: usize = 20;

/// The regression's first weights, in the order of [`Gaps::score`]: the mean of those that it learned on real targets.
const FIRST_WEIGHTS: [f64; FEATURES] = [
    -1.8, 0.9, 0.55, -0.5, -0.5, -0.4, 0.4, -0.4, 0.6, -0.25, -0.45, -0.55, 0.1, -1.5, -0.45, 0.4, 0.05,
    -1.5, -1.0, -0.3,
];

/// A known rule with one part replaced, and the state that the result is expected to lead to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    source: Use,
    part: Part,
    destination: State,
    variation: Variation,
}

/// A gap that is dead at first sight may still be live in some way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Variation {
    None,
    /// The context accepts the destination by way of this use. It may accept a state that the smallest context does not.
    Context(Use),
    /// One child is a tree of this rule, which may lead to another state than the hypothesis thinks.
    Child(Use),
}

/// A gap, with its chance to be live.
#[derive(Clone, Copy)]
pub struct Scored {
    gap: Gap,
    chance: f64,
    features: [f64; FEATURES],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Count {
    /// The surroundings that two parts share.
    Shared(Part, Part),
    /// Those in which they also lead to the same state.
    Agreeing(Part, Part),
    /// Failed tests of the second part in surroundings of the first.
    SwapMisses(Part, Part),
    /// Failed tests of a part in a slot.
    SlotMisses(Symbol, usize, Part),
    /// Failed tests in a surrounding.
    SurroundingMisses(u64),
    /// Failed tests of a part anywhere.
    PartMisses(Part),
    /// Failed tests of a left-hand side, by their variation.
    Misses(u64, Discriminant<Variation>),
    /// The rules of a symbol that lead to a state.
    Destinations(Symbol, State),
}

pub struct Gaps {
    counts: HashMap<Count, u32>,
    /// How many of the atlas's rules are counted.
    counted: usize,
    /// Left-hand sides with the destinations that they have been tested for.
    tried: HashSet<(u64, State, Variation)>,
    model: Regression<FEATURES>,
    /// The best gaps that are not tested yet, the best last.
    pool: Vec<Scored>,
    /// The logarithms of small counts.
    logs: Vec<f64>,
}

impl Gaps {
    pub fn new() -> Self {
        let logs = (0..4096).map(|count| libm::log1p(f64::from(count))).collect();
        let (counts, tried, pool) = Default::default();
        Self { counts, counted: 0, tried, model: Regression::new(FIRST_WEIGHTS), pool, logs }
    }

    /// Draws so many new gaps, and scores them together with the best earlier ones.
    pub fn rank(&mut self, hypothesis: &Dfta, atlas: &Atlas, proposals: usize, random: &mut ChaCha8Rng) {
        self.count_new_rules(hypothesis, atlas);
        let mut gaps: Vec<Gap> = self.pool.iter().map(|scored| scored.gap).collect();
        gaps.extend((0..proposals).filter_map(|_| self.propose(hypothesis, atlas, random)));
        gaps.sort_unstable();
        gaps.dedup();
        let mut scored = Vec::with_capacity(gaps.len());
        scored.extend(gaps.into_iter().filter_map(|gap| self.score(hypothesis, atlas, gap)));
        // Scored gaps are large, so only their numbers are sorted. Positive floats are ordered as their bits are.
        let mut order = Vec::from_iter(scored.iter().map(|scored| scored.chance.to_bits()).zip(0usize..));
        order.sort_unstable();
        let best = &order[order.len().saturating_sub(POOL.max(proposals / 8))..];
        self.pool = best.iter().map(|&(_, number)| scored[number]).collect();
    }

    pub fn best_chance(&self) -> Option<f64> {
        self.pool.last().map(|scored| scored.chance)
    }

    /// Takes the best gap. It gives no test if that left-hand side has been taken since the gaps were ranked.
    pub fn take(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &Atlas,
        taken: &mut HashSet<u64>,
    ) -> Option<(Scored, Query)> {
        let scored = self.pool.pop()?;
        let (Gap { destination, variation, .. }, lhs) = (scored.gap, scored.gap.lhs(hypothesis));
        if !taken.insert(lhs.hash) {
            return None;
        }
        self.tried.insert((lhs.hash, destination, variation));
        let mut query = Query {
            context: atlas.context(destination)?,
            tree: atlas.tree_of(forest, lhs.symbol, &lhs.children)?,
        };
        match variation {
            Variation::None => {}
            Variation::Context(way) => {
                query.context = atlas.context_through(forest, hypothesis.rule(way.rule)?, way.position)?
            }
            Variation::Child(Use { rule, position }) => {
                let (symbol, children) = hypothesis.lhs(rule);
                let child = atlas.tree_of(forest, symbol, children)?;
                query.tree = forest.with_child(query.tree, position, child);
            }
        }
        Some((scored, query))
    }

    /// Takes in whether a gap's test found an error.
    pub fn learn(&mut self, hypothesis: &Dfta, atlas: &Atlas, scored: &Scored, hit: bool) {
        let lhs = scored.gap.lhs(hypothesis);
        self.model.learn(&scored.features, hit);
        if hit {
            return;
        }
        let misses = Count::Misses(lhs.hash, discriminant(&scored.gap.variation));
        let is_first = scored.gap.variation == Variation::None && self.count(misses) == 0;
        self.add(misses);
        for position in lhs.positions().filter(|_| is_first) {
            let (part, surrounding) = (lhs.part(position), lhs.surrounding(position));
            let occupants = atlas.occupants(surrounding);
            if !occupants.is_empty() {
                self.add(Count::SurroundingMisses(surrounding));
                self.add(Count::SlotMisses(lhs.symbol, position, part));
                self.add(Count::PartMisses(part));
            }
            let source = (position == scored.gap.source.position).then_some(scored.gap.source.rule);
            let others =
                occupants.iter().rev().take(NEIGHBOURS).copied().filter(|&rule| Some(rule) != source);
            for rule in others.chain(source) {
                self.add(Count::SwapMisses(Use { rule, position }.part(hypothesis), part));
            }
        }
    }

    fn count_new_rules(&mut self, hypothesis: &Dfta, atlas: &Atlas) {
        let first = std::mem::replace(&mut self.counted, atlas.rules().len()).min(self.counted);
        for rule in atlas.rules()[first..].iter().filter_map(|&id| hypothesis.rule(id)) {
            self.add(Count::Destinations(rule.symbol, rule.destination));
            let lhs = Lhs::new(rule.symbol, rule.children);
            for position in lhs.positions() {
                let occupants = atlas.occupants(lhs.surrounding(position)).iter().rev();
                let earlier = occupants.skip_while(|&&id| id != rule.id).skip(1).take(4 * NEIGHBOURS);
                for other in earlier.filter_map(|&id| hypothesis.rule(id)) {
                    let parts = [lhs.part(position), Use { rule: other.id, position }.part(hypothesis)];
                    let (low, high) = (parts[0].min(parts[1]), parts[0].max(parts[1]));
                    self.add(Count::Shared(low, high));
                    if other.destination == rule.destination {
                        self.add(Count::Agreeing(low, high));
                    }
                }
            }
        }
    }

    /// A random gap. Most lie near recent rules, and swap parts that share a surrounding somewhere.
    fn propose(&self, hypothesis: &Dfta, atlas: &Atlas, random: &mut ChaCha8Rng) -> Option<Gap> {
        let rules = atlas.rules();
        let recent = if random.random() {
            rules.len()
        } else {
            1 << random.random_range(0..=rules.len().checked_ilog2()?)
        };
        let rule = *rules[rules.len() - recent..].choose(random)?;
        let (symbol, children) = hypothesis.lhs(rule);
        let mut source = Use { rule, position: random.random_range(0..=children.len()) };
        let own = source.part(hypothesis);
        let part = match (random.random_range(0..8), own) {
            (0..3, _) => atlas.alike(hypothesis, own, random)?,
            (3..5, _) => {
                source = *atlas.uses(atlas.neighbour(hypothesis, source, random)?).choose(random)?;
                own
            }
            (_, Part::Symbol(_)) => Part::Symbol(*atlas.symbols(children.len()).choose(random)?),
            (5, _) => Part::Child(*atlas.slot_states(symbol, source.position).choose(random)?),
            _ => Part::Child(State(random.random_range(0..hypothesis.state_count() as u32))),
        };
        let symbol = if let Part::Symbol(other) = part { other } else { hypothesis.lhs(source.rule).0 };
        let usual = hypothesis.destination(source.rule)?;
        let destination = match (random.random_range(0..8), part) {
            (0, Part::Child(state)) => state,
            (2..4, _) => atlas.random_destination(hypothesis, symbol, random)?,
            (1, _) => atlas.random_rule(hypothesis, random)?.destination,
            _ => usual,
        };
        let mut gap = Gap { source, part, destination, variation: Variation::None };
        if random.random_bool(VARIED) {
            let (children, position) = (gap.lhs(hypothesis).children, source.position);
            let position =
                if position < children.len() { position } else { random.random_range(0..position.max(1)) };
            gap.variation = match children.get(position).filter(|_| random.random()) {
                Some(&child) => {
                    Variation::Child(Use { rule: *atlas.producers(child).choose(random)?, position })
                }
                None => Variation::Context(*atlas.uses(Part::Child(destination)).choose(random)?),
            };
        }
        Some(gap)
    }

    /// The chance that a gap's test finds an error, unless there is nothing left to test in it.
    fn score(&self, hypothesis: &Dfta, atlas: &Atlas, gap: Gap) -> Option<Scored> {
        let (Gap { source, part, destination, variation }, lhs) = (gap, gap.lhs(hypothesis));
        let is_live =
            hypothesis.step(lhs.symbol, &lhs.children).is_some_and(|state| atlas.context(state).is_some());
        if is_live || self.tried.contains(&(lhs.hash, destination, variation)) {
            return None;
        }
        atlas
            .context(destination)
            .filter(|_| lhs.children.iter().all(|&child| atlas.tree(child).is_some()))?;
        let (own, surrounding) = (source.part(hypothesis), lhs.surrounding(source.position));
        let (low, high) = (own.min(part), own.max(part));
        let log = |count: usize| self.logs[count.min(self.logs.len() - 1)];
        let counted = |count: Count| log(self.count(count) as usize);
        let in_slot = match part {
            Part::Child(state) => atlas.slot_rules(lhs.symbol, source.position, state).len(),
            Part::Symbol(_) => 0,
        };
        let others = lhs.positions().filter(|&position| position != source.position);
        let features = [
            1.0,
            counted(Count::Agreeing(low, high)),
            counted(Count::Shared(low, high)),
            counted(Count::SwapMisses(own, part)),
            log(atlas.uses(own).len()),
            log(atlas.uses(part).len()),
            log(in_slot),
            counted(Count::SlotMisses(lhs.symbol, source.position, part)),
            log(atlas.occupants(surrounding).len()),
            counted(Count::SurroundingMisses(surrounding)),
            counted(Count::PartMisses(part)),
            2.0 * counted(Count::Misses(lhs.hash, discriminant(&variation))),
            f64::from(matches!(part, Part::Symbol(_))),
            f64::from(hypothesis.destination(source.rule)? != destination),
            log(hypothesis.state_count()),
            log(others.map(|position| atlas.occupants(lhs.surrounding(position)).len()).sum()),
            counted(Count::Destinations(lhs.symbol, destination)),
            f64::from(matches!(variation, Variation::Context(_))),
            f64::from(matches!(variation, Variation::Child(_))),
            if let Variation::Child(way) = variation {
                log(atlas.producers(lhs.children[way.position]).len())
            } else {
                0.0
            },
        ];
        Some(Scored { gap, chance: self.model.chance(&features), features })
    }

    fn count(&self, count: Count) -> u32 {
        self.counts.get(&count).copied().unwrap_or(0)
    }

    fn add(&mut self, count: Count) {
        *self.counts.entry(count).or_default() += 1;
    }
}

impl Gap {
    fn lhs(self, hypothesis: &Dfta) -> Lhs {
        let mut lhs = Lhs::of(hypothesis, self.source.rule);
        lhs.set(self.source.position, self.part);
        lhs
    }
}
