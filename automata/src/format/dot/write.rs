//! Writing a word automaton for programs, in the layout of the Automata Wiki.

use super::draw;
use super::tokens::{has_entity, quote};
use crate::format::names::Named;
use crate::format::text::Result;
use crate::tree::Alphabet;

/// The first lines of a file whose labels have no entities to decode.
pub(super) const HEADER: [&str; 2] = ["digraph g {", r#"__start0 [label="" shape="none"]"#];
/// The node for the dead state.
pub(super) const DEAD: &str = "dead";

/// A tree automaton has only its drawing.
pub(in crate::format) fn write(named: Named<'_>) -> Result<String> {
    Ok(if named.dfta.alphabet().dimension() == 1 { word_automaton(named) } else { draw::with_states(named) })
}

fn word_automaton(named: Named<'_>) -> String {
    let (dfta, alphabet, [opening, marker]) = (named.dfta, named.dfta.alphabet(), HEADER);
    let names = named.distinct_names(is_node_name);
    let has_entities = alphabet.labels().iter().any(|label| has_entity(&label.name));
    let mut text = format!("{opening}\n{}{marker}\n", if has_entities { "charset=\"UTF-8\"\n" } else { "" });
    for (state, name) in dfta.states().zip(&names) {
        text += &format!("{name} [shape=\"{}\" label=\"{name}\"]\n", draw::state_shape(dfta, state));
    }
    let label = |letter| format!("[label={}]\n", quote(&alphabet.label(letter).name));
    let (mut edges, mut is_unused) = (String::new(), vec![true; alphabet.len()]);
    for rule in dfta.rules() {
        if let &[tail] = rule.children {
            is_unused[rule.symbol.index()] = false;
            edges += &format!(
                "{} -> {}{}",
                names[tail.index()],
                names[rule.destination.index()],
                label(rule.symbol)
            );
        }
    }
    // DOT declares no alphabet, so a letter without a transition survives only as an edge to the dead state.
    let dead = (0..)
        .map(|n| DEAD.to_owned() + &"_".repeat(n))
        .find(|dead| !names.contains(dead))
        .unwrap_or_default();
    let start = dfta.step(Alphabet::START, &[]).map_or(&dead, |start| &names[start.index()]);
    let unused = alphabet.symbols().skip(1).filter(|letter| is_unused[letter.index()]);
    let dead_edges: String = unused.map(|letter| format!("{start} -> {dead}{}", label(letter))).collect();
    if *start == dead || !dead_edges.is_empty() {
        text += &format!("{dead} [shape=\"circle\" label=\"{dead}\"]\n");
    }
    format!("{text}__start0 -> {start}\n{edges}{dead_edges}}}\n")
}

/// Whether a state's name can stand bare as a node's, also for the tools that read DOT by looking for words in lines.
fn is_node_name(name: &str) -> bool {
    let is_identifier = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.starts_with(|c: char| c.is_ascii_digit());
    let is_keyword = ["node", "edge", "graph", "digraph", "subgraph", "strict"]
        .iter()
        .any(|word| name.eq_ignore_ascii_case(word));
    let misleads = ["__start", "label", "doublecircle"].iter().any(|word| name.contains(word));
    !name.is_empty()
        && (is_identifier || name.chars().all(|c| c.is_ascii_digit()))
        && !is_keyword
        && !misleads
}
