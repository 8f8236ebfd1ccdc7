//! The categories and productions that an automaton's states and rules stand for.
//!
//! In dimension 2 a state is a category and a rule is a production. In dimension 3 a subtree plays one of two parts. At a
//! leaf of its parent's shape it gives a string, as in substitution. At an inner point it gives a string with a *gap* at its
//! foot, which the children of that point fill, as in adjunction. So a state has a category for each part. Marks choose the
//! foot, so it may also have one for its marked trees and one for the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use crate::automaton::{Dfta, Rule, RuleId, State};
use crate::collections::{Groups, for_each_tuple};
use crate::tree::{Alphabet, Size, Symbol};

pub(crate) struct Grammar {
    pub categories: Vec<Category>,
    /// The categories of the accepted trees.
    pub starts: Vec<usize>,
    /// The categories that derive something, each after those in its first production.
    pub bottom_up: Vec<usize>,
    /// Those of them that the starts lead to, the nearest first.
    pub top_down: Vec<usize>,
}

pub(crate) struct Category {
    pub state: State,
    /// Whether its strings have a gap. A leaf is then the gap alone, and not a letter.
    pub has_gap: bool,
    /// Each derives something, and the first gives a smallest tree.
    pub productions: Vec<Production>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Production {
    pub symbol: Symbol,
    /// The category of each child.
    pub children: Vec<usize>,
    /// The child that holds the gap, in a category that has one.
    pub foot: Option<usize>,
}

/// Which trees of a state a category holds, by the foot mark at their roots.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Roots {
    All,
    Marked,
    Unmarked,
}

struct Builder<'a, F> {
    dfta: &'a Dfta,
    group: F,
    producers: Groups<RuleId>,
    categories: Vec<Category>,
    /// The rules of each category.
    rules: Vec<Vec<Rule<'a>>>,
    known: HashMap<(State, bool, Roots), Vec<usize>>,
}

impl Grammar {
    /// Whether the yields over this alphabet are those of a grammar. The mark `^2` can make a yield undefined.
    pub fn exists_for(alphabet: &Alphabet) -> bool {
        alphabet.dimension() <= 3 && alphabet.labels().iter().all(|label| !label.marks.contains(&2))
    }

    /// The grammar with as few categories as may be.
    pub fn new(dfta: &Dfta) -> Self {
        Self::grouped(dfta, |_, _| 0, usize::MAX).expect("there is no bound to pass")
    }

    /// The grammar in which the root symbols of a category are in one group, unless it has over `most` productions.
    ///
    /// `group` is told the symbol and whether the category has a gap. A rule gives a production for each way to choose
    /// the groups of its children.
    pub fn grouped(dfta: &Dfta, group: impl Fn(Symbol, bool) -> usize, most: usize) -> Option<Self> {
        let producers =
            Groups::new(dfta.state_count(), dfta.rules().map(|rule| (rule.destination.index(), rule.id)));
        let (categories, rules, known) = Default::default();
        let mut builder = Builder { dfta, group, producers, categories, rules, known };
        let accepting = dfta.states().filter(|&state| dfta.is_accepting(state));
        let starts = accepting.flat_map(|state| builder.categories_of(state, false, Roots::All)).collect();
        let (mut next, mut room) = (0, most);
        while next < builder.categories.len() {
            for rule in std::mem::take(&mut builder.rules[next]) {
                builder.add_productions(next, rule, &mut room)?;
            }
            next += 1;
        }
        let mut grammar =
            Self { categories: builder.categories, starts, bottom_up: Vec::new(), top_down: Vec::new() };
        grammar.drop_barren();
        grammar.list_reachable();
        Some(grammar)
    }

    /// Finds each category's smallest tree, and drops the productions that derive nothing, since a foot is missing.
    fn drop_barren(&mut self) {
        let all = self.categories.iter().enumerate();
        let all = Vec::from_iter(
            all.flat_map(|(owner, c)| c.productions.iter().zip(0..).map(move |(p, n)| (owner, n, p))),
        );
        let reads = all
            .iter()
            .enumerate()
            .flat_map(|(id, (_, _, p))| p.children.iter().map(move |&child| (child, id)));
        let uses = Groups::new(self.categories.len(), reads);
        let mut waiting = Vec::from_iter(all.iter().map(|(_, _, production)| production.children.len()));
        let leaves = (0..all.len()).filter(|&id| waiting[id] == 0);
        let mut queue = BinaryHeap::from_iter(leaves.map(|id| Reverse((Size::ONE, id))));
        let (mut sizes, mut firsts) =
            (vec![Size::NEVER; self.categories.len()], vec![0; self.categories.len()]);
        while let Some(Reverse((size, id))) = queue.pop() {
            let (owner, number, _) = all[id];
            if sizes[owner] == Size::NEVER {
                (sizes[owner], firsts[owner]) = (size, number);
                self.bottom_up.push(owner);
                for &id in &uses[owner] {
                    waiting[id] -= 1;
                    let size = || all[id].2.children.iter().fold(Size::ONE, |sum, &child| sum + sizes[child]);
                    queue.extend((waiting[id] == 0).then(|| Reverse((size(), id))));
                }
            }
        }
        for (Category { productions, .. }, first) in self.categories.iter_mut().zip(firsts) {
            productions.get_mut(..=first).into_iter().for_each(|front| front.rotate_right(1));
            productions
                .retain(|production| production.children.iter().all(|&child| sizes[child] != Size::NEVER));
        }
        self.starts.retain(|&start| sizes[start] != Size::NEVER);
    }

    /// Sets `top_down` from the starts.
    pub fn list_reachable(&mut self) {
        let mut is_listed = vec![false; self.categories.len()];
        let mut is_new = |category: &&usize| !std::mem::replace(&mut is_listed[**category], true);
        self.top_down = self.starts.iter().filter(&mut is_new).copied().collect();
        let mut next = 0;
        while let Some(&category) = self.top_down.get(next) {
            let children =
                self.categories[category].productions.iter().flat_map(|production| &production.children);
            self.top_down.extend(children.filter(&mut is_new));
            next += 1;
        }
    }
}

impl Category {
    /// The symbol of its only tree, if that is a leaf.
    pub fn only_leaf(&self) -> Option<Symbol> {
        let [production] = &self.productions[..] else { return None };
        production.children.is_empty().then_some(production.symbol)
    }
}

impl<F: Fn(Symbol, bool) -> usize> Builder<'_, F> {
    /// The categories that share out these trees of a state.
    fn categories_of(&mut self, state: State, has_gap: bool, roots: Roots) -> Vec<usize> {
        if let Some(known) = self.known.get(&(state, has_gap, roots)) {
            return known.clone();
        }
        let (dfta, producers) = (self.dfta, &self.producers[state.index()]);
        let is_marked = |rule: &Rule| dfta.alphabet().label(rule.symbol).marks.contains(&3);
        let fits = |rule: &Rule| roots == Roots::All || is_marked(rule) == (roots == Roots::Marked);
        let mut rules = Vec::from_iter(producers.iter().filter_map(|&id| dfta.rule(id)).filter(fits));
        let categories = if roots != Roots::All && rules.len() == producers.len() {
            self.categories_of(state, has_gap, Roots::All)
        } else {
            let (group, first) = (|rule: &Rule| (self.group)(rule.symbol, has_gap), self.categories.len());
            rules.sort_by_key(group);
            for rules in rules.chunk_by(|a, b| group(a) == group(b)) {
                self.categories.push(Category { state, has_gap, productions: Vec::new() });
                self.rules.push(rules.to_vec());
            }
            (first..self.categories.len()).collect()
        };
        self.known.insert((state, has_gap, roots), categories.clone());
        categories
    }

    fn add_productions(&mut self, category: usize, rule: Rule<'_>, room: &mut usize) -> Option<()> {
        let alphabet = self.dfta.alphabet();
        let mut is_inner = vec![false; rule.children.len()];
        if alphabet.dimension() == 3 {
            alphabet
                .label(rule.symbol)
                .shape
                .parents()
                .into_iter()
                .flatten()
                .for_each(|point| is_inner[point] = true);
        }
        // The foot is the one marked child, which must be a leaf of the shape, or else the shape's only leaf.
        let mut feet = vec![(None, Roots::All)];
        if self.categories[category].has_gap && !rule.children.is_empty() {
            let leaves = Vec::from_iter((0..rule.children.len()).filter(|&point| !is_inner[point]));
            feet = leaves.iter().map(|&leaf| (Some(leaf), Roots::Marked)).collect();
            feet.retain(|&(foot, roots)| {
                !self.categories_of(rule.children[foot.unwrap_or(0)], true, roots).is_empty()
            });
            feet.extend((leaves.len() == 1).then_some((Some(leaves[0]), Roots::Unmarked)));
        }
        for (foot, foot_roots) in feet {
            let choice = |(point, &child): (usize, &State)| match foot {
                None => self.categories_of(child, is_inner[point], Roots::All),
                Some(foot) if foot == point => self.categories_of(child, true, foot_roots),
                Some(_) => self.categories_of(child, is_inner[point], Roots::Unmarked),
            };
            let choices = Vec::from_iter(rule.children.iter().enumerate().map(choice));
            let add = |children: &[&usize]| {
                let children = children.iter().map(|&&child| child).collect();
                self.categories[category].productions.push(Production {
                    symbol: rule.symbol,
                    children,
                    foot,
                });
                room.checked_sub(1).map(|left| *room = left).ok_or(())
            };
            for_each_tuple(&Vec::from_iter(choices.iter().map(Vec::as_slice)), add).ok()?;
        }
        Some(())
    }
}
