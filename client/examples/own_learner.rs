//! Angluin's L* for words, with every suffix of a counterexample as a new column.
//!
//! Usage: `cargo run -p arboracle-client --example own_learner -- URL TARGET`.

use std::collections::HashMap;
use std::error::Error;

use arboracle_automata::{Alphabet, Context, Dfta, Forest, Query, State, Symbol, Tree};
use arboracle_client::{Connection, Counts, Oracle, OracleError, RunOptions, Teacher};

/// The automaton whose states are the distinct rows, found breadth first from the empty word.
async fn close(oracle: &impl Oracle, forest: &mut Forest, columns: &[Context]) -> Result<Dfta, OracleError> {
    let mut hypothesis = Dfta::new(oracle.alphabet().clone());
    let mut states: HashMap<Vec<bool>, State> = HashMap::new();
    let mut level: Vec<(Symbol, Option<State>, Tree)> = vec![(Alphabet::START, None, forest.word([]))];
    while !level.is_empty() {
        // One request for all cells of a level. Those of earlier rounds come from the cache.
        let cells = |&context| level.iter().map(move |&(.., tree)| Query { context, tree });
        let queries: Vec<Query> = columns.iter().flat_map(cells).collect();
        let answers = oracle.member(forest, &queries).await?;
        let mut next = Vec::new();
        for (number, &(letter, from, word)) in level.iter().enumerate() {
            let row = answers[number..].iter().step_by(level.len()).copied().collect();
            let state = *states.entry(row).or_insert_with_key(|row| {
                let state = hypothesis.add_state(row[0]);
                let letters = oracle.alphabet().symbols().skip(1);
                next.extend(letters.map(|letter| (letter, Some(state), forest.add(letter, &[word]))));
                state
            });
            hypothesis.set(letter, from.as_slice(), state);
        }
        level = next;
    }
    Ok(hypothesis)
}

/// Learns any oracle over words: a session, or one of your own behind `Cached`.
pub async fn learn(oracle: &impl Oracle) -> Result<Dfta, OracleError> {
    let (mut forest, mut columns) = (Forest::new(), vec![Context::HOLE]);
    loop {
        let hypothesis = close(oracle, &mut forest, &columns).await?;
        let Some(example) = oracle.equivalent(&hypothesis).await? else { return Ok(hypothesis) };
        // A word's last letter is its root, so each step down makes the context one letter longer.
        let (mut suffix, mut word) = (Context::HOLE, forest.import(&example.forest, example.tree));
        while let &[prefix] = forest.children(word) {
            (suffix, word) = (forest.descend(suffix, word, 0), prefix);
            if !columns.contains(&suffix) {
                columns.push(suffix);
            }
        }
    }
}

/// Starts a run and solves it.
pub async fn solve(connection: &Connection, target: &str) -> Result<Counts, Box<dyn Error>> {
    let session = Teacher::new(connection)?.start(target, RunOptions::default()).await?;
    if session.alphabet().dimension() != 1 {
        return Err("this learner takes languages of words".into());
    }
    learn(&session).await?;
    Ok(session.counts())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [url, target] = &arguments[..] else { return Err("usage: own_learner URL TARGET".into()) };
    let mut connection = Connection::new(url);
    if let Ok(token) = std::env::var("ARBORACLE_TOKEN") {
        connection = connection.token(token);
    }
    let Counts { mq, eq, .. } = solve(&connection, target).await?;
    println!("solved with {mq} MQs and {eq} EQs");
    Ok(())
}
