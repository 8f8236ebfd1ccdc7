//! The DOT language, as far as automata use it: nodes, edges, their attributes and their defaults.

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::format::text::{Result, Scanner};

/// The attributes that carry meaning in an automaton.
#[derive(Clone, Default)]
pub(super) struct Attributes<'a> {
    pub label: Option<Id<'a>>,
    pub shape: Option<Id<'a>>,
    pub style: Option<Id<'a>>,
    pub peripheries: Option<Id<'a>>,
}

/// A name or a value as it stands in the text, with its quotes or angle brackets.
#[derive(Clone, Copy)]
pub(super) struct Id<'a>(&'a str);

pub(super) struct Node<'a> {
    pub name: Cow<'a, str>,
    pub attributes: Attributes<'a>,
    pub offset: usize,
}

pub(super) struct Edge<'a> {
    pub tail: usize,
    pub head: usize,
    pub label: Option<Id<'a>>,
    pub offset: usize,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
    numbers: HashMap<Cow<'a, str>, usize>,
}

#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

/// The deepest nesting of subgraphs.
const MAX_DEPTH: usize = 100;

/// Whether a text starts like a graph.
pub(in crate::format) fn is_dot(mut scanner: Scanner<'_>) -> bool {
    let is_graph =
        id(&mut scanner).is_ok_and(|id| ["strict", "digraph", "graph"].iter().any(|word| id.is(word)));
    is_graph && scanner.rest().contains('{')
}

impl<'a> Graph<'a> {
    pub fn read(scanner: &mut Scanner<'a>) -> Result<Self> {
        let start = *skip_space(scanner)?;
        let mut keyword = id(scanner).map_err(|_| start.expected("`digraph`"))?;
        if keyword.is("strict") {
            keyword = id(scanner)?;
        }
        if !keyword.is("digraph") {
            return Err(start.expected("`digraph`"));
        }
        // AALpy writes a file's stem as the name, unquoted whatever it holds.
        if skip_space(scanner)?.sees("\"") {
            id(scanner)?;
        } else {
            scanner.take_while(|c| !matches!(c, '{' | '\n' | '\r'));
        }
        skip_space(scanner)?.expect("{")?;

        let mut graph = Self::default();
        let mut scopes = vec![Defaults::default()];
        while let depth = scopes.len()
            && let Some(defaults) = scopes.last_mut()
        {
            if depth > MAX_DEPTH {
                return Err(scanner.error(format!("subgraphs are nested more than {MAX_DEPTH} deep")));
            } else if skip_space(scanner)?.eat("}") {
                scopes.pop();
            } else if scanner.eat("{") {
                let inherited = defaults.clone();
                scopes.push(inherited);
            } else if scanner.is_done() {
                return Err(scanner.expected("`}`"));
            } else if !scanner.eat(";") {
                graph.statement(scanner, defaults)?;
            }
        }
        skip_space(scanner)?.eat(";");
        if skip_space(scanner)?.is_done() { Ok(graph) } else { Err(scanner.expected("the end of the file")) }
    }

    fn statement(&mut self, scanner: &mut Scanner<'a>, defaults: &mut Defaults<'a>) -> Result<()> {
        let start = *scanner;
        let first = id(scanner)?;
        if first.is("node") {
            attributes(scanner, &mut defaults.node)
        } else if first.is("edge") {
            attributes(scanner, &mut defaults.edge)
        } else if first.is("graph") {
            attributes(scanner, &mut Attributes::default())
        } else if first.is("subgraph") {
            if skip_space(scanner)?.sees("{") { Ok(()) } else { id(scanner).map(drop) }
        } else if skip_space(scanner)?.eat("=") {
            id(scanner).map(drop)
        } else {
            *scanner = start;
            self.nodes_or_edges(scanner, defaults)
        }
    }

    /// Reads `a, b [...]` or `a -> b -> c [...]`.
    fn nodes_or_edges(&mut self, scanner: &mut Scanner<'a>, defaults: &Defaults<'a>) -> Result<()> {
        let offset = scanner.offset;
        let mut nodes = vec![self.node(scanner, defaults)?];
        let joint = if scanner.sees("->") { "->" } else { "," };
        while scanner.eat(joint) {
            nodes.push(self.node(scanner, defaults)?);
        }
        let mut given = Attributes::default();
        attributes(scanner, &mut given)?;
        if joint == "->" {
            let label = given.label.or(defaults.edge.label);
            let edge = |ends: &[usize]| Edge { tail: ends[0], head: ends[1], label, offset };
            self.edges.extend(nodes.windows(2).map(edge));
            return Ok(());
        }
        for node in nodes {
            let old = &mut self.nodes[node].attributes;
            old.shape = given.shape.or(old.shape);
            old.style = given.style.or(old.style);
            old.peripheries = given.peripheries.or(old.peripheries);
        }
        Ok(())
    }

    /// Reads a node's name and port. Its first mention gives it the defaults.
    fn node(&mut self, scanner: &mut Scanner<'a>, defaults: &Defaults<'a>) -> Result<usize> {
        let offset = skip_space(scanner)?.offset;
        let name = id(scanner)?.text();
        while skip_space(scanner)?.eat(":") {
            id(scanner)?;
        }
        Ok(*self.numbers.entry(name).or_insert_with_key(|name| {
            self.nodes.push(Node { name: name.clone(), attributes: defaults.node.clone(), offset });
            self.nodes.len() - 1
        }))
    }
}

fn attributes<'a>(scanner: &mut Scanner<'a>, into: &mut Attributes<'a>) -> Result<()> {
    while skip_space(scanner)?.eat("[") {
        while !skip_space(scanner)?.eat("]") {
            let key = id(scanner).map_err(|_| scanner.expected("an attribute or `]`"))?;
            skip_space(scanner)?.expect("=")?;
            let value = Some(id(scanner)?);
            match key.text().to_ascii_lowercase().as_str() {
                "label" => into.label = value,
                "shape" => into.shape = value,
                "style" => into.style = value,
                "peripheries" => into.peripheries = value,
                _ => {}
            }
            let _ = skip_space(scanner)?.eat(",") || scanner.eat(";");
        }
    }
    Ok(())
}

fn skip_space<'s, 'a>(scanner: &'s mut Scanner<'a>) -> Result<&'s mut Scanner<'a>> {
    scanner.skip_space(&["//", "#"], Some(("/*", "*/")))
}

fn id<'a>(scanner: &mut Scanner<'a>) -> Result<Id<'a>> {
    let rest = skip_space(scanner)?.rest();
    let (mut depth, mut is_escaped) = (0, false);
    let length = match scanner.peek() {
        Some('"') => {
            let closes = |c| {
                let closes = c == '"' && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            };
            rest[1..].find(closes).ok_or_else(|| scanner.error("this quote is never closed"))? + 2
        }
        Some('<') => {
            let closes = |c| {
                depth += i64::from(c == '<') - i64::from(c == '>');
                depth == 0
            };
            rest.find(closes).ok_or_else(|| scanner.error("this `<` is never closed"))? + 1
        }
        _ => {
            let sign =
                usize::from(rest.starts_with('-') && rest[1..].starts_with(|c: char| c.is_ascii_digit()));
            let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.' || c > '\u{7f}';
            sign + rest[sign..].find(|c| !is_part(c) || c.is_whitespace()).unwrap_or(rest.len() - sign)
        }
    };
    if length == 0 { Err(scanner.expected("a name")) } else { Ok(Id(scanner.take(length))) }
}

impl<'a> Id<'a> {
    /// Whether it is this keyword.
    fn is(self, keyword: &str) -> bool {
        self.0.eq_ignore_ascii_case(keyword)
    }

    /// Whether it is HTML with elements, and so more than text.
    pub fn has_markup(self) -> bool {
        self.0.strip_prefix('<').is_some_and(|inside| inside.contains('<'))
    }

    /// The text that it stands for.
    pub fn text(self) -> Cow<'a, str> {
        const ENTITIES: [(&str, &str); 4] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
        let inside = || &self.0[1..self.0.len() - 1];
        match self.0.as_bytes()[0] {
            b'"' if self.0.contains('\\') => unescape(inside()).into(),
            b'"' => inside().into(),
            b'<' => {
                ENTITIES.iter().fold(inside().to_owned(), |text, (from, to)| text.replace(from, to)).into()
            }
            _ => self.0.into(),
        }
    }
}

fn unescape(escaped: &str) -> String {
    let mut text = String::new();
    let mut chars = escaped.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && "\"\\nr\n\r".contains(*next)) {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            // A backslash joins two lines.
            Some('\n' | '\r') => drop(chars.next_if_eq(&'\n')),
            Some(literal) => text.push(literal),
        }
    }
    text
}
