//! Trees that reach a given state, and contexts that accept one: the least, or random ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::automaton::{ChildSlot, Dfta, LeastTrees, Measure, RuleId, State};
use crate::collections::Groups;
use crate::tree::{Context, Forest, Frame, Size, Tree};

/// What shows that a state matters: a tree that reaches it, and a context that accepts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    /// The least tree that reaches the state, if one does.
    pub tree: Option<Tree>,
    /// A smallest context that accepts the state, if one does.
    pub context: Option<Context>,
}

impl Dfta {
    /// The witness of each state, by number. The trees and contexts are added to `forest`.
    pub fn witnesses(&self, forest: &mut Forest) -> Vec<Witness> {
        let index = WitnessIndex::new(self, Measure::Nodes);
        let mut builder =
            WitnessBuilder { forest: std::mem::take(forest), ..WitnessBuilder::new(self, &index) };
        let witness = |state: State| Witness {
            tree: index.least.position(state).map(|_| builder.least_tree(state)),
            context: (self.is_accepting(state) || index.exits[state.index()].is_some())
                .then(|| builder.least_context(state)),
        };
        let witnesses = self.states().map(witness).collect();
        *forest = builder.forest;
        witnesses
    }
}

/// For each state of an automaton, the rules from which its trees and its accepting contexts are built.
#[derive(Debug)]
pub(crate) struct WitnessIndex {
    pub least: LeastTrees,
    /// For each state that rejects, the place of the hole in its smallest accepting context.
    exits: Vec<Option<ChildSlot>>,
    /// For each state, the rules that lead to it.
    producers: Groups<RuleId>,
    uses: Groups<ChildSlot>,
}

impl WitnessIndex {
    pub fn new(dfta: &Dfta, measure: Measure) -> Self {
        let least = LeastTrees::new(dfta, measure);
        let firing =
            dfta.rules().filter(|rule| rule.children.iter().all(|&child| least.position(child).is_some()));
        let producers =
            Groups::new(dfta.state_count(), firing.map(|rule| (rule.destination.index(), rule.id)));
        let (mut exits, mut done) = (vec![None; dfta.state_count()], vec![false; dfta.state_count()]);
        let accepting = dfta.states().filter(|&state| dfta.is_accepting(state));
        let mut queue: BinaryHeap<_> = accepting.map(|state| Reverse((Size::ZERO, state, None))).collect();
        while let Some(Reverse((size, state, exit))) = queue.pop() {
            if std::mem::replace(&mut done[state.index()], true) {
                continue;
            }
            exits[state.index()] = exit;
            for &rule in &producers[state.index()] {
                let children = dfta.lhs(rule).1;
                let whole = size + least.size_over(children, Measure::Nodes);
                for (position, &child) in (0..).zip(children).filter(|(_, child)| !done[child.index()]) {
                    let size = whole.without(least.sizes[child.index()]);
                    queue.push(Reverse((size, child, Some(ChildSlot { rule, position }))));
                }
            }
        }
        Self { least, exits, producers, uses: dfta.uses() }
    }
}

/// Builds trees and contexts for a minimal automaton in one forest.
pub(crate) struct WitnessBuilder<'a> {
    pub forest: Forest,
    dfta: &'a Dfta,
    index: &'a WitnessIndex,
    trees: HashMap<State, Tree>,
    contexts: HashMap<State, Context>,
}

impl<'a> WitnessBuilder<'a> {
    pub fn new(dfta: &'a Dfta, index: &'a WitnessIndex) -> Self {
        Self { forest: Forest::new(), dfta, index, trees: HashMap::new(), contexts: HashMap::new() }
    }

    /// The least tree that reaches a state.
    pub fn least_tree(&mut self, state: State) -> Tree {
        let mut stack = Vec::from_iter((!self.trees.contains_key(&state)).then_some(state));
        while let Some(&top) = stack.last() {
            let position = self.index.least.position(top).expect("a minimal automaton is reachable");
            let (symbol, children) = self.dfta.lhs(self.index.least.roots[position as usize]);
            let waiting = stack.len();
            stack.extend(children.iter().filter(|&child| !self.trees.contains_key(child)));
            if stack.len() == waiting {
                let children: Vec<Tree> = children.iter().map(|child| self.trees[child]).collect();
                self.trees.insert(top, self.forest.add(symbol, &children));
                stack.pop();
            }
        }
        self.trees[&state]
    }

    /// A rule's symbol over the least trees of its children.
    pub fn rule_tree(&mut self, rule: RuleId) -> Tree {
        let (symbol, children) = self.dfta.lhs(rule);
        let children: Vec<Tree> = children.iter().map(|&child| self.least_tree(child)).collect();
        self.forest.add(symbol, &children)
    }

    /// The context that has a rule's tree, with one child cut out, in the hole of `outer`.
    pub fn descend(&mut self, outer: Context, ChildSlot { rule, position }: ChildSlot) -> Context {
        let (symbol, children) = self.dfta.lhs(rule);
        let others = (0..).zip(children).filter(|&(other, _)| other != position);
        let siblings: Vec<Tree> = others.map(|(_, &child)| self.least_tree(child)).collect();
        self.forest.extend(outer, Frame { symbol, hole: position as usize, siblings: &siblings })
    }

    /// A small context that accepts a state; only a hole if the state accepts.
    pub fn least_context(&mut self, mut state: State) -> Context {
        let mut path = Vec::new();
        while let Some(exit) = self.index.exits[state.index()].filter(|_| !self.contexts.contains_key(&state))
        {
            path.push((state, exit));
            state = self.destination(exit.rule);
        }
        let known = self.contexts.get(&state).copied().unwrap_or(Context::HOLE);
        path.into_iter().rev().fold(known, |outer, (state, slot)| {
            let context = self.descend(outer, slot);
            self.contexts.insert(state, context);
            context
        })
    }

    /// A tree that reaches a state, with at most `budget` random rules above least trees.
    ///
    /// The budget, which callers keep small, also bounds the recursion.
    pub fn random_tree(&mut self, state: State, budget: usize, rng: &mut impl Rng) -> Tree {
        let (Some(mut left), Some(&rule)) =
            (budget.checked_sub(1), self.index.producers[state.index()].choose(rng))
        else {
            return self.least_tree(state);
        };
        let (symbol, states) = self.dfta.lhs(rule);
        let mut shares = vec![0; states.len()];
        while left > 0 && !shares.is_empty() {
            let share = rng.random_range(1..=left);
            shares[rng.random_range(0..states.len())] += share;
            left -= share;
        }
        let children: Vec<Tree> =
            states.iter().zip(shares).map(|(&s, n)| self.random_tree(s, n, rng)).collect();
        self.forest.add(symbol, &children)
    }

    /// A context that accepts a state: at most `budget` random rules, then the least context.
    pub fn random_context(&mut self, mut state: State, budget: usize, rng: &mut impl Rng) -> Context {
        let mut path = Vec::new();
        while let Some(&step) = self.index.uses[state.index()].choose(rng).filter(|_| path.len() < budget) {
            path.push(step);
            state = self.destination(step.rule);
        }
        let outer = self.least_context(state);
        path.into_iter().rev().fold(outer, |outer, slot| self.descend(outer, slot))
    }

    fn destination(&self, rule: RuleId) -> State {
        self.dfta.rule(rule).expect("the index lists only rules that lead somewhere").destination
    }
}
