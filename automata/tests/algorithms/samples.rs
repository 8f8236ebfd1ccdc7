use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::samples::{self, Labels, SampleError};
use arboracle_automata::{Alphabet, Context, Dfta, Forest, Reference, Sample, State, Symbol, Tree};
use rand::SeedableRng;

use crate::support::*;

fn for_targets(mut check: impl FnMut(&Reference, &Dfta)) {
    for_cases(300, |alphabet, rng| {
        let target = Reference::new(any_dfta(alphabet, 4, rng).minimise());
        check(&target, target.dfta());
    });
}

fn assert_labelled(dfta: &Dfta, sample: &Sample) {
    let states = sample.forest.trees().map(|tree| dfta.accepts(&sample.forest, tree)).collect::<Vec<_>>();
    assert!(sample.examples.iter().all(|&(tree, member)| states[tree.index()] == member));
}

/// Every way to cut each example into a context and a subtree, with the example's label.
fn cuts(sample: &mut Sample) -> Vec<(Context, Tree, bool)> {
    let mut cuts: Vec<_> =
        sample.examples.iter().map(|&(tree, member)| (Context::HOLE, tree, member)).collect();
    let mut next = 0;
    while let Some(&(context, tree, member)) = cuts.get(next) {
        for (hole, child) in sample.forest.children(tree).to_vec().into_iter().enumerate() {
            cuts.push((sample.forest.descend(context, tree, hole), child, member));
        }
        next += 1;
    }
    cuts
}

fn by_depth(forest: &Forest, left: Tree, right: Tree) -> Ordering {
    fn depth(forest: &Forest, tree: Tree) -> usize {
        1 + forest.children(tree).iter().map(|&child| depth(forest, child)).max().unwrap_or(0)
    }
    let key = |tree| (depth(forest, tree), forest.symbol(tree));
    let children = forest.children(left).iter().zip(forest.children(right));
    children.fold(key(left).cmp(&key(right)), |order, (&l, &r)| order.then_with(|| by_depth(forest, l, r)))
}

/// The least tree by depth for each state that a tree reaches, the dead one too.
fn least_trees(dfta: &Dfta, forest: &mut Forest) -> HashMap<Option<State>, Tree> {
    let mut least: HashMap<Option<State>, Tree> = HashMap::new();
    loop {
        let before = least.clone();
        for (symbol, children) in sides(dfta.alphabet(), &Vec::from_iter(before.values().copied())) {
            let tree = forest.add(symbol, &children);
            let best = least.entry(dfta.run(forest, tree)).or_insert(tree);
            *best = std::cmp::min_by(*best, tree, |&a, &b| by_depth(forest, a, b));
        }
        if least == before {
            return least;
        }
    }
}

#[test]
fn a_representative_sample_uses_every_transition_and_accepting_state() {
    for_targets(|target, dfta| {
        let sample = samples::representative(target).unwrap();
        assert_labelled(dfta, &sample);
        let (forest, states) = (&sample.forest, dfta.run_all(&sample.forest));
        let roots = sample.examples.iter().map(|example| example.0);
        let side = |tree| {
            (forest.symbol(tree), Vec::from_iter(forest.children(tree).iter().map(|c| states[c.index()])))
        };
        let used: HashSet<_> = forest.subtrees(roots.clone()).into_iter().map(side).collect();
        assert_eq!(used.len(), dfta.rule_count());
        let ends: HashSet<_> = roots.map(|root| states[root.index()]).collect();
        assert_eq!(ends, dfta.states().filter(|&state| dfta.is_accepting(state)).map(Some).collect());
    });
}

#[test]
fn a_separative_sample_tells_every_two_states_apart() {
    for_targets(|target, dfta| {
        let mut sample = samples::separative(target).unwrap();
        assert_labelled(dfta, &sample);
        assert!(sample.examples.iter().all(|example| !example.1));
        let (cuts, least) = (cuts(&mut sample), least_trees(dfta, &mut sample.forest));
        let mut apart = HashSet::new();
        for ((context, tree, _), (&other, &other_tree)) in
            cuts.iter().flat_map(|&c| least.iter().map(move |l| (c, l)))
        {
            let plugged = sample.forest.plug(context, other_tree);
            if dfta.accepts(&sample.forest, plugged) {
                let state = dfta.run(&sample.forest, tree);
                apart.insert((state.min(other), state.max(other)));
            }
        }
        assert_eq!(2 * apart.len(), least.len() * (least.len() - 1));
    });
}

#[test]
fn a_characteristic_sample_meets_both_conditions() {
    for_targets(|target, dfta| {
        let mut sample = samples::characteristic(target).unwrap();
        assert_labelled(dfta, &sample);
        let cuts: HashSet<_> = cuts(&mut sample).into_iter().collect();
        let least = least_trees(dfta, &mut sample.forest);
        for rule in dfta.rules() {
            let children: Vec<Tree> = rule.children.iter().map(|&child| least[&Some(child)]).collect();
            let kernel = sample.forest.add(rule.symbol, &children);
            let around: Vec<_> = cuts.iter().filter(|cut| cut.1 == kernel).collect();
            assert!(
                around
                    .iter()
                    .any(|cut| cut.2 && (cut.0 == Context::HOLE || !dfta.is_accepting(rule.destination)))
            );
            for other in dfta.states().filter(|&other| other != rule.destination) {
                assert!(around.iter().any(|cut| cuts.contains(&(cut.0, least[&Some(other)], !cut.2))));
            }
        }
    });
}

#[test]
fn pages_of_a_random_sample_fit_together() {
    let mut refusals = [0; 2];
    for_targets(|target, dfta| {
        let least = least_trees(dfta, &mut Forest::new());
        let exists = |member: bool| least.keys().any(|&state| dfta.is_accepting(state) == member);
        for (labels, only) in
            [(Labels::Members, Some(true)), (Labels::NonMembers, Some(false)), (Labels::Both, None)]
        {
            let whole = samples::random(target, 5, 0..8, labels);
            if let Some(member) = only.filter(|&member| !exists(member)) {
                assert_eq!(whole.unwrap_err(), SampleError::NoSuchTree);
                refusals[usize::from(member)] += 1;
                continue;
            }
            let (mut whole, page) = (whole.unwrap(), samples::random(target, 5, 5..8, labels).unwrap());
            assert_labelled(dfta, &whole);
            for member in [false, true] {
                let wanted = exists(member) && only != Some(!member);
                assert_eq!(whole.examples.iter().any(|example| example.1 == member), wanted);
            }
            let paged =
                page.examples.iter().map(|&(tree, member)| (whole.forest.import(&page.forest, tree), member));
            assert_eq!(paged.collect::<Vec<_>>(), whole.examples[5..]);
        }
    });
    assert!(refusals.iter().all(|&count| count > 0), "the empty and the full language must occur");
}

#[test]
fn high_ranks_and_huge_trees_are_no_obstacle() {
    let spec = Spec { dimension: 2, states: 80, ranks: vec![0, 0, 1, 2, 11], transitions: Some(200) };
    for dfta in [generate(&spec, &mut Random::seed_from_u64(1)).unwrap(), complete_trees(105, &[0, 1])] {
        let target = Reference::new(dfta);
        let random = |target: &Reference| samples::random(target, 1, 0..10, Labels::Both);
        for make in [samples::representative, samples::separative, samples::characteristic, random] {
            let sample = make(&target).unwrap();
            let states = target.dfta().run_all(&sample.forest);
            assert!(!sample.examples.is_empty());
            assert!(sample.examples.iter().all(|e| target.dfta().is_accepting(states[e.0.index()]) == e.1));
        }
    }
}

#[test]
fn a_quadratic_sample_is_refused() {
    let mut chain = Dfta::new(Alphabet::words(["a"]));
    let states: Vec<State> = (0..5000).map(|number| chain.add_state(number == 4999)).collect();
    chain.set(Alphabet::START, &[], states[0]);
    for pair in states.windows(2) {
        chain.set(Symbol(1), &pair[..1], pair[1]);
    }
    let target = Reference::new(chain);
    assert!(matches!(samples::characteristic(&target), Err(SampleError::TooLarge { .. })));
    assert_eq!(samples::representative(&target).unwrap().examples.len(), 1);
}
