//! Finding a tree for a sentence, by a bottom-up chart parser. It takes O(n³) steps in dimension 2 and O(n⁶) in dimension 3.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::automaton::Dfta;
use crate::grammar::{BinaryGrammar, Grammar, Operation};
use crate::limit::{LimitError, check_limit};
use crate::tree::{Alphabet, Forest, Tree};

const MAX_ITEMS: usize = 5_000_000;
const MAX_STEPS: usize = 200_000_000;

/// Why a sentence was not parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
#[non_exhaustive]
pub enum ParseError {
    #[error("sentences are parsed only in dimensions 2 and 3, and without the foot mark ^2")]
    Unsupported,
    #[error("the sentence is too long or too ambiguous: parsing it passes {0}")]
    TooLong(LimitError),
}

/// The letters from the first position up to the second.
type Span = [u32; 2];

/// A node derives a span of the sentence, but for a gap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    node: usize,
    span: Span,
    gap: Option<Span>,
}

/// The first way found to an item: a step, and the items of its inputs.
#[derive(Clone, Copy)]
struct Origin {
    step: u32,
    inputs: [u32; 2],
}

/// What the two inputs of a step must agree on: the position where they meet, or the gap that one fills.
type Joint = (Operation, Span);

/// The visited items, by their node and joint.
type Partners = HashMap<(usize, Joint), SmallVec<[u32; 2]>>;

#[derive(Default)]
struct Chart {
    items: Vec<(Item, Origin)>,
    known: HashSet<Item>,
    /// Those for the first input of a step, and those for the second.
    partners: [Partners; 2],
    steps: usize,
}

/// Adds to `forest` an accepted tree whose string yield is `sentence`, if there is one.
///
/// ```
/// use arboracle_automata::{Forest, format, yields};
///
/// let grammar = format::parse_automaton("pairs.y", "%% s: 'a' s 'b' | %empty;", None)?;
/// let mut forest = Forest::new();
/// let tree = yields::parse(&grammar, &["a", "b"], &mut forest)?.expect("the grammar derives it");
/// assert_eq!(format::write_term(grammar.alphabet(), &forest, tree)?, "_(a,ε,b)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse(
    dfta: &Dfta,
    sentence: &[impl AsRef<str>],
    forest: &mut Forest,
) -> Result<Option<Tree>, ParseError> {
    if dfta.alphabet().dimension() == 1 || !Grammar::exists_for(dfta.alphabet()) {
        return Err(ParseError::Unsupported);
    }
    let (grammar, mut chart) = (BinaryGrammar::new(dfta), Chart::default());
    let sentence: Vec<&str> = sentence.iter().map(AsRef::as_ref).collect();
    let whole =
        chart.seed(dfta.alphabet(), &grammar, &sentence).and_then(|whole| chart.fill(&grammar, whole));
    Ok(whole.map_err(ParseError::TooLong)?.map(|item| chart.tree(dfta.alphabet(), &grammar, item, forest)))
}

impl Item {
    fn joint(self, operation: Operation, side: usize) -> Joint {
        match (operation, side) {
            (Operation::Wrap, 0) => {
                (operation, self.gap.expect("only strings with a gap are wrapped around others"))
            }
            (Operation::Wrap, _) => (operation, self.span),
            _ => (operation, [self.span[1 - side]; 2]),
        }
    }
}

impl Chart {
    fn add(&mut self, item: Item, step: usize, inputs: [u32; 2]) -> Result<(), LimitError> {
        if self.known.insert(item) {
            self.items.push((item, Origin { step: step as u32, inputs }));
        }
        self.steps += 1;
        check_limit(self.items.len(), MAX_ITEMS, "partial parses")
    }

    /// Adds the items of the steps without inputs, and gives the span of the sentence.
    fn seed(
        &mut self,
        alphabet: &Alphabet,
        grammar: &BinaryGrammar,
        sentence: &[&str],
    ) -> Result<Span, LimitError> {
        check_limit(sentence.len(), MAX_ITEMS, "words")?;
        let (length, mut spans) = (sentence.len() as u32, HashMap::<&str, Vec<Span>>::new());
        (0..).zip(sentence).for_each(|(at, word)| spans.entry(word).or_default().push([at, at + 1]));
        spans.insert("", (0..=length).map(|at| [at, at]).collect());
        for (id, step) in grammar.steps.iter().enumerate() {
            let mut add = |span, gap| self.add(Item { node: step.result, span, gap }, id, [0; 2]);
            if let Operation::Leaf(symbol) = step.operation {
                let mut spans = spans.get(alphabet.label(symbol).letter()).into_iter().flatten();
                spans.try_for_each(|&span| add(span, None))?;
            } else if step.operation == Operation::Gap && grammar.is_read[step.result] {
                let mut gaps = (0..=length).flat_map(|from| (from..=length).map(move |to| [from, to]));
                gaps.try_for_each(|gap| add(gap, Some(gap)))?;
            }
        }
        Ok([0, length])
    }

    /// Combines items until one of a start covers `whole`.
    fn fill(&mut self, grammar: &BinaryGrammar, whole: Span) -> Result<Option<usize>, LimitError> {
        let (uses, starts) = (grammar.uses(), HashSet::<&usize>::from_iter(&grammar.starts));
        let mut next = 0;
        while let Some(&(item, _)) = self.items.get(next) {
            if item.span == whole && starts.contains(&item.node) {
                return Ok(Some(next));
            }
            for &(id, side) in &uses[item.node] {
                let (node, operation, inputs) =
                    (grammar.steps[id].result, grammar.steps[id].operation, &grammar.steps[id].inputs);
                self.steps += 1;
                if operation == Operation::Copy {
                    self.add(Item { node, ..item }, id, [next as u32; 2])?;
                    continue;
                }
                let joint = item.joint(operation, side);
                let own = self.partners[side].entry((item.node, joint)).or_default();
                own.extend((own.last() != Some(&(next as u32))).then_some(next as u32));
                for partner in
                    self.partners[1 - side].get(&(inputs[1 - side], joint)).cloned().unwrap_or_default()
                {
                    let inputs = if side == 0 { [next as u32, partner] } else { [partner, next as u32] };
                    let [first, second] = inputs.map(|input| self.items[input as usize].0);
                    let (span, gap) = match operation {
                        Operation::Wrap => (first.span, second.gap),
                        _ => ([first.span[0], second.span[1]], first.gap.or(second.gap)),
                    };
                    self.add(Item { node, span, gap }, id, inputs)?;
                }
            }
            check_limit(self.steps, MAX_STEPS, "steps")?;
            next += 1;
        }
        Ok(None)
    }

    /// The tree of an item. An item's inputs are older than it, so one pass down finds them, and one up builds.
    fn tree(&self, alphabet: &Alphabet, grammar: &BinaryGrammar, root: usize, forest: &mut Forest) -> Tree {
        let step = |item: usize| &grammar.steps[self.items[item].1.step as usize];
        let inputs =
            |item: usize| self.items[item].1.inputs[..step(item).inputs.len()].iter().map(|&n| n as usize);
        let mut is_needed = Vec::from_iter((0..=root).map(|item| item == root));
        for item in (0..=root).rev() {
            inputs(item).for_each(|input| is_needed[input] |= is_needed[item]);
        }
        let mut lists = HashMap::<usize, Vec<Tree>>::new();
        for item in (0..=root).filter(|&item| is_needed[item]) {
            let mut list: Vec<Tree> = inputs(item).flat_map(|input| &lists[&input]).copied().collect();
            match step(item).symbol {
                None => {}
                Some(leaf) if alphabet.rank(leaf) == 0 => list.insert(0, forest.add(leaf, &[])),
                Some(symbol) => {
                    let mut children = list.clone();
                    if alphabet.dimension() == 3 {
                        let points = alphabet.label(symbol).shape.preorder();
                        points.into_iter().zip(list).for_each(|(point, tree)| children[point] = tree);
                    }
                    list = vec![forest.add(symbol, &children)];
                }
            }
            lists.insert(item, list);
        }
        lists[&root][0]
    }
}
