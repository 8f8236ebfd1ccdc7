//! Random counterexamples: a seeded walk that starts at the smallest one and visits only counterexamples.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::grower::Grower;
use crate::{Context, Counterexample, Dfta, Forest, Reference, Tree};

const MOVES: usize = 16;
/// The most rules that one move picks at random.
const GROWTH: usize = 8;

/// Each move cuts the tree in two, and replaces one part by a random one that is the same to the target.
pub(super) fn wander(
    reference: &Reference,
    hypothesis: &Dfta,
    start: Counterexample,
    seed: u64,
) -> Counterexample {
    let target = reference.dfta();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // Another smallest counterexample gives another walk.
    let symbols = start.forest.trees().map(|tree| u64::from(start.forest.symbol(tree).0));
    rng.set_stream(
        symbols.fold(0, |hash: u64, symbol| hash.wrapping_mul(1_000_003).wrapping_add(symbol + 1)),
    );

    let mut grower = Grower::new(target, reference.routes());
    let mut tree = grower.forest.import(&start.forest, start.tree);
    let (mut in_target, mut in_hypothesis) = (target.run_all(&grower.forest), Vec::new());
    for _ in 0..MOVES {
        let (mut context, mut subtree) = cut(&mut grower.forest, tree, &mut rng);
        let Some(state) = in_target[subtree.index()] else { continue };
        let budget = rng.random_range(1..=GROWTH);
        if rng.random() {
            subtree = grower.random_tree(state, budget, &mut rng);
        } else {
            context = grower.random_context(state, budget, &mut rng);
        }
        let moved = grower.forest.plug(context, subtree);
        target.run_on(&grower.forest, &mut in_target);
        hypothesis.run_on(&grower.forest, &mut in_hypothesis);
        let member = target.is_accepting(in_target[moved.index()]);
        if member != hypothesis.is_accepting(in_hypothesis[moved.index()])
            && grower.forest.size(moved) >= grower.forest.size(tree)
        {
            tree = moved;
        }
    }
    let (mut forest, member) = (Forest::new(), target.is_accepting(in_target[tree.index()]));
    Counterexample { tree: forest.import(&grower.forest, tree), forest, member }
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
