//! Random minimal automata of an exact size.

mod spec;

use rand::Rng;
use rand::seq::IndexedRandom;

pub use self::spec::{Spec, SpecError};
use super::dfta::{ChildSlot, Dfta};
use super::index::State;
use super::least_trees::{LeastTrees, Measure};
use crate::tree::Symbol;

/// Small automata need a few rounds of repair, and large ones hardly more.
const MAX_REPAIRS: usize = 500;

/// A minimal automaton with exactly the states and transitions of `spec`, in canonical order.
///
/// One rule for each state makes it reachable, and all other rules are uniformly random. States that come out
/// useless or equivalent are drawn again. The same spec and random numbers give the same automaton.
///
/// ```
/// use arboracle_automata::generate::{Spec, generate};
/// use rand::SeedableRng;
///
/// let dfta = generate(&Spec::words(10, 2), &mut rand_chacha::ChaCha8Rng::seed_from_u64(1))?;
/// assert_eq!((dfta.state_count(), dfta.transition_count()), (10, 20));
/// # Ok::<(), arboracle_automata::generate::SpecError>(())
/// ```
pub fn generate(spec: &Spec, rng: &mut impl Rng) -> Result<Dfta, SpecError> {
    let rules = spec.rules()?;
    let dfta = Dfta::new(spec.alphabet()?);
    let (leaves, inner) = dfta.alphabet().symbols().partition(|&symbol| dfta.alphabet().rank(symbol) == 0);
    let mut generator = Generator { dfta, leaves, inner, unread: Vec::new(), rng };
    generator.span(spec.states, rules - spec.states);
    generator.fill(rules);
    (0..MAX_REPAIRS).find(|_| !generator.repair()).ok_or(SpecError::NotFound)?;
    Ok(generator.dfta.minimise())
}

struct Generator<'a, R> {
    dfta: Dfta,
    leaves: Vec<Symbol>,
    inner: Vec<Symbol>,
    /// For each state, whether no rule reads it yet.
    unread: Vec<bool>,
    rng: &'a mut R,
}

impl<R: Rng> Generator<'_, R> {
    /// Adds the states, each with one rule over earlier ones that makes it reachable.
    ///
    /// A state that no rule reads is useless unless it accepts, so at most `spare` are left for later rules to read.
    fn span(&mut self, states: usize, spare: usize) {
        let mut unread = 0;
        for number in 0..states {
            let tight = unread > spare;
            let (symbol, children) = match self.leaves.get(number) {
                _ if tight => self.lhs_over(number - 1, number),
                Some(&leaf) => (leaf, Vec::new()),
                None => self.free_lhs(number),
            };
            let state = self.dfta.add_state(self.rng.random());
            self.unread.push(true);
            unread = unread + 1 - self.add(symbol, &children, state);
        }
    }

    /// A left-hand side over the first `states` states that leads nowhere yet.
    fn free_lhs(&mut self, states: usize) -> (Symbol, Vec<State>) {
        for _ in 0..8 {
            let child = self.rng.random_range(0..states);
            let (symbol, children) = self.lhs_over(child, states);
            if self.dfta.step(symbol, &children).is_none() {
                return (symbol, children);
            }
        }
        // The newest state is unread, so every left-hand side over it is free.
        self.lhs_over(states - 1, states)
    }

    /// A random left-hand side that reads `child`. Its other children favour the first states, whose trees are small.
    fn lhs_over(&mut self, child: usize, states: usize) -> (Symbol, Vec<State>) {
        let symbol = *self.inner.choose(self.rng).expect("a second state needs a symbol with children");
        let rank = self.dfta.alphabet().rank(symbol);
        let mut early = || {
            let scale = self.rng.random_range(0..=states.ilog2() / rank.ilog2().max(1));
            State::at(self.rng.random_range(0..states.min(2 << scale)))
        };
        let mut children: Vec<State> = (0..rank).map(|_| early()).collect();
        children[self.rng.random_range(0..rank)] = State::at(child);
        (symbol, children)
    }

    /// Adds rules until there are `rules`: first over the unread states, then anywhere.
    fn fill(&mut self, rules: usize) {
        let (states, alphabet) = (self.dfta.state_count(), self.dfta.alphabet().clone());
        for state in 0..states {
            if self.unread[state] && self.dfta.rule_count() < rules && !self.inner.is_empty() {
                let (symbol, children) = self.lhs_over(state, states);
                let destination = self.any_state();
                self.add(symbol, &children, destination);
            }
        }
        let mut room: Vec<usize> = alphabet.ranks().iter().map(|&rank| states.saturating_pow(rank)).collect();
        self.dfta.rules().for_each(|rule| room[rule.symbol.index()] -= 1);
        let mut open: Vec<Symbol> = alphabet.symbols().filter(|symbol| room[symbol.index()] > 0).collect();
        let mut children = Vec::new();
        while self.dfta.rule_count() < rules {
            let choice = self.rng.random_range(0..open.len());
            let symbol = open[choice];
            children.clear();
            children.extend((0..alphabet.rank(symbol)).map(|_| self.any_state()));
            if self.dfta.step(symbol, &children).is_none() {
                let destination = self.any_state();
                self.add(symbol, &children, destination);
                room[symbol.index()] -= 1;
                if room[symbol.index()] == 0 {
                    open.swap_remove(choice);
                }
            }
        }
    }

    /// Redraws each state that is useless or equivalent to another, and says whether there was one.
    fn repair(&mut self) -> bool {
        let classes = self.dfta.classes(&LeastTrees::new(&self.dfta, Measure::Nodes));
        let mut members = vec![0; classes.len()];
        classes.iter().flatten().for_each(|&class| members[class] += 1);
        let faulty = |state: &State| classes[state.index()].is_none_or(|class| members[class] > 1);
        let faulty: Vec<State> = self.dfta.states().filter(faulty).collect();
        let uses = self.dfta.uses();
        for &state in &faulty {
            self.dfta.set_accepting(state, self.rng.random());
            // The first rules make the states reachable, so they stay.
            let spanning = |used: &ChildSlot| used.rule.index() < classes.len();
            let uses = &uses[state.index()];
            if let Some(&ChildSlot { rule, .. }) = uses[uses.partition_point(spanning)..].choose(self.rng) {
                let (destination, (symbol, children)) = (self.any_state(), self.dfta.lhs(rule));
                let children = children.to_vec();
                self.dfta.set(symbol, &children, destination);
            }
        }
        !faulty.is_empty()
    }

    /// Adds a rule, and counts the states that it is the first to read.
    fn add(&mut self, symbol: Symbol, children: &[State], destination: State) -> usize {
        self.dfta.set(symbol, children, destination);
        children.iter().filter(|child| std::mem::take(&mut self.unread[child.index()])).count()
    }

    fn any_state(&mut self) -> State {
        State::at(self.rng.random_range(0..self.dfta.state_count()))
    }
}
