//! An index of a changing hypothesis: where each state is used, and what else stands in the same places.
//!
//! The *parts* of a rule are its children and its symbol. A *surrounding* is a rule's left-hand side with one part left
//! open, such as `f(p, _)`, and its *occupants* are the rules that fill it. A *slot* is a symbol and a child's position.

use arboracle_automata::{
    Alphabet, Context, Dfta, Forest, Frame, Rule, RuleId, State, Symbol, Tree, Witness,
};
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use rand::Rng;
use rand::seq::IndexedRandom;
use smallvec::SmallVec;

use super::tuning::REFRESH;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    Child(State),
    Symbol(Symbol),
}

impl Part {
    fn at((symbol, children): (Symbol, &[State]), position: usize) -> Self {
        children.get(position).map_or(Self::Symbol(symbol), |&child| Self::Child(child))
    }
}

/// A part of a rule: the child at `position`, or the symbol if `position` is the rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    pub rule: RuleId,
    pub position: usize,
}

/// A left-hand side that can be changed, with a hash from which those of its surroundings follow in constant time.
#[derive(Clone)]
pub struct Lhs {
    pub symbol: Symbol,
    pub children: SmallVec<[State; 8]>,
    pub hash: u64,
}

impl Lhs {
    pub fn new(symbol: Symbol, children: &[State]) -> Self {
        let mut lhs = Self { symbol, children: children.into(), hash: 0 };
        lhs.hash =
            lhs.positions().map(|position| mix(position, lhs.part(position))).fold(0, u64::wrapping_add);
        lhs
    }

    pub fn of(hypothesis: &Dfta, rule: RuleId) -> Self {
        let (symbol, children) = hypothesis.lhs(rule);
        Self::new(symbol, children)
    }

    pub fn positions(&self) -> std::ops::RangeInclusive<usize> {
        0..=self.children.len()
    }

    pub fn part(&self, position: usize) -> Part {
        Part::at((self.symbol, &self.children), position)
    }

    pub fn set(&mut self, position: usize, part: Part) {
        self.hash = self.surrounding(position).wrapping_add(mix(position, part));
        match part {
            Part::Child(state) => self.children[position] = state,
            Part::Symbol(symbol) => self.symbol = symbol,
        }
    }

    pub fn surrounding(&self, position: usize) -> u64 {
        self.hash.wrapping_sub(mix(position, self.part(position)))
    }
}

fn mix(position: usize, part: Part) -> u64 {
    let (Part::Child(State(number)) | Part::Symbol(Symbol(number))) = part;
    let is_symbol = u64::from(matches!(part, Part::Symbol(_)));
    xxhash_rust::xxh3::xxh3_64(&(is_symbol << 63 | (position as u64) << 32 | u64::from(number)).to_le_bytes())
}

impl Use {
    pub fn part(self, hypothesis: &Dfta) -> Part {
        Part::at(hypothesis.lhs(self.rule), self.position)
    }
}

/// Lists only grow, so they may name rules that lead nowhere by now.
#[derive(Default)]
pub struct Atlas {
    /// By rank.
    symbols: Vec<Vec<Symbol>>,
    /// The rules, in the order in which they first led somewhere.
    rules: Vec<RuleId>,
    listed: FixedBitSet,
    uses: HashMap<Part, Vec<Use>>,
    occupants: HashMap<u64, SmallVec<[RuleId; 2]>>,
    /// By slot: the states that have stood in it.
    slot_states: HashMap<(Symbol, usize), Vec<State>>,
    slot_rules: HashMap<(Symbol, usize, State), SmallVec<[RuleId; 2]>>,
    /// By state: the rules that have led to it.
    producers: Vec<Vec<RuleId>>,
    witnesses: Vec<Witness>,
    /// The rules that have changed since the witnesses were brought up to date.
    changed: Vec<RuleId>,
    /// How many have changed since all witnesses were computed anew.
    patches: usize,
    size: usize,
}

impl Atlas {
    pub fn new(alphabet: &Alphabet) -> Self {
        let mut symbols =
            vec![Vec::new(); 1 + alphabet.symbols().map(|symbol| alphabet.rank(symbol)).max().unwrap_or(0)];
        alphabet.symbols().for_each(|symbol| symbols[alphabet.rank(symbol)].push(symbol));
        Self { symbols, ..Self::default() }
    }

    /// Takes in a rule whose destination has changed.
    pub fn note(&mut self, hypothesis: &Dfta, id: RuleId) {
        self.changed.push(id);
        let Some(rule) = hypothesis.rule(id) else { return };
        self.producers.resize_with(hypothesis.state_count(), Vec::new);
        self.producers[rule.destination.index()].push(id);
        self.listed.grow(id.index() + 1);
        if self.listed.put(id.index()) {
            return;
        }
        self.rules.push(id);
        self.size += rule.children.len();
        let lhs = Lhs::new(rule.symbol, rule.children);
        for position in lhs.positions() {
            self.uses.entry(lhs.part(position)).or_default().push(Use { rule: id, position });
            self.occupants.entry(lhs.surrounding(position)).or_default().push(id);
        }
        for (position, &child) in rule.children.iter().enumerate() {
            let rules = self.slot_rules.entry((rule.symbol, position, child)).or_default();
            if rules.is_empty() {
                self.slot_states.entry((rule.symbol, position)).or_default().push(child);
            }
            rules.push(id);
        }
    }

    /// Brings the witnesses up to date. After a few changes it only adds missing ones, so some may be wrong.
    /// `work` is what the caller has done since the last call, in tests. That too pays for computing them anew.
    pub fn refresh(&mut self, forest: &mut Forest, hypothesis: &Dfta, work: usize) {
        let changed = std::mem::take(&mut self.changed);
        self.patches += changed.len() + if self.patches > 0 { work } else { 0 };
        if self.patches * REFRESH > hypothesis.rule_count() {
            (self.witnesses, self.patches) = (hypothesis.witnesses(forest), 0);
            return;
        }
        let newest = hypothesis.states().skip(self.witnesses.len());
        let witness =
            |state| Witness { tree: None, context: hypothesis.is_accepting(state).then_some(Context::HOLE) };
        self.witnesses.extend(newest.map(witness));
        let rules = changed.into_iter().filter_map(|id| hypothesis.rule(id));
        for rule in rules.clone() {
            if self.tree(rule.destination).is_none() {
                self.witnesses[rule.destination.index()].tree =
                    self.tree_of(forest, rule.symbol, rule.children);
            }
        }
        for rule in rules.rev() {
            for (position, &child) in rule.children.iter().enumerate() {
                if self.context(child).is_none() {
                    self.witnesses[child.index()].context = self.context_through(forest, rule, position);
                }
            }
        }
    }

    /// The children of all rules together.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The symbols of a rank.
    pub fn symbols(&self, rank: usize) -> &[Symbol] {
        self.symbols.get(rank).map_or(&[], Vec::as_slice)
    }

    pub fn rules(&self) -> &[RuleId] {
        &self.rules
    }

    pub fn uses(&self, part: Part) -> &[Use] {
        self.uses.get(&part).map_or(&[], Vec::as_slice)
    }

    pub fn occupants(&self, surrounding: u64) -> &[RuleId] {
        self.occupants.get(&surrounding).map_or(&[], SmallVec::as_slice)
    }

    /// A random rule, unless the one drawn leads nowhere by now.
    pub fn random_rule<'h>(&self, hypothesis: &'h Dfta, random: &mut impl Rng) -> Option<Rule<'h>> {
        hypothesis.rule(*self.rules.choose(random)?)
    }

    /// A random rule that has led to a state.
    pub fn random_producer<'h>(
        &self,
        hypothesis: &'h Dfta,
        state: State,
        random: &mut impl Rng,
    ) -> Option<Rule<'h>> {
        hypothesis.rule(*self.producers(state).choose(random)?)
    }

    /// The destination of a random rule of a symbol.
    pub fn random_destination(
        &self,
        hypothesis: &Dfta,
        symbol: Symbol,
        random: &mut impl Rng,
    ) -> Option<State> {
        hypothesis.destination(self.uses(Part::Symbol(symbol)).choose(random)?.rule)
    }

    /// A random part that stands in the same surrounding as this one.
    pub fn neighbour(
        &self,
        hypothesis: &Dfta,
        Use { rule, position }: Use,
        random: &mut impl Rng,
    ) -> Option<Part> {
        let rule = *self.occupants(Lhs::of(hypothesis, rule).surrounding(position)).choose(random)?;
        Some(Use { rule, position }.part(hypothesis))
    }

    /// A random part that shares some surrounding with this one. The more they share, the likelier it is.
    pub fn alike(&self, hypothesis: &Dfta, part: Part, random: &mut impl Rng) -> Option<Part> {
        self.neighbour(hypothesis, *self.uses(part).choose(random)?, random)
    }

    pub fn slot_states(&self, symbol: Symbol, position: usize) -> &[State] {
        self.slot_states.get(&(symbol, position)).map_or(&[], Vec::as_slice)
    }

    pub fn slot_rules(&self, symbol: Symbol, position: usize, child: State) -> &[RuleId] {
        self.slot_rules.get(&(symbol, position, child)).map_or(&[], SmallVec::as_slice)
    }

    pub fn producers(&self, state: State) -> &[RuleId] {
        self.producers.get(state.index()).map_or(&[], Vec::as_slice)
    }

    /// A small tree that reaches a state.
    pub fn tree(&self, state: State) -> Option<Tree> {
        self.witnesses.get(state.index())?.tree
    }

    /// A small context that accepts a state.
    pub fn context(&self, state: State) -> Option<Context> {
        self.witnesses.get(state.index())?.context
    }

    /// A symbol over small trees of these states.
    pub fn tree_of(&self, forest: &mut Forest, symbol: Symbol, children: &[State]) -> Option<Tree> {
        let trees: SmallVec<[Tree; 8]> =
            children.iter().map(|&child| self.tree(child)).collect::<Option<_>>()?;
        Some(forest.add(symbol, &trees))
    }

    /// A small context that accepts a rule's child by way of that rule.
    pub fn context_through(&self, forest: &mut Forest, rule: Rule<'_>, hole: usize) -> Option<Context> {
        let others = rule.children.iter().enumerate().filter(|&(position, _)| position != hole);
        let siblings: SmallVec<[Tree; 8]> =
            others.map(|(_, &child)| self.tree(child)).collect::<Option<_>>()?;
        Some(forest.extend(
            self.context(rule.destination)?,
            Frame { symbol: rule.symbol, hole, siblings: &siblings },
        ))
    }
}
