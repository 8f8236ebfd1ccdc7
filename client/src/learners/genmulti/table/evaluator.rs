//! Runs a hypothesis, the current one or an earlier one, on the table's trees and contexts.

use arboracle_automata::{Context, Dfta, Query, State, Symbol, Tree};
use hashbrown::HashMap;

use super::{Row, Table};

/// A left-hand side that a run looks up: its row, or its symbol and children if it has none.
pub type Read<'a> = Result<Row, (Symbol, &'a [State])>;

/// Runs one hypothesis. It stops at RED trees, whose states it knows, and visits each other subtree once.
pub struct Evaluator<'a> {
    table: &'a Table,
    hypothesis: &'a Dfta,
    /// How many promotions the hypothesis has seen. It does not know the states of later RED trees.
    promotions: usize,
    /// The states of the trees that have been run.
    pub states: HashMap<Tree, Option<State>>,
    children: Vec<State>,
}

impl<'a> Evaluator<'a> {
    pub fn new(table: &'a Table, hypothesis: &'a Dfta, promotions: usize) -> Self {
        Self { table, hypothesis, promotions, states: HashMap::new(), children: Vec::new() }
    }

    pub fn current(table: &'a Table) -> Self {
        Self::new(table, table.hypothesis(), table.promotions())
    }

    pub fn state(&mut self, tree: Tree) -> Option<State> {
        self.watch_state(tree, &mut |_| {})
    }

    pub fn accepts(&mut self, query: Query) -> bool {
        self.watch(query, &mut |_| {})
    }

    /// Like [`accepts`](Self::accepts), and shows `read` each left-hand side that it looks up.
    pub fn watch(&mut self, query: Query, read: &mut impl FnMut(Read<'_>)) -> bool {
        let state = self.watch_state(query.tree, read);
        self.watch_context(state, query.context, usize::MAX, read)
    }

    /// Whether the hypothesis accepts a state in a context. It says no if that takes more than so many steps.
    pub fn accepts_within(&mut self, state: State, context: Context, steps: usize) -> bool {
        self.watch_context(Some(state), context, steps, &mut |_| {})
    }

    fn watch_context(
        &mut self,
        mut state: Option<State>,
        context: Context,
        steps: usize,
        read: &mut impl FnMut(Read<'_>),
    ) -> bool {
        for (step, frame) in self.table.forest.frames(context).enumerate() {
            let Some(inner) = state.filter(|_| step < steps) else { return false };
            if frame.siblings.is_empty() {
                state = look_up(self.hypothesis, frame.symbol, &[inner], read);
                continue;
            }
            if frame.siblings.iter().any(|&sibling| self.watch_state(sibling, read).is_none()) {
                return false;
            }
            state = self.step(frame.symbol, frame.siblings, Some((frame.hole, inner)), read);
        }
        self.hypothesis.is_accepting(state)
    }

    fn known(&self, tree: Tree) -> Option<Option<State>> {
        match self.table.state_of(tree) {
            Some(state) if self.table.birth(state) < self.promotions => Some(Some(state)),
            _ => self.states.get(&tree).copied(),
        }
    }

    fn watch_state(&mut self, root: Tree, read: &mut impl FnMut(Read<'_>)) -> Option<State> {
        let forest = &self.table.forest;
        let (mut tree, mut above) = (root, Vec::new());
        loop {
            if let Some(state) = self.known(tree) {
                let Some(parent) = above.pop() else { return state };
                tree = parent;
            } else if let Some(&child) =
                forest.children(tree).iter().find(|&&child| self.known(child).is_none())
            {
                above.push(std::mem::replace(&mut tree, child));
            } else {
                let state = self.step(forest.symbol(tree), forest.children(tree), None, read);
                self.states.insert(tree, state);
            }
        }
    }

    /// One transition over trees that have been run, with one more state among them if `inner` gives it.
    fn step(
        &mut self,
        symbol: Symbol,
        trees: &[Tree],
        inner: Option<(usize, State)>,
        read: &mut impl FnMut(Read<'_>),
    ) -> Option<State> {
        self.children.clear();
        for &tree in trees {
            self.children.push(self.known(tree)??);
        }
        if let Some((position, state)) = inner {
            self.children.insert(position, state);
        }
        look_up(self.hypothesis, symbol, &self.children, read)
    }
}

#[inline]
fn look_up(
    hypothesis: &Dfta,
    symbol: Symbol,
    children: &[State],
    read: &mut impl FnMut(Read<'_>),
) -> Option<State> {
    let row = hypothesis.find_lhs(symbol, children);
    read(row.ok_or((symbol, children)));
    hypothesis.destination(row?)
}
