//! Every way in which two automata disagree, from their product.

use hashbrown::HashMap;

use super::dfta::{ChildSlot, Dfta};
use super::index::State;
use super::least_trees::{LeastTrees, Measure};
use crate::collections::for_each_tuple;
use crate::limit::{LimitError, check_limit};
use crate::tree::{Forest, Symbol, Tree};

/// The most children that the rules of the product may have in all. A rule counts each time that it is met.
const MAX_WORK: usize = 20_000_000;

/// The state of a tree in each of two automata. `None` is the dead state.
type Pair = [Option<State>; 2];

/// For each pair of states of which exactly one accepts, the smallest tree that reaches both, if there is one.
///
/// The trees are added to `forest`, and listed in the order of [`Forest::compare`].
///
/// # Panics
/// If the alphabets differ. [`on_one_alphabet`](crate::on_one_alphabet) joins them.
pub fn disagreements(automata: [&Dfta; 2], forest: &mut Forest) -> Result<Vec<Tree>, LimitError> {
    assert_eq!(automata[0].alphabet(), automata[1].alphabet(), "the alphabets differ");
    let dfta = Product::build(automata)?.dfta;
    let least = LeastTrees::new(&dfta, Measure::Nodes);
    let (mut trees, mut found) = (HashMap::new(), Vec::new());
    for (&state, &root) in least.order.iter().zip(&least.roots) {
        let (symbol, children) = dfta.lhs(root);
        let tree = forest.add(symbol, &children.iter().map(|child| trees[child]).collect::<Vec<_>>());
        trees.insert(state, tree);
        found.extend(dfta.is_accepting(state).then_some(tree));
    }
    Ok(found)
}

/// The automaton whose states are the reachable pairs, and which accepts where the two automata disagree.
struct Product<'a> {
    automata: [&'a Dfta; 2],
    dfta: Dfta,
    pairs: Vec<Pair>,
    numbers: HashMap<Pair, State>,
    work: usize,
}

impl<'a> Product<'a> {
    /// Only a rule of one of the automata can lead to a pair that is not dead in both. So each new pair is put into
    /// the rules that read one of its states, beside all pairs before it that fit there.
    fn build(automata: [&'a Dfta; 2]) -> Result<Self, LimitError> {
        let alphabet = automata[0].alphabet();
        let dfta = Dfta::new(alphabet.clone());
        let mut product = Self { automata, dfta, pairs: Vec::new(), numbers: HashMap::new(), work: 0 };
        for leaf in alphabet.symbols().filter(|&symbol| alphabet.rank(symbol) == 0) {
            product.add_rule(leaf, &[]);
        }
        let uses = automata.map(Dfta::uses);
        // For each automaton and each of its states, the pairs so far that hold the state.
        let mut holders = automata.map(|dfta| vec![Vec::new(); dfta.state_count()]);
        let mut next = 0;
        while let Some(&pair) = product.pairs.get(next) {
            let newest = [State::at(next)];
            for side in 0..2 {
                let Some(state) = pair[side] else { continue };
                holders[side][state.index()].extend(newest);
                for &ChildSlot { rule, position } in &uses[side][state.index()] {
                    let (symbol, children) = automata[side].lhs(rule);
                    let mut choices: Vec<&[State]> =
                        children.iter().map(|c| &holders[side][c.index()][..]).collect();
                    choices[position as usize] = &newest;
                    product.add_rules(symbol, &choices)?;
                }
            }
            next += 1;
        }
        Ok(product)
    }

    /// Adds a rule for each way to pick one state of the product for each child.
    fn add_rules(&mut self, symbol: Symbol, choices: &[&[State]]) -> Result<(), LimitError> {
        let combinations = choices.iter().map(|choice| choice.len()).fold(1, usize::saturating_mul);
        self.work = self.work.saturating_add(combinations.max(1).saturating_mul(choices.len()));
        check_limit(self.work, MAX_WORK, "steps in the product of two automata")?;
        for_each_tuple(choices, |children| {
            self.add_rule(symbol, &Vec::from_iter(children.iter().map(|&&child| child)));
            Ok(())
        })
    }

    fn add_rule(&mut self, symbol: Symbol, children: &[State]) {
        let mut buffer = Vec::new();
        let pair = [0, 1].map(|side| {
            let children = children.iter().map(|child| self.pairs[child.index()][side]);
            self.automata[side].step_over(symbol, children, &mut buffer)
        });
        if pair != [None, None] {
            let destination = *self.numbers.entry(pair).or_insert_with(|| {
                self.pairs.push(pair);
                self.dfta.add_state(
                    self.automata[0].is_accepting(pair[0]) != self.automata[1].is_accepting(pair[1]),
                )
            });
            self.dfta.set(symbol, children, destination);
        }
    }
}
