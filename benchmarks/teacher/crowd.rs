//! Many teams at once, and one that floods the server.

use std::time::Duration;

use anyhow::{Result, ensure};
use arboracle_automata::generate::Spec;
use arboracle_automata::{Alphabet, Dfta, State, Symbol};
use arboracle_client::{Attempt, Connection, Outcome, RunOptions, Teacher};
use arboracle_proto::v1;
use arboracle_proto::v1::add_target_request::Language;
use futures::future::{join_all, try_join_all};
use tokio::sync::oneshot;

use crate::served::{Run, Served, median, random, time};

const TEAMS: usize = 200;

/// Each team learns its own instance of a family. No call is repeated, so any error ends the benchmark.
pub async fn learners(served: &Served) -> Result<()> {
    let family = v1::Family { instances: 1, dimension: 1, states: 100, ranks: vec![1; 4], transitions: None };
    let language = Some(Language::Family(family));
    served
        .admin()?
        .add_target(v1::AddTargetRequest {
            name: "f".into(),
            language,
            eq_cost: Some(1),
            policy: v1::Policy::Smallest.into(),
            ..Default::default()
        })
        .await?;
    let learn = async |team: &Connection| {
        let options = RunOptions { ranked: true, ..RunOptions::default() };
        let session = Teacher::new(team)?.patience(Duration::ZERO).start("f-1", options).await?;
        let report = Attempt::default().run(&session, |_| {}, std::future::pending()).await?;
        ensure!(report.outcome == Outcome::Equivalent, "a team ended with {:?}", report.outcome);
        Ok(report.counts.requests)
    };
    let (teams, start) = (served.teams(TEAMS).await?, std::time::Instant::now());
    let requests: u64 = try_join_all(teams.iter().map(learn)).await?.iter().sum();
    println!("  {TEAMS} teams made {requests} requests in {:.1?}, without an error", start.elapsed());
    println!("  the server's memory peaked at {} MiB", served.peak_memory()?);
    Ok(())
}

/// The words over `a` and `b` that have fewer than 2000 of one letter. Comparing the two passes the work limit.
pub fn fewer(counted: Symbol, other: Symbol) -> Dfta {
    let mut counter = Dfta::new(Alphabet::words(["a", "b"]));
    let states: Vec<State> = (0..2000).map(|_| counter.add_state(true)).collect();
    counter.set(Alphabet::START, &[], states[0]);
    for (count, &state) in states.iter().enumerate() {
        counter.set(counted, &[state], states.get(count + 1).copied());
        counter.set(other, &[state], state);
    }
    counter
}

pub async fn flood(served: &Served) -> Result<()> {
    served.add("t", &fewer(Symbol(1), Symbol(2))).await?;
    let teams = served.teams(2).await?;
    let (mut victim, mut asked) = (Run::start(teams[0].channel()?, "t").await?, 0);
    let mut latency = async || {
        let (mut times, start) = (Vec::new(), std::time::Instant::now());
        while start.elapsed() < Duration::from_secs(4) {
            asked += 1;
            times.push(time(victim.ask(asked)).await?);
        }
        anyhow::Ok(median(times))
    };
    let quiet = latency().await?;
    println!("  a median MQ takes {quiet:.0?} on a quiet server");
    // The largest come first, since those that meet the work limit leave a long queue.
    for (kind, hypothesis, callers) in [
        ("of a million transitions", v1::Hypothesis::from(&random(&Spec::words(500_000, 2), 0)?), 8),
        ("that meet the work limit", v1::Hypothesis::from(&fewer(Symbol(2), Symbol(1))), 256),
    ] {
        let (stop, stopped) = oneshot::channel::<()>();
        let team = teams[1].clone();
        let flooder = std::thread::spawn(move || flood_until(&team, &hypothesis, callers, stopped));
        tokio::time::sleep(Duration::from_secs(2)).await;
        let flooded = latency().await?;
        drop(stop);
        let answered = flooder.join().expect("the flooder does not panic")?;
        let ratio = flooded.div_duration_f64(quiet);
        println!(
            "  {flooded:.0?}, {ratio:.2} times that, beside {callers} loops of EQs {kind} ({answered} answered)"
        );
    }
    println!("  the server's memory peaked at {} MiB", served.peak_memory()?);
    Ok(())
}

/// Sends a hypothesis that differs each time from many callers that ignore refusals. It gives how many were answered.
#[tokio::main(flavor = "current_thread")]
async fn flood_until(
    team: &Connection,
    hypothesis: &v1::Hypothesis,
    callers: usize,
    stop: oneshot::Receiver<()>,
) -> Result<u32> {
    let run = Run::start(team.channel()?, "t").await?;
    let (sent, answered) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let caller = async |_| {
        loop {
            sent.set(sent.get() + 1);
            let different =
                v1::Hypothesis { states: hypothesis.states + sent.get() % 4000, ..hypothesis.clone() };
            let is_answered = run.clone().propose(vec![different]).await.is_ok();
            answered.set(answered.get() + u32::from(is_answered));
        }
    };
    tokio::select! {
        _ = join_all((0..callers).map(caller)) => {}
        _ = stop => {}
    }
    Ok(answered.get())
}
