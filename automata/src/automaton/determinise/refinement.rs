//! Finds a small deterministic automaton without building all subsets, most of which may be equivalent.
//!
//! A *test* is the set of states that some context accepts, so a subset passes it if they share a state. Subsets that pass
//! the same tests form a *class*, and the first one found stands for it. The classes make a deterministic automaton, which
//! is right if every tree's subset lies in the class that the automaton gives the tree. Two passes check that without
//! visiting every subset, since a larger subset can only pass more tests:
//!
//! 1. [`Round::cover`] follows each pair of a state and a class once. No subset then passes a test that its class fails.
//! 2. [`Round::descend`] follows only the minimal subsets of each class, an antichain. No subset then fails a test that its
//!    class passes. This is the inclusion check of Bouajjani and others, "Antichain-based universality and inclusion
//!    testing over nondeterministic finite tree automata", 2008.
//!
//! Where a pass meets a subset in the wrong class, it derives a test that splits the class of one of the children. So there
//! are no more rounds than the minimal automaton has states.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::Determinised;
use crate::automaton::dfta::Dfta;
use crate::automaton::index::State;
use crate::automaton::nfta::Nfta;
use crate::collections::{Groups, Interner, for_each_tuple};
use crate::tree::Symbol;

/// The method is for small results. It gives up beyond these bounds, which keep it to seconds and megabytes.
const MAX_CLASSES: usize = 5_000;
const MAX_STEPS: usize = 1_000_000_000;
const MAX_BYTES: usize = 500_000_000;
/// What a look into a hash table counts as, where a look at a rule is one step.
const LOOKUP_STEPS: usize = 24;
/// A round goes on after a fault, to gather several tests at once.
const FAULTS_PER_ROUND: usize = 200;

type Subset = Rc<FixedBitSet>;

/// Why a pass ends early.
enum Stop {
    EnoughFaults,
    GiveUp,
}

/// The automaton without epsilon moves and useless states.
struct Rules {
    states: usize,
    /// For each symbol, its rules one after the other: the children, then the destination.
    by_symbol: Vec<Vec<u32>>,
    /// For each state, the places where rules read it.
    uses: Groups<Use>,
    steps: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Use {
    symbol: Symbol,
    /// Where the rule starts among those of its symbol.
    start: usize,
    position: usize,
}

/// The subset of some tree, and the class that the deterministic automaton gives that tree.
#[derive(Clone)]
struct Member {
    subset: Subset,
    class: State,
}

/// One attempt, with a fixed list of tests.
struct Round<'a> {
    rules: &'a Rules,
    tests: &'a [FixedBitSet],
    dfta: Dfta,
    /// For each class, the subset that stands for it and the tests that it passes.
    representatives: Vec<Subset>,
    results: Vec<FixedBitSet>,
    classes: HashMap<FixedBitSet, State>,
    new_tests: Vec<FixedBitSet>,
    faults: usize,
    bytes: usize,
}

/// A deterministic automaton for the language, unless that takes too long.
pub(super) fn determinise(nfta: &Nfta) -> Option<Determinised> {
    let rules = Rules::new(nfta)?;
    let states = || 0..rules.states;
    // The first test is acceptance, and the second tells every subset from the empty one.
    let mut tests: Vec<FixedBitSet> = vec![states().filter(|&state| nfta.accepting[state]).collect()];
    tests.push(states().collect());
    loop {
        let (representatives, results, classes, new_tests, faults, bytes) = Default::default();
        let (rules, dfta) = (&rules, Dfta::new(nfta.alphabet.clone()));
        let mut round =
            Round { rules, tests: &tests, dfta, representatives, results, classes, new_tests, faults, bytes };
        let outcome = round.cover().and_then(|()| if round.faults == 0 { round.descend() } else { Ok(()) });
        if let Err(Stop::GiveUp) = outcome {
            return None;
        } else if round.faults == 0 {
            let mut subsets = Interner::default();
            for subset in &round.representatives {
                subsets.intern((), &Vec::from_iter(subset.ones().map(State::at)));
            }
            return Some(Determinised { dfta: round.dfta, subsets: Some(subsets) });
        }
        let mut new_tests = round.new_tests;
        tests.append(&mut new_tests);
    }
}

impl Rules {
    fn new(nfta: &Nfta) -> Option<Self> {
        let (states, useful) = (nfta.accepting.len(), nfta.useful());
        let epsilons = Groups::new(states, nfta.epsilons.iter().map(|&(from, to)| (from.index(), to)));
        let (mut by_symbol, mut uses) = (vec![Vec::new(); nfta.alphabet.len()], Vec::new());
        let (mut visitor, mut entries) = (vec![usize::MAX; states], 0);
        for (number, (head, children)) in nfta.rules.iter().enumerate() {
            let (symbol, mut stack) = (head.symbol, vec![head.destination]);
            while let Some(state) = stack.pop() {
                entries += 1 + children.len();
                if useful[state.index()] && std::mem::replace(&mut visitor[state.index()], number) != number {
                    let rules: &mut Vec<u32> = &mut by_symbol[symbol.index()];
                    let (start, positions) = (rules.len(), children.iter().zip(0..));
                    uses.extend(
                        positions.map(|(child, position)| (child.index(), Use { symbol, start, position })),
                    );
                    rules.extend(children.iter().chain([&state]).map(|state| state.0));
                    stack.extend(&epsilons[state.index()]);
                }
            }
            if entries > MAX_BYTES / 100 {
                return None;
            }
        }
        Some(Self { states, by_symbol, uses: Groups::new(states, uses), steps: Cell::new(0) })
    }

    fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    fn of(&self, symbol: Symbol, rank: usize) -> impl Iterator<Item = &[u32]> {
        self.spend(LOOKUP_STEPS + self.states / 64 + self.by_symbol[symbol.index()].len() / (rank + 1));
        self.by_symbol[symbol.index()].chunks_exact(rank + 1)
    }

    /// The subset that a symbol reaches over these.
    fn step(&self, symbol: Symbol, children: &[&FixedBitSet]) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.states);
        for rule in self.of(symbol, children.len()) {
            if children.iter().zip(rule).all(|(subset, &state)| subset.contains(state as usize)) {
                reached.insert(rule[children.len()] as usize);
            }
        }
        reached
    }

    /// The test that a subset passes if the symbol, with that subset as its child number `hole`, passes `test`.
    fn step_back(
        &self,
        symbol: Symbol,
        children: &[&FixedBitSet],
        hole: usize,
        test: &FixedBitSet,
    ) -> FixedBitSet {
        let fits = |rule: &&[u32]| {
            let mut sets = children.iter().chain([&test]).zip(*rule).enumerate();
            sets.all(|(position, (set, &state))| position == hole || set.contains(state as usize))
        };
        self.of(symbol, children.len()).filter(fits).map(|rule| rule[hole] as usize).collect()
    }
}

impl Round<'_> {
    /// Builds the transitions, and finds a member for each state in each class where some tree has that state.
    fn cover(&mut self) -> Result<(), Stop> {
        let (rules, alphabet) = (self.rules, self.dfta.alphabet().clone());
        let (mut known, mut pairs) = (HashSet::new(), Vec::new());
        let note = |member: Member, known: &mut HashSet<(usize, State)>| {
            let new = member.subset.ones().filter(|&state| known.insert((state, member.class)));
            Vec::from_iter(new.map(|state| (state, member.clone())))
        };
        for symbol in alphabet.symbols().filter(|&symbol| alphabet.rank(symbol) == 0) {
            let leaf = self
                .transition(symbol, &[])?
                .map(|class| Member { subset: rules.step(symbol, &[]).into(), class });
            self.bytes += rules.states / 8;
            pairs.extend(leaf.into_iter().flat_map(|leaf| note(leaf, &mut known)));
        }
        let (mut holders, mut classes) = (vec![Vec::<Member>::new(); rules.states], Vec::new());
        let (mut next, mut seeded) = (0, 0);
        loop {
            for (class, subset) in self.representatives.iter().enumerate().skip(seeded) {
                pairs.extend(note(Member { subset: subset.clone(), class: State::at(class) }, &mut known));
            }
            seeded = self.representatives.len();
            let Some((state, newest)) = pairs.get(next).cloned() else { return Ok(()) };
            next += 1;
            self.bytes += 64;
            holders[state].push(newest.clone());
            for &Use { symbol, start, position } in &rules.uses[state] {
                let rank = alphabet.rank(symbol);
                let rule = &rules.by_symbol[symbol.index()][start..=start + rank];
                let mut choices =
                    Vec::from_iter(rule[..rank].iter().map(|&child| &holders[child as usize][..]));
                choices[position] = std::slice::from_ref(&newest);
                rules.spend(LOOKUP_STEPS + rank);
                for_each_tuple(&choices, |children| {
                    classes.clear();
                    classes.extend(children.iter().map(|child| child.class));
                    let class = self.transition(symbol, &classes)?;
                    if class.is_none_or(|class| !known.contains(&(rule[rank] as usize, class))) {
                        let subset = rules.step(symbol, &subsets(children));
                        let member = self.verify(symbol, children, subset, class)?;
                        pairs.extend(member.into_iter().flat_map(|member| note(member, &mut known)));
                    }
                    Ok(())
                })?;
            }
        }
    }

    /// Follows the transitions over the minimal subsets of each class, the smallest subsets first.
    fn descend(&mut self) -> Result<(), Stop> {
        let (rules, dfta) = (self.rules, self.dfta.clone());
        let (uses, mut minimal) = (dfta.uses(), vec![Vec::<Member>::new(); dfta.state_count()]);
        let entry = |Member { subset, class }| Reverse((subset.count_ones(..), class, subset));
        let leaves = dfta.rules().filter(|rule| rule.children.is_empty());
        let firsts = leaves
            .map(|rule| Member { subset: rules.step(rule.symbol, &[]).into(), class: rule.destination });
        let mut queue = BinaryHeap::from_iter(firsts.map(entry));
        let mut seen = vec![HashSet::<Subset>::new(); dfta.state_count()];
        let is_covered = |subset: &FixedBitSet, members: &[Member]| {
            rules.spend(2 * members.len());
            members.iter().any(|member| member.subset.is_subset(subset))
        };
        while let Some(Reverse((_, class, subset))) = queue.pop() {
            if is_covered(&subset, &minimal[class.index()]) {
                continue;
            }
            minimal[class.index()].retain(|member| !subset.is_subset(&member.subset));
            let newest = Member { subset, class };
            minimal[class.index()].push(newest.clone());
            for slot in &uses[class.index()] {
                let rule = dfta.rule(slot.rule).expect("only rules that lead somewhere are used");
                let mut choices =
                    Vec::from_iter(rule.children.iter().map(|child| &minimal[child.index()][..]));
                choices[slot.position as usize] = std::slice::from_ref(&newest);
                rules.spend(LOOKUP_STEPS + choices.len());
                for_each_tuple(&choices, |children| {
                    let (subset, class) = (rules.step(rule.symbol, &subsets(children)), rule.destination);
                    if !seen[class.index()].contains(&subset)
                        && !is_covered(&subset, &minimal[class.index()])
                        && let Some(member) = self.verify(rule.symbol, children, subset, Some(class))?
                    {
                        seen[class.index()].insert(member.subset.clone());
                        queue.push(entry(member));
                    }
                    self.check_bounds()
                })?;
            }
        }
        Ok(())
    }

    /// The class that a symbol reaches over these classes, as their representatives decide it.
    fn transition(&mut self, symbol: Symbol, children: &[State]) -> Result<Option<State>, Stop> {
        self.rules.spend(2 * LOOKUP_STEPS + children.len());
        self.check_bounds()?;
        if let Some(id) = self.dfta.find_lhs(symbol, children) {
            return Ok(self.dfta.rule(id).map(|rule| rule.destination));
        }
        let below = Vec::from_iter(children.iter().map(|class| &*self.representatives[class.index()]));
        let subset = self.rules.step(symbol, &below);
        let class = (!subset.is_clear()).then(|| {
            let results = self.results_of(&subset);
            *self.classes.entry(results).or_insert_with_key(|results| {
                self.bytes += self.rules.states / 8;
                self.representatives.push(subset.into());
                self.results.push(results.clone());
                self.dfta.add_state(results.contains(0))
            })
        });
        self.bytes += 100 + 12 * children.len();
        self.dfta.set(symbol, children, class);
        Ok(class)
    }

    fn results_of(&self, subset: &FixedBitSet) -> FixedBitSet {
        self.rules.spend(self.tests.len() * (2 + self.rules.states / 256));
        let mut results = FixedBitSet::with_capacity(self.tests.len());
        results.extend((0..self.tests.len()).filter(|&test| !subset.is_disjoint(&self.tests[test])));
        results
    }

    /// The member that `subset` is, if it lies in `class`. If it does not, this notes a test that mends the fault.
    fn verify(
        &mut self,
        symbol: Symbol,
        children: &[&Member],
        subset: FixedBitSet,
        class: Option<State>,
    ) -> Result<Option<Member>, Stop> {
        let mut wrong = self.results_of(&subset);
        class.inspect(|class| wrong ^= &self.results[class.index()]);
        let Some(test) = wrong.minimum().map(|test| &self.tests[test]) else {
            self.bytes += 100 + self.rules.states / 8;
            return Ok(class.map(|class| Member { subset: subset.into(), class }));
        };
        // Over the children the test has one result, and over their representatives the other. So as one child after the
        // other gives way to its representative, the result flips somewhere, and there the two are told apart.
        let mut below = subsets(children);
        for (position, child) in children.iter().enumerate() {
            let (own, representative) = (&*child.subset, &*self.representatives[child.class.index()]);
            let inner = self.rules.step_back(symbol, &below, position, test);
            if own.is_disjoint(&inner) != representative.is_disjoint(&inner)
                && !self.new_tests.contains(&inner)
            {
                self.new_tests.push(inner);
            }
            below[position] = representative;
        }
        self.faults += 1;
        if self.faults < FAULTS_PER_ROUND { Ok(None) } else { Err(Stop::EnoughFaults) }
    }

    fn check_bounds(&self) -> Result<(), Stop> {
        let bytes = self.bytes + self.tests.len() * self.rules.states / 8;
        let fits =
            self.classes.len() <= MAX_CLASSES && self.rules.steps.get() <= MAX_STEPS && bytes <= MAX_BYTES;
        if fits { Ok(()) } else { Err(Stop::GiveUp) }
    }
}

fn subsets<'a>(members: &[&'a Member]) -> Vec<&'a FixedBitSet> {
    members.iter().map(|member| &*member.subset).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use crate::automaton::determinise::subsets;
    use crate::automaton::{Nfta, State};
    use crate::tree::{Alphabet, Symbol};

    #[test]
    fn it_agrees_with_the_subset_construction() {
        let mut sizes = 0;
        for seed in 0..1_500 {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let ranks = [0, 0, 0, 1, 1, 2, rng.random_range(0..=3)];
            let mut nfta =
                Nfta::new(Alphabet::terms(["a", "b", "c", "g", "h", "f", "k"].into_iter().zip(ranks)));
            let states = rng.random_range(1..=6);
            (0..states).for_each(|_| _ = nfta.add_state(rng.random_bool(0.3)));
            for _ in 0..rng.random_range(0..=5 * states) {
                let (symbol, is_epsilon) = (rng.random_range(0..ranks.len()), rng.random_bool(0.05));
                let mut state = || State(rng.random_range(0..states));
                if is_epsilon {
                    nfta.add_epsilon(state(), state());
                } else {
                    let children = Vec::from_iter((0..ranks[symbol]).map(|_| state()));
                    nfta.add_rule(Symbol::at(symbol), &children, state());
                }
            }
            let expected = subsets::determinise(&nfta, 1).unwrap().dfta.minimise();
            let found = super::determinise(&nfta).unwrap().dfta.minimise();
            assert!(found.rules().eq(expected.rules()), "seed {seed}");
            assert!(
                found.states().all(|state| found.is_accepting(state) == expected.is_accepting(state)),
                "seed {seed}"
            );
            sizes += found.state_count();
        }
        assert!(sizes > 3_000, "{sizes}");
    }
}
