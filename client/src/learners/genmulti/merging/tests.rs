use arboracle_automata::format::{self, SampleAlphabet};
use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Reference, compare};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const ORDERS: [Order; 2] = [Order::Report, Order::Evidence];

fn agrees(dfta: &Dfta, sample: &Sample) -> bool {
    let states = dfta.run_all(&sample.forest);
    sample.examples.iter().all(|&(tree, member)| dfta.is_accepting(states[tree.index()]) == member)
}

/// Merges to the end, and checks that the result agrees with the sample.
fn merged(alphabet: &Arc<Alphabet>, sample: &Sample, order: Order) -> Dfta {
    let mut merging = Merging::new(alphabet.clone(), sample.clone(), order).unwrap();
    while let Some(blue) = merging.merge_next(|_| {}) {
        merging.promote(blue);
    }
    assert!(agrees(merging.automaton(), sample));
    merging.automaton().clone()
}

fn merged_text(rows: &str, order: Order) -> Dfta {
    let file = format::parse_sample(&rows.replace(';', "\n"), SampleAlphabet::Own).unwrap();
    merged(&file.alphabet, &file.sample, order)
}

/// Seeded targets of dimensions 1 to 4, total and partial, some with more letters than the array holds.
fn targets(count: u64) -> impl Iterator<Item = (u64, Reference)> {
    (0..count).map(|seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (dimension, states) = (1 + (seed % 4) as u8, rng.random_range(1..=6));
        let ranks = match dimension {
            1 => vec![1; [2, 3, 11][rng.random_range(0..3)]],
            _ => vec![0, rng.random_range(0..=1), 2, rng.random_range(1..=3)],
        };
        let transitions = (states > 3 && rng.random()).then_some(2 * states);
        (seed, Reference::new(generate(&Spec { dimension, states, ranks, transitions }, &mut rng).unwrap()))
    })
}

fn with_random(mut sample: Sample, target: &Reference, seed: u64) -> Sample {
    let extra = samples::random(target, seed, 0..40, Labels::Both).unwrap();
    for &(tree, member) in &extra.examples {
        sample.examples.push((sample.forest.import(&extra.forest, tree), member));
    }
    sample
}

#[test]
fn the_reports_order_finds_the_target_from_a_characteristic_sample_and_any_more_trees() {
    for (seed, target) in targets(160) {
        let characteristic = samples::characteristic(&target).unwrap();
        for sample in [with_random(characteristic.clone(), &target, seed), characteristic] {
            let learned = merged(target.dfta().alphabet(), &sample, Order::Report);
            assert!(compare(target.dfta(), &learned).unwrap().is_none(), "seed {seed}");
            assert_eq!(learned.state_count(), target.dfta().state_count(), "seed {seed}");
        }
    }
}

#[test]
fn any_correct_sample_is_agreed_with() {
    for (seed, target) in targets(160) {
        let sample = with_random(Sample::default(), &target, seed);
        for order in ORDERS {
            assert!(agrees(&merged(target.dfta().alphabet(), &sample, order), &sample));
        }
    }
}

/// The classes of the least congruence that joins these pairs, by repeated passes over all pairs of trees.
fn naive_classes(forest: &Forest, joined: &[(Tree, Tree)]) -> Vec<Tree> {
    let mut classes: Vec<Tree> = forest.trees().collect();
    let mut pending = joined.to_vec();
    while !pending.is_empty() {
        for (left, right) in pending.drain(..) {
            let (kept, lost) = (classes[left.index()], classes[right.index()]);
            classes.iter_mut().filter(|class| **class == lost).for_each(|class| *class = kept);
        }
        let side = |tree| {
            (forest.symbol(tree), Vec::from_iter(forest.children(tree).iter().map(|c| classes[c.index()])))
        };
        let mut firsts = HashMap::new();
        let pairs = forest.trees().map(|tree| (*firsts.entry(side(tree)).or_insert(tree), tree));
        pending.extend(pairs.filter(|(first, tree)| classes[first.index()] != classes[tree.index()]));
    }
    classes
}

#[test]
fn every_score_equals_that_of_a_naive_closure() {
    for (seed, target) in targets(40) {
        let sample = with_random(Sample::default(), &target, seed);
        let labelled = |joined: &[(Tree, Tree)]| {
            let classes = naive_classes(&sample.forest, joined);
            let mut labels = HashMap::new();
            let fits = |&(tree, member): &(Tree, bool)| {
                *labels.entry(classes[tree.index()]).or_insert(member) == member
            };
            sample.examples.iter().all(fits).then_some(labels.len() as u32)
        };
        let mut merging =
            Merging::new(target.dfta().alphabet().clone(), sample.clone(), Order::Report).unwrap();
        let mut joined = Vec::new();
        while let Some((blue, candidate)) = merging.blues.first_key_value() {
            let (blue, class) = (blue.clone(), merging.classes.class(candidate.member));
            let (before, mut partner) = (labelled(&joined).unwrap(), None);
            for (number, red) in merging.reds.iter().enumerate() {
                let expected =
                    labelled(&[&joined[..], &[(red.class, class)]].concat()).map(|after| before - after);
                assert_eq!(merging.classes.score(red.class, class), expected, "seed {seed}");
                partner = partner.or(expected.map(|_| (State::at(number), red.class)));
            }
            let Some((state, red)) = partner else {
                merging.promote(blue);
                continue;
            };
            joined.push((red, class));
            let (_, changed) = merging.classes.merge(red, class).unwrap();
            merging.settle(blue, state, changed);
        }
    }
}

#[test]
fn members_alone_give_one_state_and_non_members_alone_none() {
    for order in ORDERS {
        let everything = merged_text("+ f(g(a),b); + g(g(b))", order);
        assert_eq!((everything.state_count(), everything.rule_count()), (1, 4));
        assert!(everything.is_accepting(State(0)));
        assert_eq!(merged_text("- f(g(a),b); - a", order).state_count(), 0);
    }
}

/// On each of these samples, the pseudocode of report 10-1 gets stuck or loses an example.
#[test]
fn the_samples_that_defeat_the_printed_procedures_are_learned() {
    let samples = [
        ("+ a; + g(b); + g(g(a)); - b; - g(a)", 2),
        ("+ b; + g(a); + g(b); - a", 2),
        ("+ f(a,a); + f(a,f(a,f(a,a))); - a; - f(a,f(a,a))", 2),
        ("+ a; + g(b); - b", 2),
        ("+ g(g(a)); + g(g(g(a))); - a; - g(a)", 3),
    ];
    for (rows, states) in samples {
        assert_eq!(merged_text(rows, Order::Report).state_count(), states, "{rows}");
    }
}

#[test]
fn evidence_finds_more_targets_from_random_samples_than_the_reports_order() {
    for (dimension, ranks, trees) in [(1, vec![1, 1], 300), (2, vec![0, 0, 1, 2], 300)] {
        let found = ORDERS.map(|order| {
            let is_found = |&seed: &u64| {
                let spec = Spec {
                    dimension,
                    states: if dimension == 1 { 12 } else { 4 },
                    ranks: ranks.clone(),
                    transitions: None,
                };
                let target = Reference::new(generate(&spec, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap());
                let sample = samples::random(&target, seed, 0..trees, Labels::Both).unwrap();
                compare(target.dfta(), &merged(target.dfta().alphabet(), &sample, order)).unwrap().is_none()
            };
            (0..12).filter(is_found).count()
        });
        assert!(found[0] < found[1], "dimension {dimension}: {found:?}");
    }
}

#[test]
fn a_tree_with_both_labels_is_refused() {
    let mut sample = Sample::default();
    let empty = sample.forest.word([]);
    sample.examples = vec![(empty, true), (empty, false)];
    assert!(Merging::new(Alphabet::words(["a"]).into(), sample, Order::Report).is_none());
}
