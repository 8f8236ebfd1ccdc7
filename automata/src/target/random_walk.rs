//! Random counterexamples: a seeded walk that starts at the smallest one and visits only counterexamples.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::reference::Reference;
use super::witnesses::WitnessBuilder;
use crate::automaton::Dfta;
use crate::tree::{Context, Counterexample, Forest, Tree};

const MOVES: usize = 16;
/// The most rules that one move picks at random.
const GROWTH: usize = 8;

/// Each move cuts the tree in two, and replaces one part by a random one that the target treats alike: a tree
/// of the same state, or a context that accepts that state.
pub(super) fn random_walk(
    reference: &Reference,
    hypothesis: &Dfta,
    start: Counterexample,
    seed: u64,
) -> Counterexample {
    let target = reference.dfta();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // The start chooses the stream, so that one seed does not make the same moves in every round of a run.
    let symbols = start.forest.trees().map(|tree| u64::from(start.forest.symbol(tree).0));
    rng.set_stream(symbols.fold(0, |hash: u64, s| hash.wrapping_mul(1_000_003).wrapping_add(s + 1)));

    let mut witnesses = WitnessBuilder::new(target, reference.witness_index());
    let mut tree = witnesses.forest.import(&start.forest, start.tree);
    let (mut in_target, mut in_hypothesis) = (target.run_all(&witnesses.forest), Vec::new());
    for _ in 0..MOVES {
        let (mut context, mut subtree) = cut(&mut witnesses.forest, tree, &mut rng);
        let Some(state) = in_target[subtree.index()] else { continue };
        let budget = rng.random_range(1..=GROWTH);
        if rng.random() {
            subtree = witnesses.random_tree(state, budget, &mut rng);
        } else {
            context = witnesses.random_context(state, budget, &mut rng);
        }
        let moved = witnesses.forest.plug(context, subtree);
        target.run_on(&witnesses.forest, &mut in_target);
        hypothesis.run_on(&witnesses.forest, &mut in_hypothesis);
        let member = target.is_accepting(in_target[moved.index()]);
        if member != hypothesis.is_accepting(in_hypothesis[moved.index()])
            && witnesses.forest.size(moved) >= witnesses.forest.size(tree)
        {
            tree = moved;
        }
    }
    let (mut forest, member) = (Forest::new(), target.is_accepting(in_target[tree.index()]));
    Counterexample { tree: forest.import(&witnesses.forest, tree), forest, member }
}

/// Splits a tree at a random node of a random path.
fn cut(forest: &mut Forest, tree: Tree, rng: &mut impl Rng) -> (Context, Tree) {
    let mut cuts = vec![(Context::HOLE, tree)];
    while let Some(&(context, tree)) = cuts.last().filter(|&&(_, tree)| !forest.children(tree).is_empty()) {
        let hole = rng.random_range(0..forest.children(tree).len());
        cuts.push((forest.descend(context, tree, hole), forest.children(tree)[hole]));
    }
    cuts[rng.random_range(0..cuts.len())]
}
