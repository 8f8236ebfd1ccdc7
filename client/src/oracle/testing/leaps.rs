//! Tests that need two or more new transitions at once. They favour symbols with few transitions, since those are the
//! likeliest to have unknown ones.

use arboracle_automata::{Context, Dfta, Forest, Query, State, Symbol, Tree};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::atlas::{Atlas, Part};

pub struct Leap<'a> {
    pub forest: &'a mut Forest,
    pub hypothesis: &'a Dfta,
    pub atlas: &'a Atlas,
    pub random: &'a mut ChaCha8Rng,
}

impl Leap<'_> {
    /// One to three random symbols, one over the other, in a random accepting context.
    pub fn anywhere(&mut self) -> Option<Query> {
        let mut tree = self.node(None)?;
        for _ in 0..*[0, 1, 1, 1, 2].choose(self.random)? {
            tree = self.node(Some(tree))?;
        }
        let state = self.state()?;
        Some(Query {
            context: if self.random.random_ratio(1, 4) {
                Context::HOLE
            } else {
                self.atlas.context(state)?
            },
            tree,
        })
    }

    /// A symbol with one state for all its children, as when a list joins two items of a kind.
    pub fn uniform(&mut self) -> Option<Query> {
        let rule = self.atlas.random_rule(self.hypothesis, self.random)?;
        let state = State(self.random.random_range(0..self.hypothesis.state_count() as u32));
        let symbol = *self
            .atlas
            .symbols(rule.children.len())
            .choose(self.random)
            .filter(|_| rule.children.len() > 1)?;
        let tree = self.atlas.tree_of(self.forest, symbol, &vec![state; rule.children.len()])?;
        Some(Query {
            context: self.atlas.context(if self.random.random() { state } else { rule.destination })?,
            tree,
        })
    }

    /// Two known rules, one over the other, with the lower one rotated to the top: `f(g(a, b), c)` becomes `g(a, f(b, c))`.
    /// For words that swaps two letters, and for templates without brackets it keeps the text.
    pub fn rotated(&mut self) -> Option<Query> {
        let destination = self.state()?;
        let upper = self.atlas.random_producer(self.hypothesis, destination, self.random)?;
        let (is_left, last) = (self.random.random::<bool>(), upper.children.len().checked_sub(1)?);
        let position = if is_left { 0 } else { last };
        let lower = self.atlas.random_producer(self.hypothesis, upper.children[position], self.random)?;
        let inner = if is_left { lower.children.len().checked_sub(1)? } else { 0 };
        let [top, bottom] =
            [lower, upper].map(|rule| self.atlas.tree_of(self.forest, rule.symbol, rule.children));
        let bottom = self.forest.with_child(bottom?, position, self.atlas.tree(*lower.children.get(inner)?)?);
        Some(Query {
            context: self.atlas.context(upper.destination)?,
            tree: self.forest.with_child(top?, inner, bottom),
        })
    }

    /// A known rule in which one child is a random node, and others may be random states.
    pub fn in_rule(&mut self) -> Option<Query> {
        let destination = self.state()?;
        let rule = self.atlas.random_producer(self.hypothesis, destination, self.random)?;
        let mut tree = self.atlas.tree_of(self.forest, rule.symbol, rule.children)?;
        let rank = Some(rule.children.len()).filter(|&rank| rank > 0)?;
        let odd = self.random.random_range(0..rank);
        for position in 0..rank {
            let child = match position == odd || self.random.random_bool(0.3 / rank as f64) {
                true => self.node(None)?,
                false if self.random.random_bool(0.8 / rank as f64) => {
                    self.state().and_then(|state| self.atlas.tree(state))?
                }
                false => continue,
            };
            tree = self.forest.with_child(tree, position, child);
        }
        Some(Query { context: self.atlas.context(rule.destination)?, tree })
    }

    /// A known rule with one child more or less, as when a part of a phrase is optional.
    pub fn resized(&mut self) -> Option<Query> {
        let rule = self.atlas.random_rule(self.hypothesis, self.random)?;
        let mut children: Vec<Tree> =
            rule.children.iter().map(|&child| self.atlas.tree(child)).collect::<Option<_>>()?;
        let position = self.random.random_range(0..=children.len());
        if position < children.len() && self.random.random_bool(0.7) {
            children.remove(position);
        } else {
            children.insert(
                position,
                if self.random.random_ratio(1, 4) {
                    self.node(None)?
                } else {
                    self.atlas.tree(self.state()?)?
                },
            );
        }
        let symbol = *self.atlas.symbols(children.len()).choose(self.random)?;
        Some(Query {
            context: self.atlas.context(rule.destination)?,
            tree: self.forest.add(symbol, &children),
        })
    }

    /// A random symbol over random states, and over `inner` if that is given.
    fn node(&mut self, inner: Option<Tree>) -> Option<Tree> {
        let (alphabet, atlas) = (self.hypothesis.alphabet(), self.atlas);
        // The least used of one to eight draws.
        let draws = 1 << self.random.random_range(0..4);
        let symbols =
            std::iter::repeat_with(|| Symbol::at(self.random.random_range(0..alphabet.len()))).take(64);
        let symbols = symbols.filter(|&symbol| inner.is_none() || alphabet.rank(symbol) > 0).take(draws);
        let symbol = symbols.min_by_key(|&symbol| atlas.uses(Part::Symbol(symbol)).len())?;
        let mut children: Vec<Tree> =
            (0..alphabet.rank(symbol)).map(|_| atlas.tree(self.state()?)).collect::<Option<_>>()?;
        if let Some(inner) = inner {
            children[self.random.random_range(0..alphabet.rank(symbol))] = inner;
        }
        Some(self.forest.add(symbol, &children))
    }

    /// A random state: any, or one that many transitions lead to, or one that many use.
    fn state(&mut self) -> Option<State> {
        let rule = self.atlas.random_rule(self.hypothesis, self.random)?;
        Some(match self.random.random_range(0..3) {
            0 => State(self.random.random_range(0..self.hypothesis.state_count() as u32)),
            1 => rule.destination,
            _ => *rule.children.choose(self.random).unwrap_or(&rule.destination),
        })
    }
}
