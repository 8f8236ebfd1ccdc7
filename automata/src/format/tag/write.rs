//! Writing an automaton of dimension 3 as a tree-adjoining grammar with the same string yields.
//!
//! A category without a gap has initial trees, and one with a gap has auxiliary trees. Where the automaton is that of a
//! grammar, each of its sites is a category again, and so the result has the same trees too.

use hashbrown::{HashMap, HashSet};

use super::elementary::ElementaryTree;
use super::sites::{FOOT, NO_ADJUNCTION, OBLIGATORY, SUBSTITUTION, category, is_plain, write_word};
use crate::format::names::{Named, TakenNames, first_namesakes, most_productions};
use crate::format::term::quote;
use crate::format::text::{ErrorKind, FormatError, Result};
use crate::grammar::{Category, Grammar, Production};
use crate::tree::{Alphabet, Label, Symbol};

struct Writer<'a> {
    alphabet: &'a Alphabet,
    grammar: &'a Grammar,
    names: Vec<String>,
    /// For each category, whether it has a leaf, and whether it has any other tree.
    has_leaf: Vec<bool>,
    has_trees: Vec<bool>,
    /// The names that have auxiliary trees, and all names.
    adjoinable: TakenNames,
    all_names: HashSet<String>,
}

pub(in crate::format) fn write(named: Named<'_>) -> Result<String> {
    let (starts, trees) = elementary_trees(named)?;
    Ok(trees.iter().fold(format!("start: {}\n", starts.join(" ")), |text, tree| text + &tree.text() + "\n"))
}

/// The start categories, and the distinct initial and then auxiliary trees.
pub(in crate::format) fn elementary_trees(named: Named<'_>) -> Result<(Vec<String>, Vec<ElementaryTree>)> {
    let (dfta, alphabet) = (named.dfta, &**named.dfta.alphabet());
    if alphabet.dimension() != 3 || !Grammar::exists_for(alphabet) {
        let message =
            "a .tag grammar holds only trees of dimension 3, without the foot mark ^2: use .y, .fta or .json";
        return Err(FormatError::new(ErrorKind::Unsupported, message));
    }
    let is_site = |label: &Label| {
        let has_leaf = alphabet.find(&Label::ranked(&label.name, 0)).is_some();
        label.shape.rank() == 0 || has_leaf || category(&label.name) != label.name
    };
    let (are_sites, namesakes) = (alphabet.labels().iter().all(is_site), first_namesakes(alphabet));
    // Each word is a category by itself, and so stands in line.
    let group = |symbol: Symbol, has_gap: bool| match alphabet.rank(symbol) {
        0 if !has_gap => alphabet.len() + symbol.index(),
        _ if are_sites => namesakes[symbol.index()],
        _ => 0,
    };
    let grammar =
        &Grammar::grouped(dfta, group, most_productions(dfta)).unwrap_or_else(|| Grammar::new(dfta));
    let writer =
        Writer::new(alphabet, grammar, Named { names: if are_sites { &[] } else { named.names }, ..named });

    let (mut trees, mut seen) = (Vec::new(), HashSet::new());
    let starts = HashSet::<&usize>::from_iter(&grammar.starts);
    for has_gap in [false, true] {
        for number in grammar.top_down.iter().filter(|&&number| grammar.categories[number].has_gap == has_gap)
        {
            let category = &grammar.categories[*number];
            let is_written = |production: &&Production| {
                !production.children.is_empty()
                    || !has_gap && (category.only_leaf().is_none() || starts.contains(number))
            };
            let own = category
                .productions
                .iter()
                .filter(is_written)
                .map(|production| writer.tree(*number, production));
            trees.extend(own.filter(|tree| seen.insert(tree.text())));
        }
    }
    let starts = Vec::from_iter(grammar.starts.iter().map(|&start| writer.names[start].clone()));
    Ok((if starts.is_empty() { vec!["S".to_owned()] } else { starts }, trees))
}

impl<'a> Writer<'a> {
    fn new(alphabet: &'a Alphabet, grammar: &'a Grammar, named: Named<'_>) -> Self {
        let has = |leaf: bool| {
            Vec::from_iter(
                grammar
                    .categories
                    .iter()
                    .map(|c| c.productions.iter().any(|p| p.children.is_empty() == leaf)),
            )
        };
        let (has_leaf, has_trees, count) = (has(true), has(false), grammar.categories.len());
        // A category is named after the root of its smallest tree's yield.
        let mut roots = vec![""; count];
        for &number in &grammar.bottom_up {
            let smallest = &grammar.categories[number].productions[0];
            roots[number] = smallest
                .children
                .first()
                .map_or(category(&alphabet.label(smallest.symbol).name), |&c| roots[c]);
        }
        // Initial and auxiliary trees do not get in each other's way, and categories with the same trees share a name.
        let (mut taken, mut shared) = ([TakenNames::default(), TakenNames::default()], HashMap::new());
        let (mut names, starts) = (vec![String::new(); count], HashSet::<&usize>::from_iter(&grammar.starts));
        for &number in &grammar.top_down {
            let own @ Category { state, has_gap, productions } = &grammar.categories[number];
            let given = named.name(*state).filter(|_| has_trees[number]).map(category);
            let wish = given
                .into_iter()
                .chain([roots[number]])
                .find(|name| is_plain(name) && !name.ends_with(','))
                .unwrap_or("X");
            if *has_gap && has_trees[number] {
                let trees = productions.iter().filter(|production| !production.children.is_empty());
                let mut trees =
                    Vec::from_iter(trees.map(|p| (&alphabet.label(p.symbol).shape, &p.children, p.foot)));
                trees.sort_unstable();
                names[number] =
                    String::clone(shared.entry((wish, trees)).or_insert_with(|| taken[1].claim(wish, "")));
            } else if *has_gap {
                names[number] = wish.to_owned();
            } else if own.only_leaf().is_none() || starts.contains(&number) {
                names[number] = taken[0].claim(wish, "");
            }
        }
        let ([_, adjoinable], all_names) = (taken, names.iter().cloned().collect());
        Self { alphabet, grammar, names, has_leaf, has_trees, adjoinable, all_names }
    }

    /// The site of a node with children, for a category with a gap.
    fn site(&self, number: usize) -> String {
        let (name, symbol) = (&self.names[number], self.grammar.categories[number].productions[0].symbol);
        let forbids =
            || self.adjoinable.contains(name) || self.alphabet.label(symbol).name.ends_with(NO_ADJUNCTION);
        match (self.has_leaf[number], self.has_trees[number]) {
            (false, _) => format!("{name}{OBLIGATORY}"),
            (true, false) if forbids() => format!("{name}{NO_ADJUNCTION}"),
            (true, _) => name.clone(),
        }
    }

    fn word(&self, leaf: Symbol) -> String {
        let word = self.alphabet.label(leaf).letter();
        if !word.is_empty() && self.all_names.contains(word) { quote(word) } else { write_word(word) }
    }

    fn tree(&self, owner: usize, production: &Production) -> ElementaryTree {
        let (mut tree, name) = (ElementaryTree::default(), &self.names[owner]);
        for (point, below) in self.alphabet.label(production.symbol).shape.children().into_iter().enumerate()
        {
            let child = production.children[point];
            let text = match self.grammar.categories[child].only_leaf() {
                _ if self.grammar.categories[child].has_gap => self.site(child),
                Some(leaf) => self.word(leaf),
                None => format!("{}{SUBSTITUTION}", self.names[child]),
            };
            tree.push(text, below);
        }
        if let Some(point) = production.foot {
            // Nothing adjoins at a foot, so a point at which something may keeps its node above the foot.
            let foot = (format!("{name}{FOOT}"), Vec::new());
            if self.has_trees[production.children[point]] {
                tree.nodes[point].1 = vec![tree.push(foot.0, foot.1)];
            } else {
                tree.nodes[point] = foot;
            }
        }
        // The root must have the owner's category. The top point serves if it has, or if nothing can happen there.
        let plain_root = format!("{name}{NO_ADJUNCTION}");
        match production.children.first().filter(|_| !tree.nodes[0].1.is_empty()) {
            Some(&top) if self.names[top] == *name => {}
            Some(&top) if !self.has_trees[top] => tree.nodes[0].0 = plain_root,
            _ => {
                if production.children.is_empty() {
                    tree.push(self.word(production.symbol), Vec::new());
                }
                tree.root = tree.push(plain_root, vec![0]);
            }
        }
        tree
    }
}
