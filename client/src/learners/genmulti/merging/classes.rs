//! The subtree automaton of a sample with some states merged: a congruence closure that can be undone.
//!
//! Non-members are subtrees here too. A merge makes the automaton accept one exactly when it puts a member and a
//! non-member in one class, so no merge needs a run over the sample.

use arboracle_automata::{Alphabet, Forest, Sample, Symbol, Tree};
use hashbrown::HashMap;

/// The most unary symbols whose transitions sit in an array. Words spend nearly all their time there.
const MAX_COLUMNS: usize = 8;
const NONE: u32 = u32::MAX;

const MEMBER: u8 = 1;
const NON_MEMBER: u8 = 2;
const LABELS: u8 = MEMBER | NON_MEMBER;
/// The class holds a subtree of a member, and so is a state of the automaton.
const POOL: u8 = 4;
const RED: u8 = 8;

/// A class is named by one of its trees, its root. Only a root's `size`, `uses` and `flags` count.
#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    size: u32,
    /// The head of a list of trees that have a child in the class, but for those in the array.
    uses: u32,
    flags: u8,
}

/// A step that [`Classes::undo`] takes back.
enum Change {
    Joined { loser: u32, winner: u32, before: Node },
    Slot(usize),
    Side(u32),
}

pub struct Classes {
    forest: Forest,
    nodes: Vec<Node>,
    width: usize,
    /// By class and column: a tree of that symbol over that class.
    above: Vec<u32>,
    /// The lists of [`Node::uses`]: a tree, and the next entry.
    uses: Vec<(u32, u32)>,
    /// A tree for each left-hand side that only merging has made. The forest finds the others.
    sides: HashMap<Box<[Tree]>, u32>,
    log: Vec<Change>,
    pairs: Vec<(u32, u32)>,
    side: Vec<Tree>,
}

impl Classes {
    /// A class for each subtree, or `None` if one is labelled both ways.
    pub fn new(alphabet: &Alphabet, Sample { forest, examples }: Sample) -> Option<Self> {
        let mut nodes: Vec<Node> =
            forest.trees().map(|tree| Node { parent: tree.0, size: 1, uses: NONE, flags: 0 }).collect();
        for (tree, member) in examples {
            nodes[tree.index()].flags |= if member { MEMBER | POOL } else { NON_MEMBER };
        }
        let mut columns = vec![None; alphabet.len()];
        let unary = alphabet.symbols().filter(|&symbol| alphabet.rank(symbol) == 1).take(MAX_COLUMNS);
        let width = unary.enumerate().map(|(column, symbol)| columns[symbol.index()] = Some(column)).count();
        let (mut above, mut uses) = (vec![NONE; nodes.len() * width], Vec::new());
        for tree in forest.trees().rev() {
            let pool = nodes[tree.index()].flags & POOL;
            for child in forest.children(tree) {
                let node = &mut nodes[child.index()];
                node.flags |= pool;
                if let Some(column) = columns[forest.symbol(tree).index()] {
                    above[child.index() * width + column] = tree.0;
                } else {
                    uses.push((tree.0, std::mem::replace(&mut node.uses, uses.len() as u32)));
                }
            }
        }
        let (sides, log, pairs, side) = Default::default();
        let is_sound = nodes.iter().all(|node| node.flags & LABELS != LABELS);
        is_sound.then_some(Self { forest, nodes, width, above, uses, sides, log, pairs, side })
    }

    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    #[inline]
    fn root(&self, mut node: u32) -> u32 {
        while self.nodes[node as usize].parent != node {
            node = self.nodes[node as usize].parent;
        }
        node
    }

    /// The root of a tree's class. A RED class keeps its root for good.
    pub fn class(&self, tree: Tree) -> Tree {
        Tree(self.root(tree.0))
    }

    pub fn is_state(&self, class: Tree) -> bool {
        self.nodes[class.index()].flags & POOL != 0
    }

    pub fn is_red(&self, class: Tree) -> bool {
        self.nodes[class.index()].flags & RED != 0
    }

    pub fn accepts(&self, class: Tree) -> bool {
        self.nodes[class.index()].flags & MEMBER != 0
    }

    /// Makes a class RED, and gives trees that cover its uses.
    pub fn promote(&mut self, class: Tree) -> Vec<Tree> {
        self.nodes[class.index()].flags |= RED;
        let entry = |entry: u32| self.uses.get(entry as usize);
        let listed = std::iter::successors(entry(self.nodes[class.index()].uses), |&&(_, next)| entry(next));
        let row = self.row(class.0).iter().filter(|&&tree| tree != NONE);
        row.chain(listed.map(|(tree, _)| tree)).map(|&tree| Tree(tree)).collect()
    }

    #[inline]
    fn row(&self, class: u32) -> &[u32] {
        &self.above[class as usize * self.width..][..self.width]
    }

    /// The evidence for a merge, which is how many labels it finds to agree, or `None` if two clash.
    pub fn score(&mut self, red: Tree, blue: Tree) -> Option<u32> {
        if self.clash_in_columns(red.0, blue.0) {
            return None;
        }
        let uses = self.uses.len();
        let score = self.close(red.0, blue.0);
        self.undo(uses);
        score
    }

    /// Merges two classes unless labels clash. Gives the evidence, and the trees whose class or children changed.
    pub fn merge(&mut self, red: Tree, blue: Tree) -> Option<(u32, Vec<Tree>)> {
        if self.clash_in_columns(red.0, blue.0) {
            return None;
        }
        let uses = self.uses.len();
        let Some(score) = self.close(red.0, blue.0) else {
            self.undo(uses);
            return None;
        };
        let changed = self.log.drain(..).map(|change| match change {
            Change::Joined { winner: tree, .. } | Change::Side(tree) => Tree(tree),
            Change::Slot(slot) => Tree(self.above[slot]),
        });
        Some((score, changed.collect()))
    }

    /// Finds most clashes without writing anything. It ends because the classes above a BLUE one form no cycle.
    fn clash_in_columns(&mut self, red: u32, blue: u32) -> bool {
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        pairs.push((red, blue));
        let mut next = 0;
        while let Some(&(left, right)) = pairs.get(next) {
            let (left, right) = (self.root(left), self.root(right));
            if (self.nodes[left as usize].flags | self.nodes[right as usize].flags) & LABELS == LABELS {
                break;
            }
            for (&left, &right) in self.row(left).iter().zip(self.row(right)) {
                if left != NONE && right != NONE {
                    pairs.push((left, right));
                }
            }
            next += 1;
        }
        let clashes = next < pairs.len();
        self.pairs = pairs;
        clashes
    }

    /// RECMERGE: joins two classes, then the destinations of equal left-hand sides until none is left.
    fn close(&mut self, red: u32, blue: u32) -> Option<u32> {
        self.pairs.clear();
        self.pairs.push((red, blue));
        let (mut score, mut next) = (0, 0);
        while let Some(&(left, right)) = self.pairs.get(next) {
            next += 1;
            let (left, right) = (self.root(left), self.root(right));
            let (one, other) = (self.nodes[left as usize], self.nodes[right as usize]);
            if (one.flags | other.flags) & LABELS == LABELS {
                return None;
            } else if left != right {
                score += u32::from(one.flags & other.flags & LABELS != 0);
                let weight = |node: Node| (node.flags & RED, node.size);
                if weight(one) >= weight(other) { self.join(left, right) } else { self.join(right, left) }
            }
        }
        Some(score)
    }

    /// MERGE: moves the uses of `loser` to `winner`, and queues those that meet their like there.
    fn join(&mut self, winner: u32, loser: u32) {
        let (before, lost) = (self.nodes[winner as usize], self.nodes[loser as usize]);
        self.log.push(Change::Joined { loser, winner, before });
        self.nodes[loser as usize].parent = winner;
        self.nodes[winner as usize] =
            Node { size: before.size + lost.size, flags: before.flags | lost.flags, ..before };
        for column in 0..self.width {
            let (slot, tree) = (winner as usize * self.width + column, self.row(loser)[column]);
            if tree != NONE && self.above[slot] == NONE {
                self.above[slot] = tree;
                self.log.push(Change::Slot(slot));
            } else if tree != NONE {
                self.pairs.push((self.above[slot], tree));
            }
        }
        let mut entry = lost.uses;
        while let Some(&(tree, next)) = self.uses.get(entry as usize) {
            entry = next;
            let symbol = self.read_side(tree);
            let original = self.forest.find(symbol, &self.side[1..]).map(|like| like.0);
            if let Some(like) = original.or_else(|| self.sides.get(&self.side[..]).copied()) {
                self.pairs.push((like, tree));
            } else {
                self.sides.insert(self.side[..].into(), tree);
                self.log.push(Change::Side(tree));
                let head = &mut self.nodes[winner as usize].uses;
                self.uses.push((tree, std::mem::replace(head, self.uses.len() as u32)));
            }
        }
    }

    /// Fills `side` with the number of a tree's symbol and the classes of its children.
    fn read_side(&mut self, tree: u32) -> Symbol {
        let (mut side, symbol) = (std::mem::take(&mut self.side), self.forest.symbol(Tree(tree)));
        side.clear();
        side.push(Tree(symbol.0));
        side.extend(self.forest.children(Tree(tree)).iter().map(|&child| self.class(child)));
        self.side = side;
        symbol
    }

    fn undo(&mut self, uses: usize) {
        self.uses.truncate(uses);
        while let Some(change) = self.log.pop() {
            match change {
                Change::Joined { loser, winner, before } => {
                    self.nodes[loser as usize].parent = loser;
                    self.nodes[winner as usize] = before;
                }
                Change::Slot(slot) => self.above[slot] = NONE,
                Change::Side(tree) => {
                    self.read_side(tree);
                    self.sides.remove(&self.side[..]);
                }
            }
        }
    }
}
