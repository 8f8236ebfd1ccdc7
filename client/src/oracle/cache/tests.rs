use std::collections::HashMap;
use std::sync::Mutex;

use arboracle_automata::{Context, Symbol, Tree};
use futures::FutureExt;
use futures::future::join_all;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const A: Symbol = Symbol(1);
const B: Symbol = Symbol(2);

/// Accepts the trees whose size is even, and writes down each tree that it is asked. It always yields once.
struct Witness {
    alphabet: Arc<Alphabet>,
    asked: Mutex<(Forest, Vec<Tree>)>,
    counterexample: Option<Counterexample>,
    budget: usize,
}

fn witness(alphabet: Alphabet) -> Witness {
    Witness { alphabet: alphabet.into(), asked: Mutex::default(), counterexample: None, budget: usize::MAX }
}

fn asked(cache: &Cached<Witness>) -> usize {
    cache.inner().asked.lock().unwrap().1.len()
}

impl Oracle for Witness {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.alphabet
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        tokio::task::yield_now().await;
        if queries.len() > self.budget {
            return Err(OracleError::OutOfBudget);
        }
        let (seen, asked) = &mut *self.asked.lock().unwrap();
        let queries = Batch::pack(forest, queries).unpack(&self.alphabet, seen);
        let trees: Vec<Tree> = queries.iter().map(|query| seen.plug(query.context, query.tree)).collect();
        asked.extend(&trees);
        Ok(trees.iter().map(|&tree| seen.size(tree).is_multiple_of(2)).collect())
    }

    async fn equivalent(&self, _: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        Ok(self.counterexample.clone())
    }
}

fn words<const N: usize>(words: [&[Symbol]; N]) -> (Forest, [Query; N]) {
    let mut forest = Forest::new();
    let queries = words.map(|word| forest.word(word.iter().copied()).into());
    (forest, queries)
}

#[tokio::test]
async fn repeats_in_a_batch_and_in_flight_are_asked_once() {
    let cache = Cached::new(witness(Alphabet::words(["a", "b"])));
    let (forest, [ab, b, ba]) = words([&[A, B], &[B], &[B, A]]);
    assert_eq!(cache.member(&forest, &[ab, ab, b]).await.unwrap(), [false, false, true]);
    let ba = [ba];
    for answer in join_all((0..50).map(|_| cache.member(&forest, &ba))).await {
        assert_eq!(answer.unwrap(), [false]);
    }
    assert_eq!((asked(&cache), cache.hits()), (3, 50));
}

#[tokio::test]
async fn a_waiter_asks_again_when_the_first_caller_is_refused_or_leaves() {
    let cache = Cached::new(Witness { budget: 1, ..witness(Alphabet::words(["a", "b"])) });
    let (forest, queries) = words([&[A], &[B]]);
    let (large, small) =
        tokio::join!(biased; cache.member(&forest, &queries), cache.member(&forest, &queries[..1]));
    assert!(matches!(large, Err(OracleError::OutOfBudget)));
    assert_eq!(small.unwrap(), [true]);

    let [mut leaver, mut waiter] = [(); 2].map(|()| cache.member(&forest, &queries[1..]).boxed());
    assert!(futures::poll!(&mut leaver).is_pending() && futures::poll!(&mut waiter).is_pending());
    drop(leaver);
    assert_eq!(waiter.await.unwrap(), [true]);
    assert_eq!(asked(&cache), 2);
}

/// Small random trees over few symbols hold every near miss: swapped children, prefixes, repeated halves.
#[tokio::test]
async fn it_agrees_with_a_plain_map_however_a_tree_is_split() {
    for alphabet in
        [Alphabet::words(["x", "y", "z"]), Alphabet::terms([("a", 0), ("b", 0), ("f", 2), ("g", 3)])]
    {
        let cache = Cached::new(witness(alphabet.clone()));
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let (mut forest, mut plain) = (Forest::new(), HashMap::new());
        let mut trees = vec![forest.add(Symbol(0), &[])];
        for round in 1..=3000 {
            let symbol = Symbol::at(random.random_range(0..alphabet.len()));
            let mut pick = || trees[random.random_range(0..trees.len())];
            let children: Vec<Tree> = (0..alphabet.rank(symbol)).map(|_| pick()).collect();
            let whole = forest.add(symbol, &children);
            trees.push(whole);
            let mut query = Query { context: Context::HOLE, tree: whole };
            while !forest.children(query.tree).is_empty() && random.random_bool(0.7) {
                let hole = random.random_range(0..forest.children(query.tree).len());
                let context = forest.descend(query.context, query.tree, hole);
                query = Query { context, tree: forest.children(query.tree)[hole] };
            }
            let expected = *plain.entry(whole).or_insert(forest.size(whole).is_multiple_of(2));
            assert_eq!(cache.member(&forest, &[query]).await.unwrap(), [expected]);
            assert_eq!((asked(&cache), cache.hits() as usize), (plain.len(), round - plain.len()));
        }
        assert!(cache.hits() > 500 && plain.len() > 500);
    }
}

#[tokio::test]
async fn a_tree_of_2_to_the_200_nodes_is_not_unfolded() {
    let cache = Cached::new(witness(Alphabet::terms([("a", 0), ("f", 2)])));
    let mut forest = Forest::new();
    let mut tree = forest.add(Symbol(0), &[]);
    for _ in 0..200 {
        tree = forest.add(Symbol(1), &[tree, tree]);
        cache.member(&forest, &[tree.into(), tree.into()]).await.unwrap();
    }
    assert_eq!((asked(&cache), cache.hits()), (200, 200));
}

/// A cache over a teacher that always calls `ab` a counterexample with this label, and the empty hypothesis.
fn calling_ab(member: bool) -> (Cached<Witness>, Dfta, Forest, [Query; 1]) {
    let (forest, ab) = words([&[A, B]]);
    let counterexample = Some(Counterexample { forest: forest.clone(), tree: ab[0].tree, member });
    let cache = Cached::new(Witness { counterexample, ..witness(Alphabet::words(["a", "b"])) });
    let nothing = Dfta::new(cache.alphabet().clone());
    (cache, nothing, forest, ab)
}

#[tokio::test]
async fn a_counterexample_s_label_is_free() {
    let (cache, nothing, forest, ab) = calling_ab(true);
    cache.equivalent(&nothing).await.unwrap();
    assert_eq!(cache.member(&forest, &ab).await.unwrap(), [true]);
    assert_eq!(asked(&cache), 0);
}

#[tokio::test]
async fn a_counterexample_that_contradicts_an_answer_is_an_error() {
    let (cache, nothing, forest, ab) = calling_ab(true);
    assert_eq!(cache.member(&forest, &ab).await.unwrap(), [false]);
    let error = cache.equivalent(&nothing).await.unwrap_err().to_string();
    assert!(error.ends_with("first rejected `a,b`, then accepted it"), "{error}");
}

#[tokio::test]
async fn a_counterexample_that_the_hypothesis_gets_right_is_an_error() {
    let (cache, nothing, ..) = calling_ab(false);
    assert!(matches!(cache.equivalent(&nothing).await, Err(OracleError::Inconsistent(_))));
}

/// Gives all of its sample as counterexamples to any hypothesis.
struct Generous(Arc<Alphabet>, Sample);

impl Oracle for Generous {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.0
    }

    async fn member(&self, _: &Forest, _: &[Query]) -> Result<Vec<bool>, OracleError> {
        Err(OracleError::OutOfBudget)
    }

    async fn counterexamples(&self, _: &Dfta) -> Result<Sample, OracleError> {
        Ok(self.1.clone())
    }
}

#[tokio::test]
async fn several_counterexamples_pass_for_the_price_of_one_and_each_is_checked() {
    let (forest, queries) = words([&[A], &[B]]);
    let labelling = |second| {
        let examples = vec![(queries[0].tree, true), (queries[1].tree, second)];
        Cached::new(Generous(Alphabet::words(["a", "b"]).into(), Sample { forest: forest.clone(), examples }))
    };
    let cache = labelling(true);
    let nothing = Dfta::new(cache.alphabet().clone());
    assert_eq!(cache.counterexamples(&nothing).await.unwrap().examples.len(), 2);
    assert_eq!(cache.member(&forest, &queries).await.unwrap(), [true, true]);
    assert_eq!((cache.counts().eq, cache.counts().cost), (1, 1));
    assert!(matches!(labelling(false).counterexamples(&nothing).await, Err(OracleError::Inconsistent(_))));
}
