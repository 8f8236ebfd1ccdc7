//! Queries against their floors: an empty call, a commit, and a plain loop.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use arboracle_automata::generate::Spec;
use arboracle_automata::{Batch, Column, Dfta, Forest, State, Symbol};
use arboracle_client::{Connection, Oracle, RunOptions, Teacher};
use arboracle_proto::v1;
use arboracle_server::{Config, Offer, Server};
use futures::{StreamExt, TryStreamExt, stream};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sqlx::ConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::served::{Run, Served, median, peak_memory, random, time};

const CALLS: usize = 3000;
const STATES: usize = 100;
/// The symbols below this are leaves, and as many again have two children.
const LEAVES: u32 = 4;
const TREE_NODES: usize = 101;
const BATCH_TREES: usize = 2000;
const BATCHES: usize = 100;
const IN_FLIGHT: usize = 4;

/// One small query at a time. The four kinds take turns in blocks, so that all meet the same noise.
pub async fn small(served: &Served) -> Result<()> {
    served.add("t", &random(&Spec::words(20, 2), 0)?).await?;
    let channel = served.teams(1).await?[0].channel()?;
    let (mut health, mut run) = (HealthClient::new(channel.clone()), Run::start(channel, "t").await?);
    let options =
        SqliteConnectOptions::new().filename(served.folder.path().join("floor")).create_if_missing(true);
    let mut sqlite =
        options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full).connect().await?;
    sqlx::query("CREATE TABLE floor (number BIGINT)").execute(&mut sqlite).await?;
    let mut hypothesis = v1::Hypothesis::from(&random(&Spec::words(20, 2), 1)?);

    let (mut times, mut rng) = (<[Vec<Duration>; 4]>::default(), ChaCha8Rng::seed_from_u64(0));
    for call in 0..4 * CALLS {
        let kind = call / 100 % 4;
        let job = async {
            match kind {
                0 => drop(health.check(HealthCheckRequest::default()).await?),
                1 => {
                    _ = sqlx::query("INSERT INTO floor VALUES ($1)")
                        .bind(call as i64)
                        .execute(&mut sqlite)
                        .await?
                }
                2 => run.ask(call).await?,
                _ => {
                    let base = run.propose(vec![hypothesis.clone()]).await?.digest;
                    let transitions =
                        vec![rng.random_range(1..3), rng.random_range(0..20), rng.random_range(0..20)];
                    hypothesis = v1::Hypothesis { base, states: 20, transitions, ..Default::default() };
                }
            }
            Ok(())
        };
        times[kind].push(time(job).await?);
    }
    let [empty, commit, mq, eq] = times.map(median);
    println!("  an empty call takes {empty:.0?} and a durable commit {commit:.0?}");
    for (name, time) in [("MQ", mq), ("EQ", eq)] {
        println!(
            "  one {name} takes {time:.0?}: {:.2} times their sum",
            time.div_duration_f64(empty + commit)
        );
    }
    Ok(())
}

/// One small query at a time through a `Session`, which uses a stream, against the same queries as calls.
pub async fn streamed(served: &Served) -> Result<()> {
    let target = random(&Spec::words(20, 2), 0)?;
    served.add_as(false, "t", &target).await?;
    let embedded = Server::start(Config::embedded(vec![Offer::new("t", target)])).await?;
    for (name, url) in [("SQLite", served.url.clone()), ("embedded", embedded.url())] {
        let connection = Connection::new(url);
        let session = Teacher::new(&connection)?.start("t", RunOptions::default()).await?;
        let (mut run, mut forest) = (Run::start(connection.channel()?, "t").await?, Forest::new());
        let mut times = <[Vec<Duration>; 2]>::default();
        for call in 0..2 * CALLS {
            let word = forest.word((0..20).map(|bit| Symbol::at(1 + (call >> bit & 1))));
            let kind = call / 100 % 2;
            times[kind].push(match kind {
                0 => time(run.ask(call)).await?,
                _ => time(async { Ok(session.member(&forest, &[word.into()]).await?) }).await?,
            });
        }
        let [called, streamed] = times.map(median);
        println!("  {name}: one MQ takes {called:.0?} as a call, and {streamed:.0?} on a stream");
    }
    Ok(())
}

/// A run of a million requests, with the teacher on the caller's thread.
pub async fn embedded() -> Result<()> {
    let (offer, start) = (Offer::new("t", random(&Spec::words(20, 2), 0)?), Instant::now());
    let server = Server::start(Config::embedded(vec![offer])).await?;
    let channel = Connection::new(server.url()).channel()?;
    let (mut health, mut run) = (HealthClient::new(channel.clone()), Run::start(channel, "t").await?);
    println!("  starting the teacher and a run takes {:.1?}", start.elapsed());
    let (mut empty, mut mq) = (Vec::new(), Vec::new());
    for call in 0..1_000_000 {
        let asked = time(run.ask(call)).await?;
        if call % 100 == 0 {
            mq.push(asked);
            empty.push(time(async { Ok(health.check(HealthCheckRequest::default()).await?) }).await?);
        }
    }
    let (empty, mq) = (median(empty), median(mq));
    println!("  one MQ takes {mq:.0?}: {:.2} times an empty call", mq.div_duration_f64(empty));
    println!("  a million of them take {} MiB", peak_memory(std::process::id())?);
    Ok(())
}

/// Callers that share commits.
pub async fn commits(served: &Served) -> Result<()> {
    served.add("t", &random(&Spec::words(20, 2), 0)?).await?;
    for (team, callers) in served.teams(3).await?.iter().zip([1, 8, 64]) {
        let run = Run::start(team.channel()?, "t").await?;
        let calls = stream::iter(0..4 * CALLS).map(async |call| run.clone().ask(call).await);
        let time = time(calls.buffer_unordered(callers).try_collect::<()>()).await?;
        println!("  {callers} at once: {:.0} charges a second", 4.0 * CALLS as f64 / time.as_secs_f64());
    }
    Ok(())
}

/// Large batches of random trees that share no node.
pub async fn batches(served: &Served) -> Result<()> {
    let ranks = [[0; LEAVES as usize], [2; LEAVES as usize]].concat();
    let target = random(&Spec { dimension: 2, states: STATES, ranks, transitions: None }, 0)?;
    served.add("t", &target).await?;
    let run = Run::start(served.teams(1).await?[0].channel()?, "t").await?;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let batches: Vec<Batch> = (0..BATCHES).map(|_| trees(BATCH_TREES, &mut rng)).collect();
    let singles: Vec<Batch> = (0..CALLS).map(|_| trees(1, &mut rng)).collect();

    let plain = plain_loop(&target, &batches);
    let ask = async |batch| {
        run.client.clone().membership(v1::MembershipRequest::new(&run.id, batch)).await?;
        Ok(())
    };
    let batched = time(stream::iter(batches).map(&ask).buffered(IN_FLIGHT).try_collect::<()>()).await?;
    let single = time(stream::iter(singles).then(&ask).try_collect::<()>()).await?;

    let rate = |trees: usize, time: Duration| trees as f64 / time.as_secs_f64();
    let (plain, batched) = (rate(BATCHES * BATCH_TREES, plain), rate(BATCHES * BATCH_TREES, batched));
    let millions = |trees: f64| trees * TREE_NODES as f64 / 1e6;
    println!("  a plain loop: {:.0} million nodes a second", millions(plain));
    println!("  through gRPC: {:.0} million, {:.2} of that", millions(batched), batched / plain);
    println!("  {:.0} times the trees a second of one query for each call", batched / rate(CALLS, single));
    Ok(())
}

/// Random binary trees, each in postfix order.
fn trees(count: usize, rng: &mut ChaCha8Rng) -> Batch {
    let (mut batch, mut roots) = (Batch::default(), Vec::new());
    for _ in 0..count {
        let (mut leaves, mut stack) = (TREE_NODES.div_ceil(2), Vec::new());
        while leaves > 0 || stack.len() > 1 {
            let is_leaf = leaves > 0 && (stack.len() < 2 || rng.random());
            leaves -= usize::from(is_leaf);
            batch.children.extend(stack.drain(stack.len() - if is_leaf { 0 } else { 2 }..));
            stack.push(batch.symbols.len() as u32);
            batch.symbols.push(rng.random_range(0..LEAVES) + if is_leaf { 0 } else { LEAVES });
        }
        roots.extend(stack);
    }
    Batch { columns: vec![Column { frames: Vec::new(), trees: roots }], ..batch }
}

/// The time that a table and a stack take over the same trees.
fn plain_loop(target: &Dfta, batches: &[Batch]) -> Duration {
    let step =
        |symbol: u32, children: &[State]| target.step(Symbol(symbol), children).map_or(0, State::index);
    let leaves: Vec<usize> = (0..LEAVES).map(|symbol| step(symbol, &[])).collect();
    let entry = |at: usize| {
        step(LEAVES + (at / STATES / STATES) as u32, &[at / STATES % STATES, at % STATES].map(State::at))
            as u32
    };
    let table: Vec<u32> = (0..LEAVES as usize * STATES * STATES).map(entry).collect();
    let (start, mut stack) = (Instant::now(), Vec::new());
    for batch in batches {
        stack.clear();
        for &symbol in &batch.symbols {
            let state = match symbol.checked_sub(LEAVES) {
                None => leaves[symbol as usize],
                Some(inner) => {
                    let (right, left) = (stack.pop().unwrap_or(0), stack.pop().unwrap_or(0));
                    table[(inner as usize * STATES + left) * STATES + right] as usize
                }
            };
            stack.push(state);
        }
        black_box(&stack);
    }
    start.elapsed()
}
