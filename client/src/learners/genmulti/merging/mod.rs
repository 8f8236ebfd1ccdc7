//! Learning without membership queries: RED and BLUE over the subtree automaton of a sample.

mod classes;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use arboracle_automata::{Alphabet, Dfta, Forest, Sample, State, Symbol, Tree};
use hashbrown::HashMap;

use self::classes::Classes;
use super::settings::Order;

/// The most BLUE trees, the least ones, that compete by evidence. It bounds the work for each merge.
const WINDOW: usize = 500;

/// A symbol over RED trees. Ordered by depth, then by symbol, then by the children from the left.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blue {
    depth: u32,
    symbol: Symbol,
    children: Vec<State>,
}

/// A merge that was made.
pub struct Merge<'a> {
    /// Holds the two trees.
    pub forest: &'a Forest,
    /// The tree that lost its state.
    pub blue: Tree,
    /// The tree whose state it has now.
    pub red: Tree,
    /// How many labels agreed.
    pub evidence: u32,
}

struct Red {
    class: Tree,
    depth: u32,
    tree: Tree,
}

/// What is known of a BLUE tree. A merge that clashes once clashes for good, so it is not tried again.
struct Candidate {
    /// A tree of its class.
    member: Tree,
    /// How many RED states it has been tried with.
    tried: usize,
    /// Those that fitted, with their evidence.
    fits: Vec<(State, u32)>,
    /// The number of merges made when that evidence was counted.
    counted_at: usize,
}

/// The subtree automaton of a sample's members, merged so that it never accepts a non-member of the sample.
pub struct Merging {
    order: Order,
    classes: Classes,
    reds: Vec<Red>,
    states: HashMap<Tree, State>,
    blues: BTreeMap<Blue, Candidate>,
    merges: usize,
    /// The RED trees, and the BLUE ones that have been shown.
    forest: Forest,
    automaton: Dfta,
}

impl Merging {
    /// Starts with the least leaf as RED. Gives `None` if a tree is labelled both ways.
    pub fn new(alphabet: Arc<Alphabet>, sample: Sample, order: Order) -> Option<Self> {
        let classes = Classes::new(&alphabet, sample)?;
        let leaves: Vec<Tree> =
            alphabet.symbols().filter_map(|symbol| classes.forest().find(symbol, &[])).collect();
        let (reds, states, blues, forest) = Default::default();
        let automaton = Dfta::new(alphabet);
        let mut merging = Self { order, classes, reds, states, blues, merges: 0, forest, automaton };
        merging.update(leaves);
        if let Some(least) = merging.blues.keys().next().cloned() {
            merging.promote(least);
        }
        Some(merging)
    }

    /// MERGENEXT: merges until some BLUE tree fits no RED one, and gives that tree. `None` means that BLUE is empty.
    pub fn merge_next(&mut self, mut on_merge: impl FnMut(Merge<'_>)) -> Option<Blue> {
        loop {
            let (blue, partners) = match self.order {
                Order::Report => (self.blues.keys().next()?.clone(), 0..self.reds.len()),
                Order::Evidence => {
                    let (blue, red) = self.best_by_evidence()?;
                    (blue, red.map_or(0..0, |red| red.index()..red.index() + 1))
                }
            };
            let class = self.classes.class(self.blues[&blue].member);
            let merge = |red: usize| Some((red, self.classes.merge(self.reds[red].class, class)?));
            let Some((red, (evidence, changed))) = partners.into_iter().find_map(merge) else {
                return Some(blue);
            };
            let tree = self.tree(&blue);
            self.merges += 1;
            self.settle(blue, State::at(red), changed);
            on_merge(Merge { forest: &self.forest, blue: tree, red: self.reds[red].tree, evidence });
        }
    }

    /// Makes the tree that [`merge_next`](Self::merge_next) gave RED, and gives it as a tree of [`forest`](Self::forest).
    pub fn promote(&mut self, blue: Blue) -> Tree {
        let class = self.classes.class(self.blues[&blue].member);
        let state = self.automaton.add_state(self.classes.accepts(class));
        let tree = self.tree(&blue);
        self.reds.push(Red { class, depth: blue.depth, tree });
        self.states.insert(class, state);
        let above = self.classes.promote(class);
        self.settle(blue, state, above);
        tree
    }

    /// Holds the trees that were merged or promoted.
    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// The RED part of the merged automaton. It never accepts a non-member, and in the end it accepts every member.
    pub fn automaton(&self) -> &Dfta {
        &self.automaton
    }

    /// The least BLUE tree that fits no RED one or, if all fit, the pair with the most evidence.
    fn best_by_evidence(&mut self) -> Option<(Blue, Option<State>)> {
        let mut best: Option<(u32, &Blue, State)> = None;
        for (blue, candidate) in self.blues.iter_mut().take(WINDOW) {
            let class = self.classes.class(candidate.member);
            let mut score = |red: State| self.classes.score(self.reds[red.index()].class, class);
            if std::mem::replace(&mut candidate.counted_at, self.merges) != self.merges {
                candidate.fits.retain_mut(|(red, evidence)| score(*red).map(|new| *evidence = new).is_some());
            }
            let untried =
                (std::mem::replace(&mut candidate.tried, self.reds.len())..self.reds.len()).map(State::at);
            candidate.fits.extend(untried.filter_map(|red| Some((red, score(red)?))));
            if candidate.fits.is_empty() {
                return Some((blue.clone(), None));
            }
            for &(red, evidence) in &candidate.fits {
                if best.is_none_or(|(most, ..)| evidence > most) {
                    best = Some((evidence, blue, red));
                }
            }
        }
        best.map(|(_, blue, red)| (blue.clone(), Some(red)))
    }

    fn tree(&mut self, blue: &Blue) -> Tree {
        let children: Vec<Tree> = blue.children.iter().map(|child| self.reds[child.index()].tree).collect();
        self.forest.add(blue.symbol, &children)
    }

    fn settle(&mut self, blue: Blue, destination: State, changed: Vec<Tree>) {
        self.blues.remove(&blue);
        self.automaton.set(blue.symbol, &blue.children, destination);
        self.update(changed);
    }

    /// UPDATE, for trees whose classes changed: a RED one may accept now, and a state over RED children is BLUE.
    fn update(&mut self, trees: Vec<Tree>) {
        let (classes, sample) = (&self.classes, self.classes.forest());
        for member in trees {
            let class = classes.class(member);
            let children = || sample.children(member).iter().map(|&child| classes.class(child));
            if classes.is_red(class) {
                self.automaton.set_accepting(self.states[&class], classes.accepts(class));
            } else if classes.is_state(class) && children().all(|child| classes.is_red(child)) {
                let children: Vec<State> = children().map(|child| self.states[&child]).collect();
                let depth =
                    children.iter().map(|child| self.reds[child.index()].depth + 1).max().unwrap_or(0);
                let blue = Blue { depth, symbol: sample.symbol(member), children };
                self.blues.entry(blue).or_insert(Candidate {
                    member,
                    tried: 0,
                    fits: Vec::new(),
                    counted_at: 0,
                });
            }
        }
    }
}
