//! Answering membership batches, by tables wherever a symbol's tuples of states are few.

use hashbrown::HashMap;

use crate::automaton::{Dfta, State};
use crate::tree::{Batch, Column, Symbol};

/// The answers to a [`Batch`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answers {
    /// Whether each tree is in the language, in the batch's order.
    pub members: Vec<bool>,
    /// The unfolded sizes of the trees together (letters, for words), saturating at the largest `i64`.
    pub nodes: u64,
}

/// The entries that the tables of any automaton may have, and how many more each rule earns.
const BASE_ENTRIES: usize = 1 << 18;
const ENTRIES_PER_RULE: usize = 16;

/// Where sizes saturate. Two of them and one more node still fit in a `u64`.
const MAX_NODES: u64 = i64::MAX as u64;

/// A state's number plus one; 0 is the dead state.
type Code = u32;

/// What a node of a batch evaluates to.
#[derive(Clone, Copy, Debug, Default)]
struct Value {
    code: Code,
    size: u64,
}

/// How to evaluate a symbol.
#[derive(Clone, Copy, Debug)]
struct Plan {
    rank: usize,
    /// Where its table starts, if it has one.
    table: Option<usize>,
    /// Present for a symbol with a table and a rank of at most 2. Such a node always reads the last two children
    /// listed, so that no branch depends on its rank. These are the factor for the left one's code, and masks for the
    /// right one's code and both sizes. They are 0 where the child belongs to an earlier node.
    weights: Option<[Value; 2]>,
}

#[derive(Debug)]
pub(crate) struct Evaluator {
    /// The number of codes.
    base: usize,
    plans: Vec<Plan>,
    /// All tables. A symbol's table gives the code reached, at the [`table_offset`] of the children's codes.
    entries: Vec<Code>,
    accepting: Vec<bool>,
}

impl Evaluator {
    pub fn new(dfta: &Dfta) -> Self {
        let (alphabet, base) = (dfta.alphabet(), dfta.state_count() + 1);
        let mut symbols: Vec<Symbol> = alphabet.symbols().collect();
        symbols.sort_by_key(|&symbol| alphabet.rank(symbol));
        let plan = |symbol| Plan { rank: alphabet.rank(symbol), table: None, weights: None };
        let (mut plans, mut used) = (Vec::from_iter(alphabet.symbols().map(plan)), 0);
        for symbol in symbols {
            let room = BASE_ENTRIES + ENTRIES_PER_RULE * dfta.rule_count() - used;
            let Some(size) = base.checked_pow(alphabet.rank(symbol) as u32).filter(|&size| size <= room)
            else {
                break;
            };
            let plan = &mut plans[symbol.index()];
            plan.table = Some(used);
            let [left, right] = [base as u32, u32::MAX].map(|code| Value { code, size: u64::MAX });
            let foreign = Value::default();
            plan.weights = [[foreign, foreign], [foreign, right], [left, right]].get(plan.rank).copied();
            used += size;
        }
        let mut entries = vec![0; used];
        for rule in dfta.rules() {
            if let Some(start) = plans[rule.symbol.index()].table {
                entries[start + table_offset(base, rule.children.iter().map(|child| child.0 + 1))] =
                    rule.destination.0 + 1;
            }
        }
        let accepting = std::iter::once(false).chain(dfta.states().map(|s| dfta.is_accepting(s))).collect();
        Self { base, plans, entries, accepting }
    }

    pub fn answer(&self, dfta: &Dfta, batch: &Batch, shortcuts: bool) -> Answers {
        let nodes = self.run(dfta, batch);
        let mut answers = Answers { members: Vec::with_capacity(batch.len()), nodes: 0 };
        for column in &batch.columns {
            self.answer_column(dfta, &nodes, column, shortcuts, &mut answers);
        }
        answers.nodes = answers.nodes.min(MAX_NODES);
        answers
    }

    /// The code and the unfolded size of each node.
    fn run(&self, dfta: &Dfta, batch: &Batch) -> Vec<Value> {
        let (mut nodes, mut buffer, mut end) = (vec![Value::default(); batch.symbols.len()], Vec::new(), 0);
        for (node, &symbol) in batch.symbols.iter().enumerate() {
            let plan = &self.plans[symbol as usize];
            end += plan.rank;
            let (code, size) = match (plan.table, &plan.weights, &batch.children[..end]) {
                (Some(start), Some([first, second]), &[.., left, right]) => {
                    let (left, right) = (nodes[left as usize], nodes[right as usize]);
                    let entry = start
                        + left.code as usize * first.code as usize
                        + (right.code & second.code) as usize;
                    (self.entries[entry], 1 + (left.size & first.size) + (right.size & second.size))
                }
                (_, _, listed) => {
                    let children = listed[end - plan.rank..].iter().map(|&child| nodes[child as usize]);
                    let size = children.clone().fold(1, |sum, child| child.size.saturating_add(sum));
                    (self.step(dfta, Symbol(symbol), children.map(|child| child.code), &mut buffer), size)
                }
            };
            nodes[node] = Value { code, size: size.min(MAX_NODES) };
        }
        nodes
    }

    /// With `shortcuts`, it runs the context once for each state that reaches its hole, and stops at the dead state.
    fn answer_column(
        &self,
        dfta: &Dfta,
        nodes: &[Value],
        column: &Column,
        shortcuts: bool,
        answers: &mut Answers,
    ) {
        let (frames, node) = (column.frames(dfta.alphabet()), |&node: &u32| nodes[node as usize]);
        let siblings =
            frames.clone().flat_map(|(_, _, siblings)| siblings.iter().map(|n| node(n).size).chain([1]));
        let around = siblings.fold(0, u64::saturating_add);
        let mut buffer = Vec::new();
        let mut accepts = |inner: Code| {
            let root = frames.clone().try_fold(inner, |inner, (symbol, hole, siblings)| {
                let (left, right) = siblings.split_at(hole);
                let code = |sibling| node(sibling).code;
                let children = left.iter().map(code).chain([inner]).chain(right.iter().map(code));
                Some(self.step(dfta, symbol, children, &mut buffer)).filter(|&code| code != 0 || !shortcuts)
            });
            self.accepting[root.unwrap_or(0) as usize]
        };
        let (mut known, shared) =
            (HashMap::new(), shortcuts && column.trees.len() > 1 && !column.frames.is_empty());
        for Value { code, size } in column.trees.iter().map(node) {
            let member =
                if shared { *known.entry(code).or_insert_with(|| accepts(code)) } else { accepts(code) };
            answers.members.push(member);
            let size = size.saturating_add(around) - dfta.alphabet().hidden_nodes() as u64;
            answers.nodes = answers.nodes.saturating_add(size);
        }
    }

    #[inline]
    fn step(
        &self,
        dfta: &Dfta,
        symbol: Symbol,
        children: impl Iterator<Item = Code>,
        buffer: &mut Vec<State>,
    ) -> Code {
        match self.plans[symbol.index()].table {
            Some(start) => self.entries[start + table_offset(self.base, children)],
            None => {
                let children = children.map(|code| code.checked_sub(1).map(State));
                dfta.step_over(symbol, children, buffer).map_or(0, |state| state.0 + 1)
            }
        }
    }
}

/// The number whose digits are these codes.
#[inline]
fn table_offset(base: usize, digits: impl Iterator<Item = Code>) -> usize {
    digits.fold(0, |number, digit| number * base + digit as usize)
}
