//! A grammar taken apart into steps with at most two inputs, on which parsing and listing yields are simple.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::categories::{Grammar, Production};
use crate::automaton::Dfta;
use crate::collections::Groups;
use crate::tree::{Alphabet, Symbol};

/// How a step makes a string, which may have one gap, from those of its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// The name of a leaf, and so no letter for the empty leaf.
    Leaf(Symbol),
    /// A gap alone.
    Gap,
    /// The one input as it is.
    Copy,
    /// The first input, then the second.
    Concatenate,
    /// The first input, with the second in its gap.
    Wrap,
}

/// One way to derive the strings of a node.
pub(crate) struct Step {
    pub result: usize,
    pub operation: Operation,
    pub inputs: SmallVec<[usize; 2]>,
    /// A derivation of a node stands for a list of trees: those of its inputs, one after the other. If the step has a
    /// leaf symbol, that leaf goes first. If it has another, the list is that symbol's children, in preorder of its shape.
    pub symbol: Option<Symbol>,
}

/// Its nodes are numbers: first the categories, then the same without their leaves, then the parts of productions.
pub(crate) struct BinaryGrammar {
    pub nodes: usize,
    pub steps: Vec<Step>,
    pub starts: Vec<usize>,
    /// For each node, whether some step reads it.
    pub is_read: Vec<bool>,
    /// Productions share their equal parts.
    parts: HashMap<(Operation, [usize; 2]), usize>,
}

impl BinaryGrammar {
    /// The grammar of an automaton of dimension 2 or 3.
    pub fn new(dfta: &Dfta) -> Self {
        let grammar = Grammar::new(dfta);
        let (count, starts) = (grammar.categories.len(), grammar.starts.clone());
        let mut binary =
            Self { nodes: 2 * count, steps: Vec::new(), starts, is_read: Vec::new(), parts: HashMap::new() };
        for &number in &grammar.top_down {
            let category = &grammar.categories[number];
            let inner = if category.has_gap { count + number } else { number };
            if category.has_gap {
                binary.add(number, Operation::Copy, smallvec![inner], None);
            }
            for production @ &Production { symbol, .. } in &category.productions {
                if production.children.is_empty() {
                    let operation = if category.has_gap { Operation::Gap } else { Operation::Leaf(symbol) };
                    binary.add(number, operation, smallvec![], Some(symbol));
                } else {
                    let body = binary.body(dfta.alphabet(), &grammar, production);
                    binary.add(inner, Operation::Copy, smallvec![body], Some(symbol));
                }
            }
        }
        binary.is_read = vec![false; binary.nodes];
        binary.steps.iter().flat_map(|step| &step.inputs).for_each(|&node| binary.is_read[node] = true);
        binary
    }

    /// For each node, the steps that read it, each with the position of that input.
    pub fn uses(&self) -> Groups<(usize, usize)> {
        let reads = self.steps.iter().enumerate();
        let reads = reads
            .flat_map(|(id, step)| step.inputs.iter().zip(0..).map(move |(&node, side)| (node, (id, side))));
        Groups::new(self.nodes, reads)
    }

    fn add(
        &mut self,
        result: usize,
        operation: Operation,
        inputs: SmallVec<[usize; 2]>,
        symbol: Option<Symbol>,
    ) {
        self.steps.push(Step { result, operation, inputs, symbol });
    }

    /// The node for the children of a production.
    fn body(&mut self, alphabet: &Alphabet, grammar: &Grammar, production: &Production) -> usize {
        if alphabet.dimension() == 2 {
            return self.sequence(production.children.iter().copied()).expect("the production has children");
        }
        let mut nodes = production.children.clone();
        for (point, below) in alphabet.label(production.symbol).shape.children().iter().enumerate().rev() {
            let Some(inside) = self.sequence(below.iter().map(|&child| nodes[child])) else { continue };
            let (category, fresh) = (nodes[point], self.nodes);
            nodes[point] = self.part(Operation::Wrap, [grammar.categories.len() + category, inside]);
            // Wrapping a gap alone changes nothing, so a parser need not guess where that gap is.
            let leaf =
                || grammar.categories[category].productions.iter().find(|leaf| leaf.children.is_empty());
            if nodes[point] == fresh
                && let Some(leaf) = leaf()
            {
                self.add(fresh, Operation::Copy, smallvec![inside], Some(leaf.symbol));
            }
        }
        nodes[0]
    }

    fn sequence(&mut self, nodes: impl Iterator<Item = usize>) -> Option<usize> {
        nodes.reduce(|left, right| self.part(Operation::Concatenate, [left, right]))
    }

    fn part(&mut self, operation: Operation, inputs: [usize; 2]) -> usize {
        let node = *self.parts.entry((operation, inputs)).or_insert(self.nodes);
        if node == self.nodes {
            self.nodes += 1;
            self.add(node, operation, inputs.into(), None);
        }
        node
    }
}
