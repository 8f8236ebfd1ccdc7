//! The observation table: RED states, BLUE transitions, and cells that may be unknown.

mod demotion;
mod evaluator;
mod red_cells;

use std::sync::Arc;

use arboracle_automata::{Alphabet, Context, Dfta, Forest, Query, RuleId, State, Symbol, Tree, index_type};
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

pub use self::evaluator::Evaluator;
pub use self::red_cells::RedCells;
use crate::LearnError;
use crate::learners::trace::{Line, Names};
use crate::learners::tuples;

/// A row is one symbol over RED trees, so it is also a left-hand side of the hypothesis.
pub type Row = RuleId;

index_type! {
    /// A context that heads a column.
    pub Column
}

impl Column {
    /// The column of the bare hole, which says whether a row's tree is a member.
    pub const HOLE: Self = Self(0);
}

pub type Cell = (Row, Column);

/// A row has `value` in a column, and the state that it leads to has the other value there.
#[derive(Clone, Copy)]
pub struct Refutation {
    pub row: Row,
    pub column: Column,
    pub value: bool,
}

pub struct Table {
    /// Holds every tree and context that the learner has met.
    pub forest: Forest,
    hypothesis: Dfta,
    rows: Vec<RowData>,
    red: Vec<Row>,
    /// The states that are in use. The others have been retired.
    active: FixedBitSet,
    /// Retired states whose cells have been cleared, so that their numbers can be used again.
    spare: Vec<State>,
    /// By state: how many promotions came before its own.
    births: Vec<usize>,
    promotions: usize,
    /// By tree: the state that it stands for, if it is RED.
    states: Vec<Option<State>>,
    columns: Vec<ColumnData>,
    column_numbers: HashMap<Context, Column>,
    /// Rows whose destination has changed since [`take_redirected`](Self::take_redirected).
    redirected: Vec<Row>,
}

struct RowData {
    tree: Tree,
    /// The known cells of a BLUE row, by column. RED cells are kept with their columns.
    cells: Vec<(Column, bool)>,
    /// Whether one of its children has been retired.
    retired: bool,
    /// The chance that its destination is wrong, as it was when that was chosen.
    doubt: f32,
    /// The examples that have passed through it since.
    passed: u32,
}

struct ColumnData {
    context: Context,
    /// The nodes of the context.
    size: u64,
    known: RedCells,
}

impl Table {
    pub fn new(alphabet: Arc<Alphabet>) -> Self {
        let mut table = Self {
            forest: Forest::new(),
            hypothesis: Dfta::new(alphabet),
            rows: Vec::new(),
            red: Vec::new(),
            active: FixedBitSet::new(),
            spare: Vec::new(),
            births: Vec::new(),
            promotions: 0,
            states: Vec::new(),
            columns: Vec::new(),
            column_numbers: HashMap::new(),
            redirected: Vec::new(),
        };
        table.add_column(Context::HOLE);
        table
    }

    pub fn alphabet(&self) -> &Arc<Alphabet> {
        self.hypothesis.alphabet()
    }

    /// The automaton whose states are the RED trees and whose transitions are the rows.
    pub fn hypothesis(&self) -> &Dfta {
        &self.hypothesis
    }

    /// For building trees from the hypothesis.
    pub fn forest_and_hypothesis(&mut self) -> (&mut Forest, &Dfta) {
        (&mut self.forest, &self.hypothesis)
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row> + ExactSizeIterator + Clone + use<> {
        (0..self.rows.len()).map(Row::at)
    }

    /// The RED states.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = State> + '_ {
        self.active.ones().map(State::at)
    }

    pub fn state_count(&self) -> usize {
        self.active.count_ones(..)
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = Column> + Clone + use<> {
        (0..self.columns.len()).map(Column::at)
    }

    /// The row of `symbol` over these states. A new one leads to the dead state until it is given a destination.
    pub fn add_row(&mut self, symbol: Symbol, children: &[State]) -> Row {
        let known = self.hypothesis.find_lhs(symbol, children);
        if let Some(row) = known.filter(|&row| !self.is_retired(row)) {
            return row;
        }
        let trees: Vec<Tree> = children.iter().map(|&child| self.red_tree(child)).collect();
        let data = RowData {
            tree: self.forest.add(symbol, &trees),
            cells: Vec::new(),
            retired: false,
            doubt: 1.0,
            passed: 0,
        };
        match known {
            Some(row) => self.rows[row.index()] = data,
            None => self.rows.push(data),
        }
        self.hypothesis.set(symbol, children, None)
    }

    /// Adds the rows of `symbol` over `newest` and the states before it.
    pub fn add_extensions(&mut self, symbol: Symbol, newest: State) {
        let rank = self.alphabet().rank(symbol);
        let older: Vec<State> = self.states().take_while(|&state| rank > 1 && state < newest).collect();
        for children in tuples::with_newest(&older, newest, rank) {
            self.add_row(symbol, &children);
        }
    }

    /// The row of a tree whose children are all RED, added if it is new.
    pub fn row_of(&mut self, tree: Tree) -> Option<Row> {
        let children: Option<Vec<State>> =
            self.forest.children(tree).iter().map(|&c| self.state_of(c)).collect();
        Some(self.add_row(self.forest.symbol(tree), &children?))
    }

    pub fn add_column(&mut self, context: Context) -> Column {
        *self.column_numbers.entry(context).or_insert_with(|| {
            self.columns.push(ColumnData {
                context,
                size: self.forest.context_size(context),
                known: RedCells::default(),
            });
            Column::at(self.columns.len() - 1)
        })
    }

    /// Adds a column that tells rows apart which look alike. If the table has it already, some answer was false.
    pub fn add_new_column(&mut self, context: Context) -> Result<Column, LearnError> {
        if self.column_numbers.contains_key(&context) {
            Err(LearnError::BOTH_WAYS)
        } else {
            Ok(self.add_column(context))
        }
    }

    pub fn tree(&self, row: Row) -> Tree {
        self.rows[row.index()].tree
    }

    pub fn context(&self, column: Column) -> Context {
        self.columns[column.index()].context
    }

    /// The nodes of a column's context.
    pub fn column_size(&self, column: Column) -> u64 {
        self.columns[column.index()].size
    }

    pub fn contexts(&self) -> Vec<Context> {
        self.columns.iter().map(|column| column.context).collect()
    }

    pub fn query(&self, (row, column): Cell) -> Query {
        Query { context: self.context(column), tree: self.tree(row) }
    }

    pub fn red_row(&self, state: State) -> Row {
        self.red[state.index()]
    }

    pub fn red_tree(&self, state: State) -> Tree {
        self.tree(self.red_row(state))
    }

    /// The state that a tree stands for, if it is RED.
    pub fn state_of(&self, tree: Tree) -> Option<State> {
        *self.states.get(tree.index())?
    }

    pub fn is_red(&self, row: Row) -> bool {
        self.state_of(self.tree(row)).is_some()
    }

    pub fn destination(&self, row: Row) -> Option<State> {
        self.hypothesis.destination(row)
    }

    pub fn set_destination(&mut self, row: Row, destination: Option<State>) {
        if self.destination(row) != destination {
            let (symbol, children) = self.hypothesis.lhs(row);
            self.hypothesis.set(symbol, children.to_vec().as_slice(), destination);
            self.rows[row.index()].passed = 0;
            self.redirected.push(row);
        }
    }

    /// How likely a BLUE row is to be the wrong one in a counterexample.
    pub fn doubt(&self, row: Row) -> f64 {
        f64::from(self.rows[row.index()].doubt) / (1.0 + f64::from(self.rows[row.index()].passed))
    }

    pub fn set_doubt(&mut self, row: Row, doubt: f64) {
        self.rows[row.index()].doubt = doubt as f32;
    }

    /// Takes in that the hypothesis is right about an example that uses a row.
    pub fn note_passed(&mut self, row: Row) {
        self.rows[row.index()].passed = self.rows[row.index()].passed.saturating_add(1);
    }

    pub fn take_redirected(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.redirected)
    }

    pub fn cell(&self, (row, column): Cell) -> Option<bool> {
        if let Some(state) = self.state_of(self.tree(row)) {
            return self.red_cell(state, column);
        }
        let cells = self.blue_cells(row);
        cells.binary_search_by_key(&column, |&(column, _)| column).ok().map(|found| cells[found].1)
    }

    pub fn red_cell(&self, state: State, column: Column) -> Option<bool> {
        self.red_cells(column).get(state)
    }

    /// Whether two states have opposite known cells in a column.
    pub fn tells_apart(&self, column: Column, one: State, other: State) -> bool {
        self.red_cell(one, column).is_some_and(|value| self.red_cell(other, column) == Some(!value))
    }

    /// The known cells of a BLUE row, in the order of their columns.
    pub fn blue_cells(&self, row: Row) -> &[(Column, bool)] {
        &self.rows[row.index()].cells
    }

    /// The known cells of the states in a column.
    pub fn red_cells(&self, column: Column) -> &RedCells {
        &self.columns[column.index()].known
    }

    /// Fills in a cell that is unknown.
    pub fn fill(&mut self, (row, column): Cell, value: bool) {
        if let Some(state) = self.state_of(self.tree(row)) {
            self.columns[column.index()].known.fill(state, value);
            if column == Column::HOLE && value && !self.hypothesis.is_accepting(state) {
                self.hypothesis.set_accepting(state, true);
                self.redirected.extend(
                    self.hypothesis.rules().filter(|rule| rule.destination == state).map(|rule| rule.id),
                );
            }
        } else {
            let cells = &mut self.rows[row.index()].cells;
            cells.insert(cells.partition_point(|cell| cell.0 < column), (column, value));
        }
    }

    /// Fills in a cell, or checks it if it is known.
    pub fn record(&mut self, cell: Cell, value: bool) -> Result<(), LearnError> {
        match self.cell(cell) {
            None => self.fill(cell, value),
            Some(known) if known == value => {}
            Some(_) => return Err(LearnError::BOTH_WAYS),
        }
        Ok(())
    }

    /// The RED states from which a BLUE row is not obviously different.
    pub fn candidates(&self, row: Row) -> FixedBitSet {
        let mut candidates = self.active.clone();
        for &(column, value) in self.blue_cells(row) {
            self.red_cells(column).remove_from(&mut candidates, !value);
        }
        candidates
    }

    /// Whether a state is among a BLUE row's candidates.
    pub fn fits(&self, row: Row, state: State) -> bool {
        self.blue_cells(row).iter().all(|&(column, value)| self.red_cell(state, column) != Some(!value))
    }

    /// How many states are known to reject, and how many to accept.
    pub fn verdict_counts(&self) -> [usize; 2] {
        self.red_cells(Column::HOLE).count_among(&self.active)
    }

    /// Whether a row has a 1, which tells it from the dead state.
    pub fn is_live(&self, row: Row) -> bool {
        match self.state_of(self.tree(row)) {
            Some(state) => self.columns.iter().rev().any(|column| column.known.get(state) == Some(true)),
            None => self.blue_cells(row).iter().any(|cell| cell.1),
        }
    }

    /// Moves a BLUE row to RED. Its state rejects until a cell in the column of the bare hole says otherwise.
    pub fn promote(&mut self, row: Row) -> State {
        let state = self.spare.pop().unwrap_or_else(|| self.hypothesis.add_state(false));
        self.hypothesis.set_accepting(state, self.cell((row, Column::HOLE)) == Some(true));
        let (tree, states) = (self.tree(row), self.hypothesis.state_count());
        self.states.resize(self.forest.len(), None);
        self.states[tree.index()] = Some(state);
        self.red.resize(states, row);
        self.births.resize(states, 0);
        (self.red[state.index()], self.births[state.index()]) = (row, self.promotions);
        self.promotions += 1;
        self.active.grow_and_insert(state.index());
        for (column, value) in std::mem::take(&mut self.rows[row.index()].cells) {
            self.fill((row, column), value);
        }
        self.set_destination(row, Some(state));
        state
    }

    pub fn names(&self) -> Names<'_> {
        Names { alphabet: self.alphabet(), forest: &self.forest }
    }

    pub fn name(&self, row: Row) -> String {
        self.names().tree(self.tree(row))
    }

    /// The table as text: RED first, then live BLUE rows, each with its destination.
    pub fn show(&self) -> String {
        let mut rows: Vec<Row> = self.rows().filter(|&row| !self.is_retired(row)).collect();
        rows.sort_by_key(|&row| (!self.is_red(row), !self.is_live(row), self.state_of(self.tree(row))));
        let line = |row: Row| Line {
            heading: match (
                self.state_of(self.tree(row)),
                self.destination(row).filter(|&state| self.fits(row, state)),
            ) {
                (Some(state), _) => format!("RED  q{}", state.0),
                (None, Some(destination)) => format!("BLUE q{}", destination.0),
                (None, None) => "BLUE".to_owned(),
            },
            tree: self.tree(row),
            cells: self.columns().map(move |column| self.cell((row, column))),
        };
        self.names().table(self.columns().map(|column| self.context(column)), rows.into_iter().map(line))
    }
}
