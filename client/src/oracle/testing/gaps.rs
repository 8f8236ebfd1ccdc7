//! Tests for missing transitions. Each takes a known transition and swaps one part: if `f(p, r)` is live and `q` has
//! stood in for `p` elsewhere, then `f(q, r)` is worth a test, in a context that accepts `f(p, r)`.
//!
//! There are far too many such gaps to rank them all. So many are drawn at random, a regression scores them from the
//! record of similar swaps, and the best are tested.

use arboracle_automata::{Alphabet, Dfta, Forest, Query, State, Symbol};
use hashbrown::{HashMap, HashSet};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::atlas::{Atlas, Lhs, Part, Use};
use super::regression::Regression;
use super::tuning::{NEIGHBOURS, POOL};
use super::walks;

pub const FEATURES: usize = 16;
const WEIGHTS: [[f64; FEATURES]; 2] = [
    [-1.0, 0.7, 0.6, -0.6, -0.3, 0.0, 0.4, -0.3, 0.5, -0.4, -0.1, -1.0, 0.0, -1.5, -0.2, 0.3],
    [-3.5, 0.3, 0.2, -0.1, -0.1, 0.0, 0.1, -0.1, 0.1, -0.1, -0.1, -0.7, 0.0, -1.0, -0.2, 0.1],
];

/// A known rule with one part replaced, and the state that the result is expected to lead to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    source: Use,
    part: Part,
    destination: State,
    /// Whether the children are random trees of their states. That finds a tree whose state is not quite the right one.
    varied: bool,
}

#[derive(Clone, Copy)]
pub struct Scored {
    pub gap: Gap,
    pub chance: f64,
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
    SlotMisses(Symbol, usize, Part),
    SurroundingMisses(u64),
    PartMisses(Part),
    /// Failed tests of a left-hand side, plain or varied.
    Misses(u64, bool),
}

pub struct Gaps {
    /// By rank.
    symbols: HashMap<usize, Vec<Symbol>>,
    counts: HashMap<Count, u32>,
    /// How many of the atlas's rules are counted.
    counted: usize,
    /// Left-hand sides with the destinations that they have been tested for.
    tried: HashSet<(u64, State)>,
    /// For plain gaps, and for varied ones.
    pub models: [Regression<FEATURES>; 2],
    /// The best gaps that are not tested yet, the best last.
    pool: Vec<Scored>,
    logs: Vec<f64>,
}

impl Gaps {
    pub fn new(alphabet: &Alphabet) -> Self {
        let mut symbols: HashMap<usize, Vec<Symbol>> = HashMap::new();
        alphabet.symbols().for_each(|symbol| symbols.entry(alphabet.rank(symbol)).or_default().push(symbol));
        let logs = (0..4096).map(|count| libm::log1p(f64::from(count))).collect();
        let (counts, tried, pool) = Default::default();
        Self { symbols, counts, counted: 0, tried, models: WEIGHTS.map(Regression::new), pool, logs }
    }

    /// Draws so many new gaps, and scores them together with the best earlier ones.
    pub fn rank(&mut self, hypothesis: &Dfta, atlas: &Atlas, proposals: usize, random: &mut ChaCha8Rng) {
        self.count_new_rules(hypothesis, atlas);
        let mut gaps: Vec<Gap> = self.pool.iter().map(|scored| scored.gap).collect();
        gaps.extend((0..proposals).filter_map(|_| self.propose(hypothesis, atlas, random)));
        gaps.sort_unstable();
        gaps.dedup();
        self.pool = gaps.into_iter().filter_map(|gap| self.score(hypothesis, atlas, gap)).collect();
        self.pool.sort_by(|a, b| a.chance.total_cmp(&b.chance));
        self.pool.drain(..self.pool.len().saturating_sub(POOL.max(proposals / 8)));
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
        random: &mut ChaCha8Rng,
    ) -> Option<(Scored, Query)> {
        let scored = self.pool.pop()?;
        let (Gap { destination, varied, .. }, lhs) = (scored.gap, scored.gap.lhs(hypothesis));
        if !taken.insert(lhs.hash) {
            return None;
        }
        let tree = if varied {
            walks::random_tree(forest, hypothesis, atlas, lhs.symbol, &lhs.children, random)?
        } else {
            self.tried.insert((lhs.hash, destination));
            atlas.tree_of(forest, lhs.symbol, &lhs.children)?
        };
        Some((scored, Query { context: atlas.context(destination)?, tree }))
    }

    /// Takes in whether a gap's test found an error.
    pub fn learn(&mut self, hypothesis: &Dfta, atlas: &Atlas, scored: &Scored, hit: bool) {
        let (varied, lhs) = (scored.gap.varied, scored.gap.lhs(hypothesis));
        self.models[usize::from(varied)].learn(&scored.features, hit);
        if hit {
            return;
        }
        let is_first = !varied && self.count(Count::Misses(lhs.hash, false)) == 0;
        self.add(Count::Misses(lhs.hash, varied));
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
        let neighbour = |Use { rule, position }: Use, random: &mut ChaCha8Rng| {
            let rule = *atlas.occupants(Lhs::of(hypothesis, rule).surrounding(position)).choose(random)?;
            Some(Use { rule, position }.part(hypothesis))
        };
        let part = match (random.random_range(0..8), own) {
            (0..3, _) => neighbour(*atlas.uses(own).choose(random)?, random)?,
            (3..5, _) => {
                source = *atlas.uses(neighbour(source, random)?).choose(random)?;
                own
            }
            (_, Part::Symbol(_)) => Part::Symbol(*self.symbols[&children.len()].choose(random)?),
            (5, _) => Part::Child(*atlas.slot_states(symbol, source.position).choose(random)?),
            _ => Part::Child(State(random.random_range(0..hypothesis.state_count() as u32))),
        };
        let usual = hypothesis.rule(source.rule)?.destination;
        let destination = match (random.random_range(0..8), part) {
            (0, Part::Child(state)) => state,
            (1, _) => hypothesis.rule(*rules.choose(random)?)?.destination,
            _ => usual,
        };
        Some(Gap { source, part, destination, varied: random.random_ratio(1, 8) })
    }

    /// The chance that a gap's test finds an error, unless there is nothing left to test in it.
    fn score(&self, hypothesis: &Dfta, atlas: &Atlas, gap: Gap) -> Option<Scored> {
        let (Gap { source, part, destination, varied }, lhs) = (gap, gap.lhs(hypothesis));
        let is_live =
            hypothesis.step(lhs.symbol, &lhs.children).is_some_and(|state| atlas.context(state).is_some());
        if is_live || !varied && self.tried.contains(&(lhs.hash, destination)) {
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
            2.0 * counted(Count::Misses(lhs.hash, varied)),
            f64::from(matches!(part, Part::Symbol(_))),
            f64::from(hypothesis.rule(source.rule)?.destination != destination),
            log(hypothesis.state_count()),
            log(others.map(|position| atlas.occupants(lhs.surrounding(position)).len()).sum()),
        ];
        Some(Scored { gap, chance: self.models[usize::from(varied)].chance(&features), features })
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
