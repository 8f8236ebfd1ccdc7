//! The DOT language, as far as automata use it: nodes, edges, subgraphs, attributes and their defaults.
//!
//! The parsers on crates.io recurse on subgraphs, give no places for later errors or lack parts of the language.

use std::borrow::Cow;
use std::rc::Rc;

use hashbrown::HashMap;

use super::tokens::{Id, id, skip_space};
use crate::format::text::{ErrorKind, FormatError, Result, Scanner};

/// The deepest nesting of subgraphs.
const MAX_DEPTH: usize = 100;
/// The most edges that lists, subgraphs and ranges may add to those that a file spells out.
pub(super) const MAX_IMPLIED_EDGES: usize = 3_000_000;

/// The attributes that carry meaning in an automaton.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Label,
    Shape,
    Style,
    Peripheries,
    Direction,
}

const KEYS: [&str; 5] = ["label", "shape", "style", "peripheries", "dir"];

#[derive(Clone, Default)]
pub(super) struct Attributes<'a>([Option<Rc<Id<'a>>>; KEYS.len()]);

pub(super) struct Node<'a> {
    pub name: Cow<'a, str>,
    pub attributes: Attributes<'a>,
    pub offset: usize,
}

pub(super) struct Edge<'a> {
    pub tail: usize,
    pub head: usize,
    pub attributes: Attributes<'a>,
    pub offset: usize,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub name: Cow<'a, str>,
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
    numbers: HashMap<Cow<'a, str>, usize>,
    /// In a strict graph, the one edge between two nodes.
    strict: Option<HashMap<[usize; 2], usize>>,
    /// The named subgraphs, which may be opened again.
    subgraphs: HashMap<Cow<'a, str>, Scope<'a>>,
    implied_edges: usize,
}

/// The graph or a subgraph, while it is read.
#[derive(Default)]
struct Scope<'a> {
    name: Option<Cow<'a, str>>,
    node_defaults: Attributes<'a>,
    edge_defaults: Attributes<'a>,
    members: Vec<usize>,
    /// The statement under way, such as `a -> {b c} -> d`: the nodes between its arrows, and where it starts.
    chain: Vec<Vec<usize>>,
    offset: usize,
}

/// Whether a text starts like a graph.
pub(in crate::format) fn is_dot(mut scanner: Scanner<'_>) -> bool {
    let is_graph =
        id(&mut scanner).is_ok_and(|id| ["strict", "digraph", "graph"].iter().any(|word| id.is(word)));
    is_graph && scanner.rest().contains('{')
}

impl<'a> Attributes<'a> {
    pub fn get(&self, key: Key) -> Option<&Id<'a>> {
        self.0[key as usize].as_deref()
    }

    /// Whether an attribute holds this word, in any letter case.
    pub fn has(&self, key: Key, word: &str) -> bool {
        self.get(key).is_some_and(|id| id.text.len() < 100 && id.text.to_ascii_lowercase().contains(word))
    }

    fn update(&mut self, newer: &Self) {
        self.0
            .iter_mut()
            .zip(&newer.0)
            .filter(|(_, new)| new.is_some())
            .for_each(|(old, new)| old.clone_from(new));
    }

    fn read(scanner: &mut Scanner<'a>) -> Result<Self> {
        let mut attributes = Self::default();
        while skip_space(scanner)?.eat("[") {
            while !skip_space(scanner)?.eat("]") {
                let key = id(scanner).map_err(|_| scanner.expected("an attribute or `]`"))?;
                scanner.expect("=")?;
                let value = id(scanner)?;
                if let Some(known) = KEYS.iter().position(|known| key.text.eq_ignore_ascii_case(known)) {
                    attributes.0[known] = Some(value.into());
                }
                let _ = scanner.eat(",") || scanner.eat(";");
            }
        }
        Ok(attributes)
    }
}

impl<'a> Graph<'a> {
    pub fn read(scanner: &mut Scanner<'a>) -> Result<Self> {
        let (mut graph, mut scope, mut outer) = (Self::default(), Scope::default(), Vec::new());
        graph.header(scanner)?;
        loop {
            let start = *skip_space(scanner)?;
            if scope.chain.is_empty() {
                scope.offset = start.offset;
                if scanner.eat(";") {
                    continue;
                } else if scanner.is_done() {
                    return Err(scanner.expected("`}`"));
                } else if scanner.eat("}") {
                    let Some(parent) = outer.pop() else { break };
                    let members = graph.close(std::mem::replace(&mut scope, parent));
                    graph.count_implied(scanner, members.len().saturating_sub(1))?;
                    graph.continue_chain(scanner, &mut scope, members, false)?;
                    continue;
                }
            }
            let first = if scanner.sees("{") { None } else { Some(id(scanner)?) };
            match first {
                Some(first) if first.is("node") => scope.node_defaults.update(&Attributes::read(scanner)?),
                Some(first) if first.is("edge") => scope.edge_defaults.update(&Attributes::read(scanner)?),
                Some(first) if first.is("graph") => drop(Attributes::read(scanner)?),
                Some(_) if scanner.eat("=") => drop(id(scanner)?),
                Some(first) if !first.is("subgraph") => {
                    *scanner = start;
                    let mut nodes = vec![graph.node(scanner, &scope)?];
                    while scanner.eat(",") {
                        nodes.push(graph.node(scanner, &scope)?);
                    }
                    graph.continue_chain(scanner, &mut scope, nodes, true)?;
                }
                _ if outer.len() == MAX_DEPTH => {
                    return Err(start.error(format_args!("subgraphs are nested more than {MAX_DEPTH} deep")));
                }
                _ => {
                    let inner = graph.open(scanner, &scope)?;
                    outer.push(std::mem::replace(&mut scope, inner));
                }
            }
        }
        skip_space(scanner)?.eat(";");
        if skip_space(scanner)?.is_done() { Ok(graph) } else { Err(scanner.expected("the end of the file")) }
    }

    fn header(&mut self, scanner: &mut Scanner<'a>) -> Result<()> {
        let start = *skip_space(scanner)?;
        let mut keyword = id(scanner).map_err(|_| start.expected("`digraph`"))?;
        if keyword.is("strict") {
            (self.strict, keyword) = (Some(HashMap::new()), id(scanner)?);
        }
        if !keyword.is("digraph") {
            return Err(start.expected("`digraph`"));
        }
        let mut ahead = *scanner;
        match id(&mut ahead) {
            Ok(name) if ahead.sees("{") => (self.name, *scanner) = (name.text, ahead),
            // AALpy writes a file's stem as the name, unquoted whatever it holds.
            _ => drop(scanner.take_while(|c| !matches!(c, '{' | '\n' | '\r'))),
        }
        skip_space(scanner)?.expect("{")
    }

    /// Reads a subgraph's name and its opening brace.
    fn open(&mut self, scanner: &mut Scanner<'a>, parent: &Scope<'a>) -> Result<Scope<'a>> {
        let name = if scanner.sees("{") { None } else { Some(id(scanner)?.text) };
        scanner.expect("{")?;
        let (node_defaults, edge_defaults) = (parent.node_defaults.clone(), parent.edge_defaults.clone());
        let earlier = name.as_ref().and_then(|name| self.subgraphs.remove(name));
        Ok(earlier.unwrap_or(Scope { name, node_defaults, edge_defaults, ..Scope::default() }))
    }

    /// Gives the nodes of a subgraph that has ended.
    fn close(&mut self, mut scope: Scope<'a>) -> Vec<usize> {
        scope.members.sort_unstable();
        scope.members.dedup();
        let members = scope.members.clone();
        self.subgraphs.extend(scope.name.clone().map(|name| (name, scope)));
        members
    }

    /// Adds nodes to the statement under way and, unless an arrow follows, ends it.
    fn continue_chain(
        &mut self,
        scanner: &mut Scanner<'a>,
        scope: &mut Scope<'a>,
        nodes: Vec<usize>,
        is_list: bool,
    ) -> Result<()> {
        scope.members.extend(&nodes);
        scope.chain.push(nodes);
        if skip_space(scanner)?.eat("->") {
            return Ok(());
        }
        let (chain, given) = (std::mem::take(&mut scope.chain), Attributes::read(scanner)?);
        if let [nodes] = &chain[..]
            && is_list
        {
            nodes.iter().for_each(|&node| self.nodes[node].attributes.update(&given));
        }
        for [tails, heads] in chain.array_windows() {
            self.count_implied(scanner, tails.len().saturating_mul(heads.len()).saturating_sub(1))?;
            for [tail, head] in tails.iter().flat_map(|&tail| heads.iter().map(move |&head| [tail, head])) {
                let fresh = self.edges.len();
                let edge =
                    self.strict.as_mut().map_or(fresh, |edges| *edges.entry([tail, head]).or_insert(fresh));
                if edge == fresh {
                    self.edges.push(Edge {
                        tail,
                        head,
                        attributes: scope.edge_defaults.clone(),
                        offset: scope.offset,
                    });
                }
                self.edges[edge].attributes.update(&given);
            }
        }
        Ok(())
    }

    fn count_implied(&mut self, scanner: &Scanner<'_>, edges: usize) -> Result<()> {
        self.implied_edges = self.implied_edges.saturating_add(edges);
        if self.implied_edges <= MAX_IMPLIED_EDGES {
            Ok(())
        } else {
            Err(too_many_edges(scanner.text, scanner.offset))
        }
    }

    /// Reads a node's name and port. Its first mention gives it the defaults.
    fn node(&mut self, scanner: &mut Scanner<'a>, scope: &Scope<'a>) -> Result<usize> {
        let offset = skip_space(scanner)?.offset;
        let name = id(scanner)?.text;
        while scanner.eat(":") {
            id(scanner)?;
        }
        Ok(*self.numbers.entry(name).or_insert_with_key(|name| {
            self.nodes.push(Node { name: name.clone(), attributes: scope.node_defaults.clone(), offset });
            self.nodes.len() - 1
        }))
    }
}

pub(super) fn too_many_edges(text: &str, offset: usize) -> FormatError {
    let message =
        format!("subgraphs, lists and ranges stand for more than the limit of {MAX_IMPLIED_EDGES} edges");
    FormatError::new(ErrorKind::Limit, message).at(text, offset)
}
