//! The one syntax of shapes, terms and left-hand sides.
//!
//! ```text
//! term  := atom group* [ "," term ]      the comma leads to the successor in dimension 1
//! group := "(" term ")"                  the successor in dimension 2
//!        | "(" k ":" term ")"            the successor in dimension k
//!        | "[" term "]"                  the children, listed in level order
//! atom  := "." | name ("^" k)*
//! ```

use std::borrow::Cow;
use std::str::FromStr;

use super::name::EMPTY_WORD;
use crate::format::text::{ErrorKind, FormatError, Result, Scanner};
use crate::tree::{Alphabet, Link, Shape, Structure};

/// The most nodes that a tree may have to be read or written as a term.
pub(super) const MAX_TERM_NODES: u64 = 2_000_000;

/// A node as it was typed.
pub(crate) struct Atom<'a> {
    pub name: Cow<'a, str>,
    pub marks: Vec<u8>,
    pub offset: usize,
    pub is_dot: bool,
    /// Whether it is `ε` without quotes.
    pub is_epsilon: bool,
    /// Whether it stands directly in square brackets, which list children without giving their shape.
    pub is_listed: bool,
}

/// A parsed tree. Nodes are numbered in the order of the text.
pub(crate) struct ParsedTerm<'a> {
    pub nodes: Structure<Atom<'a>>,
    /// Unknown only if none was given and the tree is one node.
    pub dimension: Option<u8>,
}

/// A bracket that is not closed yet.
struct Group {
    owner: usize,
    is_list: bool,
}

impl<'a> ParsedTerm<'a> {
    /// Reads one tree, of a dimension above 1, and the blanks after it. Line ends may stand inside brackets.
    pub fn read(scanner: &mut Scanner<'a>, dimension: Option<u8>) -> Result<Self> {
        let mut term = Self { nodes: Structure::new([read_atom(scanner, false)?]), dimension };
        let mut open: Vec<Group> = Vec::new();
        let mut node = 0;
        loop {
            let adjacent = scanner.sees("[");
            if open.is_empty() {
                scanner.skip_blanks();
            } else {
                skip_space(scanner)?;
            }
            let offset = scanner.offset;
            let k = if scanner.eat("(") {
                if skip_space(scanner)?.eat(")") {
                    continue;
                }
                open.push(Group { owner: node, is_list: false });
                read_group_dimension(scanner)?
            } else if adjacent && scanner.eat("[") {
                open.push(Group { owner: node, is_list: true });
                *term.dimension.get_or_insert(2)
            } else if let Some(group) = open.last() {
                if !scanner.eat(",") {
                    let closing = if group.is_list { "]" } else { ")" };
                    if !scanner.eat(closing) {
                        return Err(scanner.expected(format_args!("`,` or `{closing}`")));
                    }
                    node = group.owner;
                    open.pop();
                    continue;
                }
                1
            } else {
                return Ok(term);
            };
            if term.nodes.len() as u64 == MAX_TERM_NODES {
                let message = format!("the term has more than the limit of {MAX_TERM_NODES} nodes");
                return Err(FormatError::new(ErrorKind::Limit, message).at(scanner.text, offset));
            }
            let link = term.link(node, k).map_err(|message| scanner.error_at(offset, message))?;
            let is_listed = open.last().is_some_and(|group| group.is_list);
            node = term.nodes.push(read_atom(skip_space(scanner)?, is_listed)?, link);
        }
    }

    /// Checks that `node` may get a successor in dimension `k`.
    fn link(&mut self, node: usize, k: u8) -> Result<Option<Link>, String> {
        let dimension = *self.dimension.get_or_insert(k);
        let floor = self.nodes.least_successor_dimension(node, dimension);
        let allowed = if self.nodes.value(node).is_listed { k == 1 || k == dimension } else { k >= floor };
        if k > dimension {
            Err(format!("a tree of dimension {dimension} has no successors in dimension {k}"))
        } else if !allowed && (node == 0 || self.nodes.value(node).is_listed) {
            Err(format!("in dimension {dimension}, children are written `({dimension}: …)` or `[…]`"))
        } else if !allowed {
            Err(format!("the root of a {floor}-dimensional structure has no successor in dimension {k}"))
        } else if self.nodes.successor(node, k).is_some() {
            Err(format!("this node already has a successor in dimension {k}"))
        } else {
            Ok(Some(Link { from: node as u32, dimension: k }))
        }
    }

    /// The dimension or, for one node, the least that its marks allow.
    pub fn least_dimension(&self) -> u8 {
        self.dimension.unwrap_or_else(|| self.nodes.value(0).marks.iter().copied().fold(2, u8::max))
    }

    /// A node's children in level order, and their shape unless they are only listed.
    pub fn children(&self, node: usize) -> (Vec<usize>, Option<Shape>) {
        let dimension = self.least_dimension();
        let listed = self.nodes.successor(node, dimension).filter(|&first| self.nodes.value(first).is_listed);
        let order = match listed {
            Some(first) => self.nodes.level_order(first, 1),
            None => self.nodes.children(node, dimension),
        };
        let is_known = listed.is_none() || dimension == 2 || order.len() == 1;
        (order.iter().map(|&(child, _)| child).collect(), is_known.then(|| shape_of(&order)))
    }

    /// The first atom, from node number `from` on, that is not a plain dot.
    pub fn first_name(&self, from: usize) -> Option<&Atom<'a>> {
        let mut atoms = (from..self.nodes.len()).map(|node| self.nodes.value(node));
        atoms.find(|atom| !atom.is_dot || !atom.marks.is_empty())
    }
}

fn shape_of(order: &[(usize, Option<Link>)]) -> Shape {
    Shape::of(order.iter().map(|&(_, link)| link))
}

/// Skips white space and `#` comments.
pub(crate) fn skip_space<'s, 'a>(scanner: &'s mut Scanner<'a>) -> Result<&'s mut Scanner<'a>> {
    scanner.skip_space(&["#"], None)
}

fn read_atom<'a>(scanner: &mut Scanner<'a>, is_listed: bool) -> Result<Atom<'a>> {
    let offset = scanner.offset;
    let name = scanner.name("a name")?;
    let [is_dot, is_epsilon] = [".", EMPTY_WORD].map(|bare| &scanner.text[offset..scanner.offset] == bare);
    let mut marks = Vec::new();
    while scanner.eat("^") {
        marks.push(read_dimension(scanner)?);
    }
    marks.sort_unstable();
    Ok(Atom { name, marks, offset, is_dot, is_epsilon, is_listed })
}

/// The `k:` after an opening parenthesis, or 2 without it.
fn read_group_dimension(scanner: &mut Scanner<'_>) -> Result<u8> {
    let mut ahead = *scanner;
    if ahead.take_while(|c| c.is_ascii_digit()).is_empty() || !ahead.skip_blanks().eat(":") {
        return Ok(2);
    }
    let offset = scanner.offset;
    let dimension = read_dimension(scanner)?;
    *scanner = ahead;
    if dimension == 1 {
        return Err(scanner.error_at(offset, "a successor in dimension 1 follows a comma"));
    }
    Ok(dimension)
}

pub(crate) fn read_dimension(scanner: &mut Scanner<'_>) -> Result<u8> {
    let offset = scanner.offset;
    let number = scanner.number("a dimension")?;
    Alphabet::check_dimension(number).map_err(|error| scanner.error_at(offset, error))
}

impl FromStr for Shape {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self> {
        let mut scanner = Scanner::new(text);
        if scanner.skip_blanks().is_done() {
            return Ok(Self::row(0));
        } else if text.split(',').all(|node| node.trim() == ".") {
            return Ok(Self::row(text.split(',').count() as u32));
        }
        let term = ParsedTerm::read(&mut scanner, None)?;
        if let Some(atom) = term.first_name(0) {
            Err(scanner.error_at(atom.offset, "a shape has a dot for each node"))
        } else if let Some(offset) = scanner.text.find('[') {
            Err(scanner.error_at(offset, "a shape has no square brackets"))
        } else if !scanner.is_done() {
            Err(scanner.expected("the end of the shape"))
        } else {
            Ok(shape_of(&term.nodes.level_order(0, term.dimension.unwrap_or(0))))
        }
    }
}
