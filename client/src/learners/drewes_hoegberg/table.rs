//! The observation table (S, C) of report 08-2, with a row for every tree of Σ(S).

use std::sync::Arc;

use arboracle_automata::{Alphabet, Context, Dfta, Forest, Query, State, Tree};
use hashbrown::HashMap;

use crate::learners::trace::{Line, Names};
use crate::learners::{asking, tuples};
use crate::{LearnError, Oracle};

/// What a row holds. Rows are equal exactly when these numbers are.
type Observed = usize;

pub struct Table {
    alphabet: Arc<Alphabet>,
    pub forest: Forest,
    /// S, which is closed under subtrees.
    pub members: Vec<Tree>,
    /// C, each context with its cells by row.
    pub columns: Vec<(Context, Vec<bool>)>,
    /// Σ(S), which includes S.
    rows: Vec<(Tree, Observed)>,
    numbers: HashMap<Tree, usize>,
    /// Numbers the contents of rows, one cell after another. 0 is the row without cells.
    contents: HashMap<(Observed, bool), Observed>,
}

impl Table {
    /// The column of the bare hole, and a row for each leaf.
    pub fn new(alphabet: Arc<Alphabet>) -> Self {
        let (forest, members, rows, numbers, contents) = Default::default();
        let columns = vec![(Context::HOLE, Vec::new())];
        let mut table =
            Self { alphabet: alphabet.clone(), forest, members, columns, rows, numbers, contents };
        for leaf in alphabet.symbols().filter(|&symbol| alphabet.rank(symbol) == 0) {
            let tree = table.forest.add(leaf, &[]);
            table.add_row(tree);
        }
        table
    }

    pub fn first_leaf(&self) -> Option<Tree> {
        self.rows.first().map(|&(tree, _)| tree)
    }

    fn add_row(&mut self, tree: Tree) {
        self.numbers.insert(tree, self.rows.len());
        self.rows.push((tree, 0));
    }

    /// Moves a tree of Σ(S) into S.
    pub fn add_member(&mut self, tree: Tree) -> Result<(), LearnError> {
        tuples::check_rows(&self.alphabet, self.members.len() + 1)?;
        let older = self.members.clone();
        self.members.push(tree);
        for symbol in self.alphabet.symbols() {
            for children in tuples::with_newest(&older, tree, self.alphabet.rank(symbol)) {
                let row = self.forest.add(symbol, &children);
                self.add_row(row);
            }
        }
        Ok(())
    }

    /// Asks for every cell that is missing.
    pub async fn fill(&mut self, oracle: &impl Oracle) -> Result<(), LearnError> {
        asking::check_cells(self.rows.len() * self.columns.len())?;
        let missing = self.columns.iter().flat_map(|&(context, ref cells)| {
            self.rows[cells.len()..].iter().map(move |&(tree, _)| Query { context, tree })
        });
        let missing: Vec<Query> = missing.collect();
        let mut answers = asking::ask(oracle, &self.forest, &missing).await?.into_iter();
        for (_, cells) in &mut self.columns {
            for ((_, observed), cell) in self.rows[cells.len()..].iter_mut().zip(&mut answers) {
                let new = self.contents.len() + 1;
                *observed = *self.contents.entry((*observed, cell)).or_insert(new);
                cells.push(cell);
            }
        }
        Ok(())
    }

    fn observed(&self, tree: Tree) -> Observed {
        self.rows[self.numbers[&tree]].1
    }

    /// The trees of S with the same row as `tree`.
    pub fn alike(&self, tree: Tree) -> Vec<Tree> {
        let observed = self.observed(tree);
        self.members.iter().copied().filter(|&member| self.observed(member) == observed).collect()
    }

    /// For each row of S, the first tree that has it.
    fn firsts(&self) -> HashMap<Observed, Tree> {
        self.members.iter().rev().map(|&member| (self.observed(member), member)).collect()
    }

    /// A tree whose row no tree of S has.
    pub fn open_row(&self) -> Option<Tree> {
        let firsts = self.firsts();
        self.rows.iter().find(|(_, observed)| !firsts.contains_key(observed)).map(|&(tree, _)| tree)
    }

    /// Two trees of S with equal rows whose extensions differ, and a context that tells them apart.
    pub fn inconsistency(&mut self) -> Option<([Tree; 2], Context)> {
        let firsts = self.firsts();
        if firsts.len() == self.members.len() {
            return None;
        }
        // If exchanging one child for the first of its like never changes a row, exchanging several does not either.
        let (row, other, hole) = self.rows.iter().find_map(|&(row, observed)| {
            let children = self.forest.children(row);
            (0..children.len()).find_map(|hole| {
                let first =
                    Some(firsts[&self.observed(children[hole])]).filter(|&first| first != children[hole])?;
                let exchanged = [&children[..hole], &[first], &children[hole + 1..]].concat();
                let other = self.forest.find(self.forest.symbol(row), &exchanged)?;
                (self.observed(other) != observed).then_some((row, other, hole))
            })
        })?;
        let (one, two) = (self.numbers[&row], self.numbers[&other]);
        let &(outer, _) = self.columns.iter().find(|(_, cells)| cells[one] != cells[two])?;
        Some((
            [other, row].map(|tree| self.forest.children(tree)[hole]),
            self.forest.descend(outer, row, hole),
        ))
    }

    /// The automaton of a closed and consistent table: a state for each row of S.
    pub fn synthesise(&self) -> Dfta {
        let mut dfta = Dfta::new(self.alphabet.clone());
        let mut states: HashMap<Observed, State> = HashMap::new();
        for member in &self.members {
            let accepting = self.columns[0].1[self.numbers[member]];
            states.entry(self.observed(*member)).or_insert_with(|| dfta.add_state(accepting));
        }
        let mut children = Vec::new();
        for &(tree, observed) in &self.rows {
            children.clear();
            children.extend(self.forest.children(tree).iter().map(|&child| states[&self.observed(child)]));
            dfta.set(self.forest.symbol(tree), &children, states[&observed]);
        }
        dfta
    }

    pub fn names(&self) -> Names<'_> {
        Names { alphabet: &self.alphabet, forest: &self.forest }
    }

    /// The rows of S, as the report prints them.
    pub fn text(&self) -> String {
        let line = |&tree: &Tree| {
            let row = self.numbers[&tree];
            Line {
                heading: "S".to_owned(),
                tree,
                cells: self.columns.iter().map(move |(_, cells)| Some(cells[row])),
            }
        };
        self.names().table(self.columns.iter().map(|&(context, _)| context), self.members.iter().map(line))
    }
}
