use arboracle_automata::format::{self, Format};
use arboracle_automata::generate::{Spec, SpecError, generate};
use rand::{Rng, SeedableRng};

use crate::support::*;

#[test]
fn every_possible_size_is_met_exactly() {
    for_cases(1500, |alphabet, rng| {
        let (dimension, states) = (alphabet.dimension(), rng.random_range(1..=9usize));
        let ranks = ranks(dimension, rng);
        let (least, all) =
            (states - alphabet.hidden_nodes(), ranks.iter().map(|&rank| states.pow(rank)).sum());
        let choices = [None, Some(least), Some(least + 1), Some(rng.random_range(least..=all))];
        let spec = Spec { dimension, states, ranks, transitions: choices[rng.random_range(0..4)] };
        let dfta = generate(&spec, &mut rng.clone()).unwrap_or_else(|error| panic!("{spec:?}: {error}"));
        assert_eq!((dfta.state_count(), dfta.transition_count()), (states, spec.transitions.unwrap_or(all)));
        assert_eq!(**dfta.alphabet(), spec.alphabet().unwrap());
        assert_identical(&dfta, &generate(&spec, rng).unwrap());
    });
}

#[test]
fn large_sparse_automata_are_met_exactly() {
    for (ranks, transitions) in [(vec![0, 0, 1, 2], 3000), (vec![0, 1, 11], 2100), (vec![0, 2], 10_000)] {
        let spec = Spec { dimension: 2, states: 2000, ranks, transitions: Some(transitions) };
        let dfta = generate(&spec, &mut Random::seed_from_u64(1)).unwrap();
        assert_eq!((dfta.state_count(), dfta.transition_count()), (2000, transitions));
    }
}

#[test]
fn shapes_fit_their_dimension_and_survive_as_text() {
    for dimension in 2..=8 {
        let spec = Spec { dimension, states: 5, ranks: (0..12).collect(), transitions: Some(60) };
        let dfta = generate(&spec, &mut Random::seed_from_u64(1)).unwrap();
        let text = format::write_automaton(&dfta, Format::Fta).unwrap();
        assert_eq!(format::parse_automaton("generated", &text, None).unwrap().alphabet(), dfta.alphabet());
    }
}

#[test]
fn impossible_specs_are_refused() {
    let refusal = |dimension, states, ranks: &[u32], transitions| {
        let spec = Spec { dimension, states, ranks: ranks.to_vec(), transitions };
        generate(&spec, &mut Random::seed_from_u64(1)).unwrap_err()
    };
    assert_eq!(refusal(1, 3, &[2], None), SpecError::LetterRank);
    assert_eq!(refusal(2, 3, &[2], None), SpecError::NoLeaf);
    assert_eq!(refusal(2, 3, &[0, 0], None), SpecError::OnlyLeaves);
    assert!(matches!(refusal(2, 100, &[0, 11], None), SpecError::TooDense { .. }));
    assert!(matches!(refusal(2, 3, &[0, 1], Some(2)), SpecError::Range { least: 3, most: 4, .. }));
    assert!(matches!(refusal(2, usize::MAX, &[0, 1], None), SpecError::Range { .. }));
    assert!(matches!(refusal(0, 1, &[0], None), SpecError::Range { what: "dimension", .. }));
}
