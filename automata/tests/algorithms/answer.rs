use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Batch, BatchError, Context, Dfta, Forest, Query, Reference, Symbol, Tree};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::*;

/// Asks about random contexts around random trees, and holds the answers against the plugged trees.
fn check(dfta: Dfta, mut forest: Forest, trees: &[Tree], rng: &mut Random) {
    let mut queries = Vec::new();
    for _ in 0..20 {
        let (mut context, mut tree) = (Context::HOLE, *trees.choose(rng).unwrap());
        while !forest.children(tree).is_empty() && rng.random_ratio(2, 3) {
            let hole = rng.random_range(0..forest.children(tree).len());
            (context, tree) = (forest.descend(context, tree, hole), forest.children(tree)[hole]);
        }
        let others = rng.random_range(0..8);
        queries
            .extend(trees.choose_multiple(rng, others).chain([&tree]).map(|&tree| Query { context, tree }));
    }
    let batch = Batch::pack(&forest, &queries);
    batch.check(dfta.alphabet()).unwrap();
    let plugged: Vec<Tree> = queries.iter().map(|query| forest.plug(query.context, query.tree)).collect();
    let members: Vec<bool> = plugged.iter().map(|&tree| dfta.accepts(&forest, tree)).collect();
    let nodes = plugged.iter().map(|&tree| forest.size(tree) - dfta.alphabet().hidden_nodes() as u64).sum();
    let answers = Reference::new(dfta).answer(&batch);
    assert_eq!((answers.members, answers.nodes), (members, nodes));
}

#[test]
fn answers_are_those_of_the_plugged_trees() {
    for_cases(200, |alphabet, rng| {
        let (forest, trees) = small_trees(alphabet);
        check(any_dfta(alphabet, 5, rng).minimise(), forest, &trees, rng);
    });
}

#[test]
fn symbols_with_too_many_tuples_for_a_table_are_answered_too() {
    let mut rng = Random::seed_from_u64(1);
    let spec = Spec { dimension: 2, states: 30, ranks: vec![0, 0, 1, 2, 5, 11], transitions: Some(200) };
    let dfta = generate(&spec, &mut rng).unwrap();
    let (mut forest, mut reaching) = (Forest::new(), vec![None; 30]);
    for rule in (0..30).flat_map(|_| dfta.rules()) {
        if let Some(children) =
            rule.children.iter().map(|child| reaching[child.index()]).collect::<Option<Vec<_>>>()
        {
            reaching[rule.destination.index()].get_or_insert(forest.add(rule.symbol, &children));
        }
    }
    let trees: Vec<Tree> = forest.trees().collect();
    (0..20).for_each(|_| check(dfta.clone(), forest.clone(), &trees, &mut rng));
}

#[test]
fn packing_does_not_depend_on_the_rest_of_the_forest() {
    for_cases(20, |alphabet, rng| {
        let (mut forest, trees) = small_trees(alphabet);
        let queries: Vec<Query> = trees.choose_multiple(rng, 9).map(|&tree| tree.into()).collect();
        let alone = Batch::pack(&forest, &queries);
        let symbol = alphabet.symbols().find(|&symbol| alphabet.rank(symbol) > 0).unwrap();
        (0..5000).fold(trees[0], |below, _| forest.add(symbol, &vec![below; alphabet.rank(symbol)]));
        assert_eq!(Batch::pack(&forest, &queries), alone);
    });
}

#[test]
fn unfolded_sizes_saturate() {
    let mut forest = Forest::new();
    let tree = (0..105).fold(forest.add(Symbol(0), &[]), |half, _| forest.add(Symbol(2), &[half, half]));
    let answers = Reference::new(complete_trees(105, &[0])).answer(&Batch::pack(&forest, &[tree.into(); 2]));
    assert_eq!((answers.members, answers.nodes), (vec![true; 2], i64::MAX as u64));
}

#[test]
fn a_child_that_points_forward_is_found_at_its_node() {
    for_cases(100, |alphabet, rng| {
        let (forest, trees) = small_trees(alphabet);
        let mut batch = Batch::pack(&forest, &Vec::from_iter(trees.into_iter().map(Query::from)));
        let owners =
            batch.nodes(alphabet).enumerate().flat_map(|(node, (_, children))| vec![node; children.len()]);
        let owners: Vec<usize> = owners.collect();
        let broken = rng.random_range(0..owners.len());
        let (node, child) = (owners[broken], owners[broken] as u32 + rng.random_range(0..2));
        batch.children[broken] = child;
        assert_eq!(batch.check(alphabet), Err(BatchError::ForwardChild { node, child }));
    });
}
