//! Word automata in DOT.
//!
//! Programs mark the start with a node `__start…`, and give each edge one letter. Any other file is a drawing by or for
//! people, whose labels may be lists, ranges or ε.

use super::graph::{Edge, Graph, Key, MAX_IMPLIED_EDGES, Node, too_many_edges};
use super::tokens::Spelling;
use super::write::{DEAD, HEADER};
use crate::automaton::State;
use crate::format::draft::Draft;
use crate::format::labels::read_label;
use crate::format::options::ReadOptions;
use crate::format::text::{Result, Scanner, excerpt, is_line_end};
use crate::tree::Alphabet;

struct Reader<'a, 'g> {
    scanner: Scanner<'a>,
    graph: &'g Graph<'a>,
    draft: Draft<'a>,
    /// The state of each node. A node that has none only points at the start states.
    states: Vec<Option<State>>,
    options: ReadOptions,
    is_drawing: bool,
    /// Whether it starts just as our own files do, in which `&lt;` is a letter of four characters.
    has_our_header: bool,
    /// Whether the start is a bold node, as OpenFST draws it.
    is_open_fst: bool,
}

pub(in crate::format) fn read(scanner: Scanner<'_>, options: ReadOptions) -> Result<Draft<'_>> {
    let graph = &Graph::read(&mut { scanner })?;
    if graph.name == "MONA_DFA" && !options.whole_labels {
        let message = "this seems to be MONA's output, whose labels are formulas or bits where X is either: if every label \
                       is one letter, use --whole-labels";
        return Err(scanner.error_at(0, message));
    }
    let lines = scanner.text.split(is_line_end).map(str::trim).filter(|line| !line.is_empty());
    let mut reader = Reader {
        scanner,
        graph,
        draft: Draft::new(Alphabet::new(1)),
        states: Vec::new(),
        options,
        is_drawing: !graph.nodes.iter().any(|node| node.name.starts_with("__start")),
        has_our_header: lines.take(HEADER.len()).eq(HEADER),
        is_open_fst: false,
    };
    reader.add_states()?;
    reader.add_starts()?;
    reader.check_that_it_accepts()?;
    reader.add_transitions()?;
    Ok(reader.draft)
}

impl<'a, 'g> Reader<'a, 'g> {
    fn add_states(&mut self) -> Result<()> {
        // A node that no edge reaches and no labelled edge leaves may be a mere arrow to the start.
        let mut is_bare = vec![true; self.graph.nodes.len()];
        for edge in &self.graph.edges {
            is_bare[edge.head] = false;
            is_bare[edge.tail] &= edge.attributes.get(Key::Label).is_none_or(|label| label.text.is_empty());
        }
        for (Node { name, attributes, offset }, is_bare) in self.graph.nodes.iter().zip(is_bare) {
            let has_shape = |shapes: &[&str]| shapes.iter().any(|shape| attributes.has(Key::Shape, shape));
            let is_hidden = has_shape(&["none", "plain", "point"]) || attributes.has(Key::Style, "invis");
            if name.starts_with("__start") || is_hidden && is_bare {
                self.states.push(None);
                continue;
            } else if has_shape(&["octagon", "record"]) || attributes.has(Key::Style, "dashed") {
                let name = excerpt(name);
                let message = format!(
                    "node {name} is drawn as in a cache or a Moore machine: states are circles, double if they accept"
                );
                return Err(self.scanner.error_at(*offset, message));
            }
            let state = self.draft.state(name.clone());
            self.states.push(Some(state));
            if has_shape(&["doublecircle"])
                || attributes.get(Key::Peripheries).is_some_and(|count| count.text == "2")
            {
                self.draft.accept(state);
            }
        }
        Ok(())
    }

    fn add_starts(&mut self) -> Result<()> {
        for edge in &self.graph.edges {
            match (self.states[edge.tail], self.states[edge.head]) {
                (_, None) => {
                    return Err(self.scanner.error_at(edge.offset, "this edge leads to the start marker"));
                }
                (None, Some(start)) => self.draft.add_rule(Alphabet::START, &[], start, edge.offset),
                _ => {}
            }
        }
        if self.draft.has_rules() {
            return Ok(());
        }
        let mut bold = self
            .state_nodes()
            .filter(|(node, _)| node.attributes.has(Key::Style, "bold"))
            .map(|(_, state)| state);
        let (Some(start), None) = (bold.next(), bold.last()) else {
            let message = "no start state: DOT is read as a word automaton, with an edge from `__start0` or a point, or one bold node";
            return Err(self.scanner.error_at(0, message));
        };
        self.draft.add_rule(Alphabet::START, &[], start, 0);
        self.is_open_fst = true;
        Ok(())
    }

    fn state_nodes(&self) -> impl Iterator<Item = (&'g Node<'a>, State)> {
        self.graph.nodes.iter().zip(&self.states).filter_map(|(node, &state)| Some((node, state?)))
    }

    /// The edges that are transitions, and not the start's or a means of layout.
    fn transitions(&self) -> impl Iterator<Item = (&'g Edge<'a>, [State; 2])> {
        let visible = self.graph.edges.iter().filter(|edge| !edge.attributes.has(Key::Style, "invis"));
        visible.filter_map(|edge| Some((edge, [self.states[edge.tail]?, self.states[edge.head]?])))
    }

    /// Refuses a graph without an accepting state, unless it is plainly an acceptor of the empty language.
    fn check_that_it_accepts(&self) -> Result<()> {
        if self.draft.nfta.accepting.contains(&true) || self.state_nodes().all(|(node, _)| node.name == DEAD)
        {
            return Ok(());
        }
        let all_labels = |test: fn(&str) -> bool| {
            let mut labels =
                self.transitions().filter_map(|(edge, _)| edge.attributes.get(Key::Label)).peekable();
            labels.peek().is_some() && labels.all(|label| test(&label.text))
        };
        let has_output = |node: &Node<'_>| {
            let label = node.attributes.get(Key::Label).map_or("", |label| &label.text);
            !label.is_empty() && label != node.name && label.parse::<u64>().is_err()
        };
        let is_chance = |label: &str| {
            label.rsplit(':').next().is_some_and(|end| end.contains('.') && end.trim().parse::<f64>().is_ok())
        };
        let (offset, reason) = if all_labels(|label| label.contains('/')) {
            (0, " and every label has a `/`: this is a Mealy machine, not an acceptor")
        } else if all_labels(is_chance) {
            (
                0,
                " and every label has a probability: this seems to be a Markov chain or decision process, not an acceptor",
            )
        } else if let Some((node, _)) = self.state_nodes().find(|(node, _)| has_output(node)) {
            (
                node.offset,
                ", and the labels of the nodes are not read: this seems to be a Moore machine, or to say in its labels what accepts",
            )
        } else if self.is_drawing {
            (0, ", so this does not seem to be an acceptor")
        } else {
            return Ok(());
        };
        let message = format!("no state accepts{reason}. A state accepts if it has `shape=doublecircle`");
        Err(self.scanner.error_at(offset, message))
    }

    fn add_transitions(&mut self) -> Result<()> {
        let mut implied = 0;
        for (edge, [tail, head]) in Vec::from_iter(self.transitions()) {
            let letters =
                self.letters(edge).map_err(|message| self.scanner.error_at(edge.offset, message))?;
            implied += letters.len() - 1;
            if implied > MAX_IMPLIED_EDGES {
                return Err(too_many_edges(self.scanner.text, edge.offset));
            }
            let is_drawn = |direction| self.is_drawing && edge.attributes.has(Key::Direction, direction);
            let ways = [
                (!is_drawn("back")).then_some([tail, head]),
                (is_drawn("back") || is_drawn("both")).then_some([head, tail]),
            ];
            for [from, to] in ways.into_iter().flatten() {
                for letter in &letters {
                    match letter {
                        Some(letter) => self.draft.add_edge(from, letter, to, edge.offset)?,
                        None => self.draft.nfta.add_epsilon(from, to),
                    }
                }
            }
        }
        Ok(())
    }

    /// The letters of an edge, with `None` for the empty word.
    fn letters(&self, edge: &Edge<'_>) -> Result<Vec<Option<String>>, String> {
        let label = edge.attributes.get(Key::Label).filter(|label| !label.text.is_empty());
        let label = label.ok_or("this edge has no label, which would be its letter")?;
        if label.has_markup() {
            return Err("this label is HTML, not a letter".to_owned());
        }
        let text = if self.has_our_header && label.spelling != Spelling::Html {
            label.text.as_ref().into()
        } else {
            label.shown()
        };
        let other = |kind| {
            format!(
                "the label {} seems to be that of {kind}; if it is one letter, use --whole-labels",
                excerpt(&text)
            )
        };
        let operation = text.split_once('/').map_or("", |(_, operation)| operation.trim_start());
        if self.options.whole_labels || self.has_our_header {
        } else if operation.starts_with("push(") || operation.starts_with("pop(") {
            return Err(other("a pushdown automaton"));
        } else if self.is_open_fst && text.len() > 1 && text.contains(':') {
            return Err(other("a transducer"));
        } else if self.is_drawing {
            return read_label(&text);
        }
        Ok(vec![Some(text.into_owned())])
    }
}
