//! What a session's layers add to bare gRPC, and what a second thread adds, against an embedded teacher.
//!
//! Usage: `cargo bench --bench session`.

use std::time::Instant;

use anyhow::{Context, Result};
use arboracle_automata::{Batch, Forest, Query, Tree};
use arboracle_client::{Connection, Oracle, RunOptions, Session, Teacher};
use arboracle_proto::v1::MembershipRequest;
use arboracle_proto::v1::teacher_client::TeacherClient;
use arboracle_server::{Config, Server, bundled};
use rand::prelude::*;
use tokio::runtime::Builder;

const TARGET: &str = "arithmetic-mod-7";
const SMALL: Load = Load { name: "1 tree a call", trees: 4000, batch: 1 };
const LARGE: Load = Load { name: "20,000 trees a call", trees: 20_000, batch: 20_000 };
const REPEATS: usize = 5;
const BINARY_NODES: usize = 25;

#[derive(Clone, Copy)]
struct Load {
    name: &'static str,
    trees: usize,
    batch: usize,
}

fn main() -> Result<()> {
    for (threads, mut builder) in
        [("one thread", Builder::new_current_thread()), ("all cores", Builder::new_multi_thread())]
    {
        let runtime = builder.enable_all().build()?;
        for load in [SMALL, LARGE] {
            println!("{threads}, {}", load.name);
            runtime.block_on(measure(load))?;
        }
    }
    Ok(())
}

async fn measure(load: Load) -> Result<()> {
    let server = Server::start(Config::embedded(vec![bundled::offer(TARGET).context("no target")?])).await?;
    let connection = Connection::new(server.url());
    let (teacher, mut client) = (Teacher::new(&connection)?, TeacherClient::new(connection.channel()?));
    let start = async || teacher.start(TARGET, RunOptions::default()).await;
    let (forest, queries) = random_trees(&start().await?, load.trees);
    let batches: Vec<Batch> =
        queries.chunks(load.batch).map(|queries| Batch::pack(&forest, queries)).collect();

    let mut best = [f64::MAX; 3];
    for _ in 0..REPEATS {
        let (bare, whole) = (start().await?, start().await?);
        let mut lap = Instant::now();
        let mut note = |way: usize| {
            best[way] = best[way].min(std::mem::replace(&mut lap, Instant::now()).elapsed().as_secs_f64())
        };
        for batch in &batches {
            client.membership(MembershipRequest::new(bare.id(), batch.clone())).await?;
        }
        note(0);
        for way in [1, 2] {
            for queries in queries.chunks(load.batch) {
                whole.member(&forest, queries).await?;
            }
            note(way);
        }
    }
    let nodes: usize = batches.iter().map(|batch| batch.symbols.len()).sum();
    for (way, seconds) in ["bare gRPC", "session", "cache hits"].iter().zip(best) {
        let (each, flow) = (1e6 * seconds / batches.len() as f64, nodes as f64 / seconds / 1e6);
        println!(
            "  {way:24}{each:10.1} µs a call{flow:8.1} M nodes/s{:7.2} of bare gRPC's time",
            seconds / best[0]
        );
    }
    Ok(())
}

/// Distinct trees of random shapes and symbols.
fn random_trees(session: &Session, trees: usize) -> (Forest, Vec<Query>) {
    let alphabet = session.alphabet();
    let [leaves, binary] =
        [0, 2].map(|rank| alphabet.symbols().filter(|&s| alphabet.rank(s) == rank).collect::<Vec<_>>());
    let (mut random, mut forest) = (StdRng::seed_from_u64(0), Forest::new());
    let tree = |_| {
        let leaf = |_| forest.add(leaves[random.random_range(0..leaves.len())], &[]);
        let mut parts: Vec<Tree> = (0..=BINARY_NODES).map(leaf).collect();
        while parts.len() > 1 {
            let children = [(); 2].map(|()| parts.swap_remove(random.random_range(0..parts.len())));
            parts.push(forest.add(binary[random.random_range(0..binary.len())], &children));
        }
        Query::from(parts[0])
    };
    let queries = (0..trees).map(tree).collect();
    (forest, queries)
}
