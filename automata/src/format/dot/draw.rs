//! Automata of any dimension as DOT, for Graphviz. [`Yield::draw`](crate::yields::Yield::draw) draws a tree.

use crate::automaton::Dfta;
use crate::format::term::{EMPTY_WORD, write_atom, write_symbol};
use crate::tree::{Alphabet, Structure, Symbol};

/// A DOT string that shows `text` as it is.
fn quote(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{escaped}\"")
}

/// An automaton. One over words has the layout of the Automata Wiki and can be read again.
///
/// In higher dimensions a transition of rank 1 is an edge, and any other is a box with numbered edges from its children.
pub fn automaton(dfta: &Dfta) -> String {
    let is_words = dfta.alphabet().dimension() == 1;
    let mut text = format!("digraph g {{\n{}\n", if is_words { START_MARKER } else { "rankdir=\"BT\"" });
    for state in dfta.states() {
        let shape = if dfta.is_accepting(state) { "doublecircle" } else { "circle" };
        text += &format!("{state} [shape=\"{shape}\" label=\"{state}\"]\n");
    }
    text + &if is_words { word_transitions(dfta) } else { tree_transitions(dfta) } + "}\n"
}

const START_MARKER: &str = r#"__start0 [label="" shape="none"]"#;

fn word_transitions(dfta: &Dfta) -> String {
    let alphabet = dfta.alphabet();
    let label = |letter| format!("[label={}]\n", quote(&alphabet.label(letter).name));
    let (mut edges, mut is_unused) = (String::new(), vec![true; alphabet.len()]);
    for rule in dfta.rules() {
        if let &[tail] = rule.children {
            is_unused[rule.symbol.index()] = false;
            edges += &format!("{tail} -> {}{}", rule.destination, label(rule.symbol));
        }
    }
    // DOT declares no alphabet, so a letter without a transition survives only as an edge to the dead state.
    let start = dfta.step(Alphabet::START, &[]).map_or("dead".to_owned(), |start| start.to_string());
    let unused = alphabet.symbols().skip(1).filter(|letter| is_unused[letter.index()]);
    let dead_edges: String = unused.map(|letter| format!("{start} -> dead{}", label(letter))).collect();
    let needs_dead = start == "dead" || !dead_edges.is_empty();
    let dead = if needs_dead { "dead [shape=\"circle\" label=\"dead\"]\n" } else { "" };
    format!("{dead}__start0 -> {start}\n{edges}{dead_edges}")
}

fn tree_transitions(dfta: &Dfta) -> String {
    let mut text = String::new();
    for rule in dfta.rules() {
        let (number, destination) = (rule.id.0, rule.destination);
        let label = quote(&write_symbol(dfta.alphabet(), rule.symbol));
        if let [child] = rule.children {
            text += &format!("{child} -> {destination} [label={label}]\n");
            continue;
        }
        text += &format!("r{number} [shape=\"box\" height=\"0.3\" width=\"0.3\" label={label}]\n");
        for (position, child) in (1..).zip(rule.children) {
            text += &format!("{child} -> r{number} [label=\"{position}\" arrowhead=\"none\"]\n");
        }
        text += &format!("r{number} -> {destination}\n");
    }
    text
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
