//! Runs a hypothesis, the current one or an earlier one, on the table's trees and contexts.

use arboracle_automata::{Context, Dfta, Query, State, Symbol, Tree};
use hashbrown::HashMap;

use super::Table;

/// Runs one hypothesis. It stops at RED trees, whose states it knows, and visits each other subtree once.
pub struct Evaluator<'a> {
    table: &'a Table,
    hypothesis: &'a Dfta,
    states: HashMap<Tree, Option<State>>,
    children: Vec<State>,
}

/// A context whose side branches have been run, ready to be put around many states.
pub struct EvaluatedContext {
    /// From the hole up to the root. It is `None` if a side branch is dead.
    frames: Option<Vec<EvaluatedFrame>>,
}

struct EvaluatedFrame {
    symbol: Symbol,
    hole: usize,
    /// The children's states. The one at the hole is overwritten for each use.
    children: Vec<State>,
}

impl<'a> Evaluator<'a> {
    pub fn new(table: &'a Table, hypothesis: &'a Dfta) -> Self {
        Self { table, hypothesis, states: HashMap::new(), children: Vec::new() }
    }

    pub fn current(table: &'a Table) -> Self {
        Self::new(table, table.hypothesis())
    }

    pub fn state(&mut self, tree: Tree) -> Option<State> {
        self.watch_state(tree, &mut |_, _| {})
    }

    pub fn accepts(&mut self, query: Query) -> bool {
        self.watch(query, &mut |_, _| {})
    }

    /// Like [`accepts`](Self::accepts), and shows `read` each left-hand side that it looks up.
    pub fn watch(&mut self, query: Query, read: &mut impl FnMut(Symbol, &[State])) -> bool {
        let mut state = self.watch_state(query.tree, read);
        for frame in self.table.forest.frames(query.context) {
            let Some(inner) = state else { break };
            if frame.siblings.iter().any(|&sibling| self.watch_state(sibling, read).is_none()) {
                return false;
            }
            state = self.step(frame.symbol, frame.siblings, Some((frame.hole, inner)), read);
        }
        self.hypothesis.is_accepting(state)
    }

    pub fn context(&mut self, context: Context) -> EvaluatedContext {
        let frames = self.table.forest.frames(context).map(|frame| {
            let mut children: Vec<State> =
                frame.siblings.iter().map(|&s| self.state(s)).collect::<Option<_>>()?;
            children.insert(frame.hole, State(0));
            Some(EvaluatedFrame { symbol: frame.symbol, hole: frame.hole, children })
        });
        EvaluatedContext { frames: frames.collect() }
    }

    fn known(&self, tree: Tree) -> Option<Option<State>> {
        match self.table.state_of(tree) {
            Some(state) if state.index() < self.hypothesis.state_count() => Some(Some(state)),
            _ => self.states.get(&tree).copied(),
        }
    }

    fn watch_state(&mut self, root: Tree, read: &mut impl FnMut(Symbol, &[State])) -> Option<State> {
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
        read: &mut impl FnMut(Symbol, &[State]),
    ) -> Option<State> {
        self.children.clear();
        for &tree in trees {
            self.children.push(self.known(tree)??);
        }
        if let Some((position, state)) = inner {
            self.children.insert(position, state);
        }
        read(symbol, &self.children);
        self.hypothesis.step(symbol, &self.children)
    }
}

impl EvaluatedContext {
    /// Whether the hypothesis that made this accepts the context around `state`.
    pub fn accepts(&mut self, hypothesis: &Dfta, state: Option<State>) -> bool {
        let (Some(frames), Some(state)) = (&mut self.frames, state) else { return false };
        hypothesis.is_accepting(frames.iter_mut().try_fold(
            state,
            |state, EvaluatedFrame { symbol, hole, children }| {
                children[*hole] = state;
                hypothesis.step(*symbol, children)
            },
        ))
    }
}
