//! Trees that reach a given state, and contexts that accept one: the least, or random ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::access::{Access, Measure};
use crate::groups::Groups;
use crate::size::Size;
use crate::{Context, Dfta, Forest, Frame, RuleId, State, Tree};

/// The ways into and out of each state of a minimal automaton.
#[derive(Debug)]
pub(crate) struct Routes {
    pub access: Access,
    /// For each state that rejects, the rule and the position with which its smallest accepting context starts.
    exits: Vec<Option<(RuleId, u32)>>,
    makers: Groups<RuleId>,
    uses: Groups<(RuleId, u32)>,
}

impl Routes {
    pub fn new(dfta: &Dfta, measure: Measure) -> Self {
        let access = Access::new(dfta, measure);
        let makers =
            Groups::new(dfta.state_count(), dfta.rules().map(|rule| (rule.destination.index(), rule.id)));
        let (mut exits, mut done) = (vec![None; dfta.state_count()], vec![false; dfta.state_count()]);
        let accepting = dfta.states().filter(|&state| dfta.is_accepting(state));
        let mut queue: BinaryHeap<_> = accepting.map(|state| Reverse((Size::ZERO, state, None))).collect();
        while let Some(Reverse((size, state, exit))) = queue.pop() {
            if std::mem::replace(&mut done[state.index()], true) {
                continue;
            }
            exits[state.index()] = exit;
            for &rule in &makers[state.index()] {
                let children = dfta.lhs(rule).1;
                let whole = size + access.size_over(children, Measure::Nodes);
                for (position, &child) in (0..).zip(children).filter(|(_, child)| !done[child.index()]) {
                    let size = whole.without(access.sizes[child.index()]);
                    queue.push(Reverse((size, child, Some((rule, position)))));
                }
            }
        }
        Self { access, exits, makers, uses: dfta.uses() }
    }
}

/// Grows trees and contexts for a minimal automaton in one forest.
pub(crate) struct Grower<'a> {
    pub forest: Forest,
    dfta: &'a Dfta,
    routes: &'a Routes,
    trees: HashMap<State, Tree>,
    contexts: HashMap<State, Context>,
}

impl<'a> Grower<'a> {
    pub fn new(dfta: &'a Dfta, routes: &'a Routes) -> Self {
        Self { forest: Forest::new(), dfta, routes, trees: HashMap::new(), contexts: HashMap::new() }
    }

    /// The least tree that reaches a state.
    pub fn least_tree(&mut self, state: State) -> Tree {
        let mut stack = Vec::from_iter((!self.trees.contains_key(&state)).then_some(state));
        while let Some(&top) = stack.last() {
            let (_, root) = self.routes.access.roots[top.index()].expect("a minimal automaton is reachable");
            let (symbol, children) = self.dfta.lhs(root);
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
    pub fn descend(&mut self, outer: Context, rule: RuleId, position: u32) -> Context {
        let (symbol, children) = self.dfta.lhs(rule);
        let others = (0..).zip(children).filter(|&(other, _)| other != position);
        let siblings: Vec<Tree> = others.map(|(_, &child)| self.least_tree(child)).collect();
        self.forest.extend(outer, Frame { symbol, hole: position as usize, siblings: &siblings })
    }

    /// A small context that accepts a state; only a hole if the state accepts.
    pub fn least_context(&mut self, mut state: State) -> Context {
        let mut path = Vec::new();
        while let Some(exit) =
            self.routes.exits[state.index()].filter(|_| !self.contexts.contains_key(&state))
        {
            path.push((state, exit));
            state = self.target(exit.0);
        }
        let known = self.contexts.get(&state).copied().unwrap_or(Context::HOLE);
        path.into_iter().rev().fold(known, |outer, (state, (rule, position))| {
            let context = self.descend(outer, rule, position);
            self.contexts.insert(state, context);
            context
        })
    }

    /// A tree that reaches a state, with at most `budget` random rules above least trees.
    ///
    /// The budget, which callers keep small, also bounds the recursion.
    pub fn random_tree(&mut self, state: State, budget: usize, rng: &mut impl Rng) -> Tree {
        let (Some(mut left), Some(&rule)) =
            (budget.checked_sub(1), self.routes.makers[state.index()].choose(rng))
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
        while let Some(&step) = self.routes.uses[state.index()].choose(rng).filter(|_| path.len() < budget) {
            path.push(step);
            state = self.target(step.0);
        }
        let outer = self.least_context(state);
        path.into_iter().rev().fold(outer, |outer, (rule, position)| self.descend(outer, rule, position))
    }

    fn target(&self, rule: RuleId) -> State {
        self.dfta.rule(rule).expect("routes list only rules that lead somewhere").destination
    }
}
