//! Reading a tree-adjoining grammar as an automaton of dimension 3.
//!
//! Each site is a state and the name of a symbol. A tree that may go to the site s gives the rule `s(3: its sites) -> s`,
//! and a site at which nothing need happen has the rule `s -> s`.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::sites::{
    EMPTY_WORDS, FOOT, FOOT_SIGNS, NO_ADJUNCTION, OBLIGATORY, SUBSTITUTION, SUBSTITUTION_SIGNS,
    ends_bare_name,
};
use crate::automaton::State;
use crate::format::draft::Draft;
use crate::format::options::ReadOptions;
use crate::format::term::skip_space;
use crate::format::text::{ErrorKind, FormatError, Result, Scanner, excerpt};
use crate::tree::{Alphabet, Label, Shape};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Word,
    Optional,
    NoAdjunction,
    Obligatory,
    Substitution,
    Foot,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Site<'a> {
    /// The category, or the word.
    name: Cow<'a, str>,
    kind: Kind,
}

struct Node<'a> {
    site: Site<'a>,
    children: Vec<usize>,
    offset: usize,
}

/// An elementary tree. The root is its first node.
type Tree<'a> = Vec<Node<'a>>;

pub(in crate::format) fn is_tag(mut scanner: Scanner<'_>) -> bool {
    skip_space(&mut scanner)
        .is_ok_and(|scanner| eat_start(scanner) || scanner.sees("(") && scanner.rest().contains("start:"))
}

fn eat_start(scanner: &mut Scanner<'_>) -> bool {
    let mut ahead = *scanner;
    let is_start =
        ahead.take_while(char::is_alphabetic).eq_ignore_ascii_case("start") && ahead.skip_blanks().eat(":");
    is_start.then(|| *scanner = ahead).is_some()
}

pub(in crate::format) fn read(mut scanner: Scanner<'_>, _: ReadOptions) -> Result<Draft<'_>> {
    let (mut starts, mut trees) = (Vec::new(), Vec::new());
    while !skip_space(&mut scanner)?.is_done() {
        if !eat_start(&mut scanner) {
            trees.push(read_tree(&mut scanner)?);
            continue;
        }
        while !scanner.skip_blanks().at_line_end() && !scanner.sees("#") && !scanner.sees("(") {
            let (offset, name) = (scanner.offset, scanner.take_while(|c| !ends_bare_name(c)));
            if name.is_empty() {
                return Err(scanner.expected("a category"));
            }
            let site = Site { name: name.trim_end_matches(',').into(), kind: Kind::Substitution };
            starts.push(Node { site, children: Vec::new(), offset });
        }
    }
    if starts.is_empty() {
        return Err(scanner.error_at(0, "the start is not defined: add a line such as `start: S`"));
    }
    check_words(&scanner, &trees)?;
    build(scanner, &starts, &trees)
}

fn read_tree<'a>(scanner: &mut Scanner<'a>) -> Result<Tree<'a>> {
    let (start, mut tree, mut open) = (*scanner, Tree::new(), Vec::<usize>::new());
    if !scanner.sees("(") {
        return Err(scanner.expected("`start:`, or a tree such as `(NP (N John))`"));
    }
    loop {
        // Trees start at the margin, so one that lacks a bracket does not swallow the next.
        let is_at_margin = scanner.text[..skip_space(scanner)?.offset].ends_with(['\n', '\r']);
        if scanner.is_done() || !open.is_empty() && is_at_margin && scanner.sees("(") {
            return Err(start.error("this tree lacks a `)`; if it goes on over several lines, indent them"));
        } else if scanner.eat(")") {
            let Node { site, children, offset } = &tree[open.pop().expect("a tree starts with a bracket")];
            if children.is_empty() {
                let name = &site.name;
                let message = format!(
                    "this node has no children: write `({name} ε)`, or without brackets `{name}!` or `{name}*`"
                );
                return Err(scanner.error_at(*offset, message));
            } else if open.is_empty() {
                return check_foot(scanner, &tree).map(|()| tree);
            }
            continue;
        } else if tree.len() == Alphabet::MAX_RANK {
            let message = format!("this tree has more than the limit of {} nodes", Alphabet::MAX_RANK);
            return Err(FormatError::new(ErrorKind::Limit, message).at(start.text, start.offset));
        }
        let (is_inner, number) = (scanner.eat("("), tree.len());
        let offset = skip_space(scanner)?.offset;
        tree.push(Node { site: read_site(scanner, is_inner)?, children: Vec::new(), offset });
        open.last().inspect(|&&parent| tree[parent].children.push(number));
        open.extend(is_inner.then_some(number));
    }
}

fn read_site<'a>(scanner: &mut Scanner<'a>, is_inner: bool) -> Result<Site<'a>> {
    let start = *scanner;
    if !is_inner && scanner.sees("\"") {
        return Ok(Site { name: scanner.quoted()?, kind: Kind::Word });
    }
    let text = scanner.take_while(|c| !ends_bare_name(c));
    let strip = |text: &'a str, signs: [char; 2]| text.strip_suffix(signs).filter(|name| !name.is_empty());
    let constraint = |text: &'a str| match text.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
        Some((name, sign)) if sign.eq_ignore_ascii_case(&NO_ADJUNCTION[1..]) => (name, Kind::NoAdjunction),
        Some((name, sign)) if sign.eq_ignore_ascii_case(&OBLIGATORY[1..]) => (name, Kind::Obligatory),
        _ => (text, Kind::Optional),
    };
    let (name, outer) = constraint(text);
    let leaf = strip(name, FOOT_SIGNS).map(|name| (name, Kind::Foot));
    let leaf = leaf.or(strip(name, SUBSTITUTION_SIGNS).map(|name| (name, Kind::Substitution)));
    let (name, kind) = match (leaf.map(|(name, kind)| (constraint(name), kind)), is_inner) {
        _ if text.is_empty() => Err(start.expected("a category or a word")),
        (Some(_), true) => {
            Err(start.error("a foot or a substitution node has no children, and stands without brackets"))
        }
        (Some(((name, inner), kind)), false) if ![inner, outer].contains(&Kind::Obligatory) => {
            Ok((name, kind))
        }
        (Some(_), false) => {
            Err(start.error("nothing adjoins at a foot or a substitution node, so it cannot be @OA"))
        }
        (None, true) if name.contains(['@', '"']) => {
            Err(start.expected("a category without quotes, and perhaps @NA or @OA"))
        }
        (None, true) => Ok((name, outer)),
        (None, false) if outer != Kind::Optional => {
            Err(start.error("only a node with children takes @NA or @OA"))
        }
        (None, false) => Ok((if EMPTY_WORDS.contains(&name) { "" } else { name }, Kind::Word)),
    }?;
    Ok(Site { name: name.into(), kind })
}

fn check_foot(scanner: &Scanner<'_>, tree: &Tree<'_>) -> Result<()> {
    let (root, mut feet) = (&tree[0].site.name, tree.iter().filter(|node| node.site.kind == Kind::Foot));
    match (feet.next(), feet.next()) {
        (_, Some(second)) => Err(scanner.error_at(second.offset, "a tree has at most one foot")),
        (Some(foot), _) if foot.site.name != *root => Err(scanner
            .error_at(foot.offset, format_args!("a foot has the category of its root, {}", excerpt(root)))),
        _ => Ok(()),
    }
}

/// Refuses a bare word that is a category, since its `*` or `!` is most likely missing.
fn check_words(scanner: &Scanner<'_>, trees: &[Tree<'_>]) -> Result<()> {
    let categories: HashSet<_> =
        trees.iter().flatten().filter(|n| n.site.kind != Kind::Word).map(|n| &n.site.name).collect();
    for tree in trees {
        for parent in tree {
            let is_preterminal =
                |word: &Node<'_>| parent.children.len() == 1 && parent.site.name == word.site.name;
            let is_suspect = |node: &&Node<'_>| {
                let is_bare = node.site.kind == Kind::Word && !scanner.text[node.offset..].starts_with('"');
                is_bare && categories.contains(&node.site.name) && !is_preterminal(node)
            };
            if let Some(Node { site: Site { name, .. }, offset, .. }) =
                parent.children.iter().map(|&c| &tree[c]).find(is_suspect)
            {
                let message = format!(
                    "{} is a category, but stands as a word: write `{name}*` for a foot, `{name}!` for substitution, \
                     or `\"{name}\"` for the word",
                    excerpt(name)
                );
                return Err(scanner.error_at(*offset, message));
            }
        }
    }
    Ok(())
}

impl Site<'_> {
    fn text(&self) -> String {
        let suffix = match self.kind {
            Kind::Word | Kind::Optional => "",
            Kind::NoAdjunction => NO_ADJUNCTION,
            Kind::Obligatory => OBLIGATORY,
            Kind::Substitution => SUBSTITUTION,
            Kind::Foot => FOOT,
        };
        format!("{}{suffix}", self.name)
    }

    /// Why no tree reaches this site.
    fn why_barren(&self, has_trees: bool) -> String {
        let (site, category) = (excerpt(&self.text()), excerpt(&self.name));
        let kind = if self.kind == Kind::Obligatory { "auxiliary" } else { "initial" };
        if has_trees {
            format!(
                "{site} derives nothing: each {kind} tree with the root {category} needs a node that derives nothing"
            )
        } else {
            format!("{site} derives nothing: no {kind} tree has the root {category}")
        }
    }
}

fn build<'a>(scanner: Scanner<'_>, starts: &[Node<'a>], trees: &[Tree<'a>]) -> Result<Draft<'a>> {
    let (mut draft, mut states, mut firsts) = (Draft::new(Alphabet::new(3)), HashMap::new(), Vec::new());
    for node @ Node { site, offset, .. } in starts.iter().chain(trees.iter().flatten()) {
        let state = *states.entry(site).or_insert_with(|| draft.new_state(Some(site.text().into())));
        if state.index() == firsts.len() {
            firsts.push(node);
            if !matches!(site.kind, Kind::Substitution | Kind::Obligatory) {
                let marks = if site.kind == Kind::Foot { vec![3] } else { Vec::new() };
                let leaf = draft.symbol(Label { marks, ..Label::ranked(site.text(), 0) })?;
                draft.add_rule(leaf, &[], state, *offset);
            }
        }
    }
    starts.iter().for_each(|start| draft.accept(states[&start.site]));
    let (mut has_trees, mut unused) = (vec![false; firsts.len()], HashSet::new());
    for tree in trees {
        let (order, shape) = Shape::of_tree(|node| &tree[node].children);
        let children = Vec::from_iter(order.into_iter().map(|node| states[&tree[node].site]));
        let (Node { site: Site { name, .. }, offset, .. }, is_auxiliary) =
            (&tree[0], tree.iter().any(|n| n.site.kind == Kind::Foot));
        let kinds: &[Kind] =
            if is_auxiliary { &[Kind::Optional, Kind::Obligatory] } else { &[Kind::Substitution] };
        let sites = Vec::from_iter(
            kinds.iter().filter_map(|&kind| states.get_key_value(&Site { name: name.clone(), kind })),
        );
        if sites.is_empty() && unused.insert((name, is_auxiliary)) {
            let reason = if is_auxiliary {
                "lets it adjoin"
            } else {
                "takes it by substitution; is its foot missing?"
            };
            draft.warn(*offset, || format!("this tree is never used: no node {} {reason}", excerpt(name)));
        }
        for (site, &state) in sites {
            let label = Label { name: site.text(), marks: Vec::new(), shape: shape.clone() };
            let symbol = draft.symbol(label).map_err(|error| error.at(scanner.text, *offset))?;
            draft.add_rule(symbol, &children, state, *offset);
            has_trees[state.index()] = true;
        }
    }
    // A file without trees is how the empty language is written.
    if !trees.is_empty() {
        let mut suspects = Vec::from_iter((0..).map(State).zip(firsts).zip(has_trees));
        suspects.sort_by_key(|&(_, has_trees)| has_trees);
        let why = |((state, node), has_trees): ((State, &'_ Node<'a>), bool)| {
            let site = node.site.clone();
            (state, node.offset, move || site.why_barren(has_trees))
        };
        draft.report_barren(scanner, suspects.into_iter().map(why))?;
    }
    Ok(draft)
}
