use arboracle_automata::{Alphabet, Dfta, Forest, Symbol, disagreements};

use crate::support::{any_dfta, for_cases, naive_disagreements};

#[test]
fn each_pair_of_states_that_disagree_gets_its_least_tree() {
    let mut most = 0;
    for_cases(300, |alphabet, rng| {
        let (a, b, mut forest) = (any_dfta(alphabet, 3, rng), any_dfta(alphabet, 3, rng), Forest::new());
        let found = disagreements([&a, &b], &mut forest).unwrap();
        assert_eq!(found, naive_disagreements(&a, &b, &mut forest));
        most = most.max(found.len());
    });
    assert!(most > 4);
}

#[test]
fn a_product_with_too_many_rules_is_refused() {
    let [mut wide, mut narrow] =
        [(); 2].map(|()| Dfta::new(Alphabet::terms([("a", 0), ("b", 0), ("f", 100)])));
    let state = wide.add_state(true);
    for (symbol, rank) in [(0, 0), (1, 0), (2, 100)] {
        wide.set(Symbol(symbol), &vec![state; rank], state);
    }
    let only_a = narrow.add_state(true);
    narrow.set(Symbol(0), &[], only_a);
    assert!(disagreements([&wide, &narrow], &mut Forest::new()).is_err());
}
