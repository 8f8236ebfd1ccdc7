//! Tests that leave the hypothesis behind: one to three random symbols, one over the other, in a random accepting context.

use arboracle_automata::{Context, Dfta, Forest, Query, State, Symbol, Tree};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::atlas::{Atlas, Part};

pub fn next(forest: &mut Forest, hypothesis: &Dfta, atlas: &Atlas, random: &mut ChaCha8Rng) -> Option<Query> {
    let alphabet = hypothesis.alphabet();
    let mut tree = None;
    for _ in 0..*[1, 2, 2, 2, 3].choose(random)? {
        // A symbol with few transitions is the likeliest to have unknown ones.
        let draws = random.random_range(1..=4);
        let symbols = (0..draws).map(|_| Symbol::at(random.random_range(0..alphabet.len())));
        let symbols = symbols.filter(|&symbol| tree.is_none() || alphabet.rank(symbol) > 0);
        let Some(symbol) = symbols.min_by_key(|&symbol| atlas.uses(Part::Symbol(symbol)).len()) else {
            continue;
        };
        let child = |_| atlas.tree(state(hypothesis, atlas, random)?);
        let mut children: Vec<Tree> = (0..alphabet.rank(symbol)).map(child).collect::<Option<_>>()?;
        if let Some(inner) = tree {
            children[random.random_range(0..alphabet.rank(symbol))] = inner;
        }
        tree = Some(forest.add(symbol, &children));
    }
    let context = if random.random_ratio(1, 4) {
        Context::HOLE
    } else {
        atlas.context(state(hypothesis, atlas, random)?)?
    };
    Some(Query { context, tree: tree? })
}

/// A random state: half of the time any, and else one that many transitions lead to.
fn state(hypothesis: &Dfta, atlas: &Atlas, random: &mut ChaCha8Rng) -> Option<State> {
    let popular = hypothesis.rule(*atlas.rules().choose(random)?)?.destination;
    Some(if random.random() {
        popular
    } else {
        State(random.random_range(0..hypothesis.state_count() as u32))
    })
}
