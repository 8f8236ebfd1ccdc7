//! Finds, by halving, the row that a counterexample refutes.
//!
//! A *suspect* is a tree in a context that together have the counterexample's label, and lose it when the tree is
//! replaced by the RED tree of its state. Some row within a suspect is wrong. Each query replaces a part that holds about
//! half of the doubt by RED trees: if the label stays, the error is elsewhere, and otherwise it is in that part. The
//! search ends when the suspect is a single row. It never unfolds a tree.

use arboracle_automata::{Context, Query, Tree};

use super::reader::{MOST_DOUBT, Reader};
use crate::learners::genmulti::table::{Evaluator, Refutation, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

/// One counterexample's search.
struct Search {
    member: bool,
    suspect: Query,
    /// The suspect's children that may hold the error.
    open: Vec<usize>,
    /// Whether the row at its root may be the wrong one.
    root_is_open: bool,
}

/// A query, and how the search goes on after either answer.
struct Cut {
    query: Query,
    part: Part,
}

enum Part {
    /// A subtree, in its context.
    Subtree(Query),
    /// The first so many open children.
    Children(usize),
}

/// The report's MINIMIZE, for several counterexamples side by side.
pub async fn search<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    counterexamples: &[(Tree, bool)],
) -> Result<Vec<Refutation>, LearnError> {
    let (table, mut reader) = (&mut oracle.table, Reader::default());
    let start = |&(tree, member): &(Tree, bool)| {
        let suspect = lowest_dead(table, tree);
        Search::new(table, suspect, member)
    };
    let mut searches: Vec<Search> = counterexamples.iter().map(start).collect();
    loop {
        let mut cuts: Vec<(&mut Search, Cut)> = Vec::new();
        for search in &mut searches {
            // Below a smallest counterexample most answers are free, and the lowest row is usually the wrong one.
            let lowest =
                oracle.verified.is_some().then(|| search.cut(&mut oracle.table, &mut reader, 0.0)).flatten();
            let free = lowest.filter(|cut| oracle.implied(cut.query).is_some());
            cuts.extend(
                free.or_else(|| search.cut(&mut oracle.table, &mut reader, 0.5)).map(|cut| (search, cut)),
            );
        }
        if cuts.is_empty() {
            break;
        }
        let answers = oracle.ask(&Vec::from_iter(cuts.iter().map(|(_, cut)| cut.query))).await?;
        for ((search, cut), answer) in cuts.into_iter().zip(answers) {
            search.narrow(&oracle.table, cut, answer);
        }
    }
    let table = &mut oracle.table;
    let refutation = |Search { suspect, member, .. }: Search| {
        let row = table.row_of(suspect.tree).ok_or(LearnError::BOTH_WAYS)?;
        let column = table.add_column(suspect.context);
        Ok(Refutation { row, column, value: member })
    };
    searches.into_iter().map(refutation).collect()
}

impl Search {
    fn new(table: &Table, suspect: Query, member: bool) -> Self {
        let children = table.forest.children(suspect.tree);
        let open = (0..children.len()).filter(|&child| table.state_of(children[child]).is_none()).collect();
        Self { member, suspect, open, root_is_open: true }
    }

    /// The query that replaces about this share of the doubt, unless the suspect is a single row.
    fn cut(&mut self, table: &mut Table, reader: &mut Reader, share: f64) -> Option<Cut> {
        if let (&[child], false) = (self.open.as_slice(), self.root_is_open) {
            let context = table.forest.descend(self.suspect.context, self.suspect.tree, child);
            let tree = table.forest.children(self.suspect.tree)[child];
            *self = Self::new(table, Query { context, tree }, self.member);
        }
        let Query { context, tree } = self.suspect;
        let mut children = table.forest.children(tree).to_vec();
        let mut doubt = |tree: Tree| reader.read(table, tree).doubt;
        self.open.sort_by(|&a, &b| doubt(children[b]).total_cmp(&doubt(children[a])));
        let doubts: Vec<f64> = self.open.iter().map(|&child| doubt(children[child])).collect();
        let own = if self.root_is_open { reader.read(table, tree).own } else { 0.0 };
        let wanted = (doubts.iter().sum::<f64>() + own) * share;

        // Go down while a single subtree holds more than is wanted. Otherwise, replace several children at once.
        let mut path = vec![(tree, *self.open.first()?)];
        let mut subtree = children[self.open[0]];
        while reader.read(table, subtree).doubt < MOST_DOUBT {
            let excess = reader.read(table, subtree).doubt - wanted;
            let below = table
                .forest
                .children(subtree)
                .iter()
                .map(|&child| reader.read(table, child).doubt)
                .enumerate();
            match below.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((child, doubt)) if doubt > 0.0 && wanted - doubt < excess && excess > 0.0 => {
                    path.push((subtree, child));
                    subtree = table.forest.children(subtree)[child];
                }
                _ => break,
            }
        }
        let (replaced, part) = if path.len() > 1 {
            let red = reader.red(table, subtree);
            let replaced = path
                .iter()
                .rev()
                .fold(red, |inner, &(tree, child)| table.forest.with_child(tree, child, inner));
            let context =
                path.iter().fold(context, |outer, &(tree, child)| table.forest.descend(outer, tree, child));
            (replaced, Part::Subtree(Query { context, tree: subtree }))
        } else {
            let (mut count, mut sum) = (1, doubts[0]);
            while count + usize::from(!self.root_is_open) < doubts.len() && sum + doubts[count] / 2.0 < wanted
            {
                (count, sum) = (count + 1, sum + doubts[count]);
            }
            self.open[..count].iter().for_each(|&child| children[child] = reader.red(table, children[child]));
            (table.forest.add(table.forest.symbol(tree), &children), Part::Children(count))
        };
        Some(Cut { query: Query { context, tree: replaced }, part })
    }

    fn narrow(&mut self, table: &Table, cut: Cut, answer: bool) {
        match cut.part {
            _ if answer == self.member => {
                self.suspect.tree = cut.query.tree;
                self.open
                    .retain(|&child| table.state_of(table.forest.children(cut.query.tree)[child]).is_none());
            }
            Part::Subtree(suspect) => *self = Self::new(table, suspect, self.member),
            Part::Children(count) => {
                self.open.truncate(count);
                self.root_is_open = false;
            }
        }
    }
}

/// The first suspect: the lowest subtree for which the hypothesis has no transition, or else the whole tree.
fn lowest_dead(table: &mut Table, root: Tree) -> Query {
    let mut run = Evaluator::current(table);
    let (mut tree, mut turns) = (root, Vec::new());
    while let Some(child) = table.forest.children(tree).iter().position(|&child| run.state(child).is_none()) {
        turns.push((tree, child));
        tree = table.forest.children(tree)[child];
    }
    let context = turns
        .into_iter()
        .fold(Context::HOLE, |outer, (tree, child)| table.forest.descend(outer, tree, child));
    Query { context, tree }
}
