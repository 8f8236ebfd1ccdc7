//! Trees and automata of any dimension as DOT, for Graphviz.

use crate::format::{self, FormatError};
use crate::structure::Structure;
use crate::{Alphabet, Dfta, Forest, State, Symbol, Tree};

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
        text += &format!("q{0} [shape=\"{shape}\" label=\"q{0}\"]\n", state.0);
    }
    text + &if is_words { word_transitions(dfta) } else { tree_transitions(dfta) } + "}\n"
}

const START_MARKER: &str = r#"__start0 [label="" shape="none"]"#;

fn word_transitions(dfta: &Dfta) -> String {
    let alphabet = dfta.alphabet();
    let edge = |tail: &str, head: &str, letter| {
        format!("{tail} -> {head}[label={}]\n", quote(&alphabet.label(letter).name))
    };
    let name = |state: State| format!("q{}", state.0);
    let mut is_unused = vec![true; alphabet.len()];
    let mut edges = String::new();
    for rule in dfta.rules() {
        if let &[tail] = rule.children {
            is_unused[rule.symbol.index()] = false;
            edges += &edge(&name(tail), &name(rule.destination), rule.symbol);
        }
    }
    // DOT declares no alphabet, so a letter without a transition survives only as an edge to the dead state.
    let start = dfta.step(Alphabet::START, &[]).map_or("dead".to_owned(), name);
    let unused = alphabet.symbols().skip(1).filter(|letter| is_unused[letter.index()]);
    let dead_edges: String = unused.map(|letter| edge(&start, "dead", letter)).collect();
    let needs_dead = start == "dead" || !dead_edges.is_empty();
    let dead = if needs_dead { "dead [shape=\"circle\" label=\"dead\"]\n" } else { "" };
    format!("{dead}__start0 -> {start}\n{edges}{dead_edges}")
}

fn tree_transitions(dfta: &Dfta) -> String {
    let mut text = String::new();
    for rule in dfta.rules() {
        let (number, target) = (rule.id.0, rule.destination.0);
        let label = quote(&format::write_symbol(dfta.alphabet(), rule.symbol));
        if let [child] = rule.children {
            text += &format!("q{} -> q{target} [label={label}]\n", child.0);
            continue;
        }
        text += &format!("r{number} [shape=\"box\" height=\"0.3\" width=\"0.3\" label={label}]\n");
        for (position, child) in (1..).zip(rule.children) {
            text += &format!("q{} -> r{number} [label=\"{position}\" arrowhead=\"none\"]\n", child.0);
        }
        text += &format!("r{number} -> q{target}\n");
    }
    text
}

/// A tree, unless it is too large to write out.
///
/// Lines join a node to its children in dimension 2. A dashed, numbered arrow leads to a successor in a higher one.
pub fn tree(alphabet: &Alphabet, forest: &Forest, tree: Tree) -> Result<String, FormatError> {
    Ok(structure(alphabet, &format::unfold(alphabet, forest, tree)?, alphabet.dimension()))
}

pub(crate) fn structure(alphabet: &Alphabet, nodes: &Structure<Symbol>, dimension: u8) -> String {
    let layout = if dimension == 1 { "rankdir=\"LR\"" } else { "ordering=\"out\"" };
    let mut text = format!("digraph tree {{\n{layout}\nnode [shape=\"plain\"]\n");
    if nodes.len() == 0 {
        return text + &format!("n0 [label=\"{}\"]\n}}\n", format::EMPTY_WORD);
    }
    for (node, _) in nodes.level_order(nodes.root, dimension) {
        let mut atom = String::new();
        format::push_atom(&mut atom, alphabet.label(*nodes.value(node)));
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
