//! Word automata in DOT, as AALpy, AutomataLib and the Automata Wiki write them.

use super::graph::{Graph, Id, Node};
use crate::automaton::State;
use crate::format::draft::Draft;
use crate::format::text::{Result, Scanner, excerpt};
use crate::tree::{Alphabet, Label};

#[derive(Clone, Copy)]
enum Role {
    /// Not a state: its edges point at the start states.
    StartMarker,
    State(State),
}

pub(in crate::format) fn read(mut scanner: Scanner<'_>) -> Result<Draft<'_>> {
    let graph = Graph::read(&mut scanner)?;
    let mut draft = Draft::new(Alphabet::new(1));
    let mut is_bare = vec![true; graph.nodes.len()];
    for edge in &graph.edges {
        is_bare[edge.head] = false;
        is_bare[edge.tail] &= edge.label.is_none_or(|label| label.text().is_empty());
    }
    let roles =
        graph.nodes.iter().zip(is_bare).map(|(node, is_bare)| role(&scanner, node, is_bare, &mut draft));
    let roles = roles.collect::<Result<Vec<Role>>>()?;
    if !graph.edges.iter().any(|edge| matches!(roles[edge.tail], Role::StartMarker)) {
        let message = "no start state: DOT is read as a word automaton, with an edge from `__start0`";
        return Err(scanner.error_at(0, message));
    }
    for edge in &graph.edges {
        let fail = |message: &str| scanner.error_at(edge.offset, message);
        let is_html = edge.label.is_some_and(Id::has_markup);
        match (roles[edge.tail], roles[edge.head]) {
            (_, Role::StartMarker) => return Err(fail("this edge leads to the start marker")),
            (Role::StartMarker, Role::State(head)) => draft.add_rule(Alphabet::START, &[], head, edge.offset),
            _ if is_html => return Err(fail("this label is HTML, not a letter")),
            (Role::State(tail), Role::State(head)) => {
                let letter = edge.label.map(Id::text).filter(|letter| !letter.is_empty());
                let letter =
                    letter.ok_or_else(|| fail("this edge has no label, which would be its letter"))?;
                let symbol = draft.symbol(Label::ranked(letter, 1))?;
                draft.add_rule(symbol, &[tail], head, edge.offset);
            }
        }
    }
    let mut letters = draft.alphabet().labels()[1..].iter().map(|label| &label.name);
    if !draft.nfta.accepting.contains(&true)
        && letters.len() > 0
        && letters.all(|letter| letter.contains('/'))
    {
        let message = "no state accepts and every label has a `/`: this is a Mealy machine, not an acceptor";
        return Err(scanner.error_at(0, message));
    }
    Ok(draft)
}

/// `is_bare` says that no edge reaches the node and no labelled edge leaves it.
fn role<'a>(scanner: &Scanner<'_>, node: &Node<'a>, is_bare: bool, draft: &mut Draft<'a>) -> Result<Role> {
    let text =
        |value: Option<Id<'_>>| value.map(|value| value.text().to_ascii_lowercase()).unwrap_or_default();
    let (shape, style) = (text(node.attributes.shape), text(node.attributes.style));
    let is_hidden = ["none", "plain", "plaintext", "point"].contains(&&*shape) || style.contains("invis");
    if node.name.starts_with("__start") || is_hidden && is_bare {
        return Ok(Role::StartMarker);
    } else if shape.contains("octagon") || shape.contains("record") || style.contains("dashed") {
        let message = format!(
            "node {} is drawn as in a cache or a Moore machine: states are circles, double if they accept",
            excerpt(&node.name)
        );
        return Err(scanner.error_at(node.offset, message));
    }
    let state = draft.state(node.name.clone());
    if shape == "doublecircle" || text(node.attributes.peripheries) == "2" {
        draft.accept(state);
    }
    Ok(Role::State(state))
}
