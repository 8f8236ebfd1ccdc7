//! Automata and grammars as pictures for Graphviz. [`Yield::draw`](crate::yields::Yield::draw) draws a tree.

use hashbrown::HashMap;

use super::tokens::quote;
use crate::automaton::{Dfta, Rule, State};
use crate::format::labels::write_label;
use crate::format::names::Named;
use crate::format::tag::elementary_trees;
use crate::format::term::{EMPTY_WORD, write_atom, write_symbol};
use crate::tree::{Alphabet, Structure, Symbol};

/// An automaton, in which transitions that differ only in their symbols are joined.
///
/// A word automaton's drawing can be read again. In higher dimensions a transition of rank 1 is an edge, and any other is
/// a box with numbered edges from its children.
pub fn automaton(dfta: &Dfta) -> String {
    with_states(Named { dfta, names: &[] })
}

/// The picture that says most to people: in dimension 3 the elementary trees of the automaton's grammar, and else the
/// [`automaton`]. `names` has names for the states, by their numbers.
pub fn picture(dfta: &Dfta, names: &[Option<String>]) -> String {
    let named = Named { dfta, names };
    let Ok((_, trees)) = elementary_trees(named) else { return with_states(named) };
    let mut text = "graph trees {\nordering=\"out\"\npack=24\npackmode=\"array_t5\"\nranksep=0.25\nnode [shape=\"plain\"]\n".to_owned();
    for (number, tree) in trees.iter().enumerate() {
        for (node, (label, children)) in tree.nodes.iter().enumerate() {
            text += &format!("t{number}_{node} [label={}]\n", quote(label));
            text.extend(children.iter().map(|child| format!("t{number}_{node} -- t{number}_{child}\n")));
        }
    }
    text + "}\n"
}

pub(super) fn state_shape(dfta: &Dfta, state: State) -> &'static str {
    if dfta.is_accepting(state) { "doublecircle" } else { "circle" }
}

pub(super) fn with_states(named: Named<'_>) -> String {
    let (dfta, alphabet) = (named.dfta, named.dfta.alphabet());
    let is_words = alphabet.dimension() == 1;
    let mut text = format!("digraph g {{\nrankdir=\"{}\"\n", if is_words { "LR" } else { "BT" });
    for (state, name) in dfta.states().zip(named.distinct_names(|_| true)) {
        text += &format!("{state} [shape=\"{}\" label={}]\n", state_shape(dfta, state), quote(&name));
    }
    if is_words {
        let start = dfta.step(Alphabet::START, &[]).map_or("dead".to_owned(), |start| start.to_string());
        text += &format!("start [shape=\"point\"]\nstart -> {start}\n");
    }
    for rules in parallel_rules(dfta) {
        let Rule { id, children, destination, .. } = rules[0];
        let label = quote(&if is_words {
            write_label(rules.iter().map(|rule| alphabet.label(rule.symbol).name.as_str()))
        } else {
            Vec::from_iter(rules.iter().map(|rule| write_symbol(alphabet, rule.symbol))).join(", ")
        });
        if let [child] = children {
            text += &format!("{child} -> {destination} [label={label}]\n");
        } else if !is_words {
            text += &format!("r{} [shape=\"box\" height=\"0.3\" width=\"0.3\" label={label}]\n", id.0);
            for (position, child) in (1..).zip(children) {
                text += &format!("{child} -> r{} [label=\"{position}\" arrowhead=\"none\"]\n", id.0);
            }
            text += &format!("r{} -> {destination}\n", id.0);
        }
    }
    text + "}\n"
}

/// The rules, in groups that have the same children and destination.
fn parallel_rules(dfta: &Dfta) -> Vec<Vec<Rule<'_>>> {
    let (mut groups, mut numbers) = (Vec::new(), HashMap::new());
    for rule in dfta.rules() {
        let number = *numbers.entry((rule.children, rule.destination)).or_insert(groups.len());
        groups.resize(numbers.len(), Vec::new());
        groups[number].push(rule);
    }
    groups
}

/// A tree. Lines join a node to its children in dimension 2. A dashed, numbered arrow leads to a successor in a higher one.
pub(crate) fn structure(alphabet: &Alphabet, nodes: &Structure<Symbol>, dimension: u8) -> String {
    let layout = if dimension == 1 { "rankdir=\"LR\"" } else { "ordering=\"out\"" };
    let mut text = format!("digraph tree {{\n{layout}\nnode [shape=\"plain\"]\n");
    if nodes.len() == 0 {
        return text + &format!("n0 [label=\"{}\"]\n}}\n", EMPTY_WORD);
    }
    for (node, _) in nodes.level_order(nodes.root, dimension) {
        let atom = write_atom(alphabet.label(*nodes.value(node)));
        text += &format!("n{node} [label={}]\n", quote(&atom));
        for (child, _) in nodes.children(node, dimension.min(2)) {
            text += &format!("n{node} -> n{child} [arrowhead=\"none\"]\n");
        }
        for (k, successor) in nodes.successors(node).filter(|&(k, _)| k > 2) {
            text += &format!("n{node} -> n{successor} [style=\"dashed\" label=\"{k}\"]\n");
        }
    }
    text + "}\n"
}
