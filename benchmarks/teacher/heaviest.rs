//! The heaviest requests that the limits allow.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use arboracle_automata::Symbol;
use arboracle_automata::generate::Spec;
use arboracle_client::{Attempt, Connection, Outcome, RunOptions, Teacher};
use arboracle_proto::{Reason, v1};
use futures::future::try_join_all;
use tokio::sync::oneshot;

use crate::crowd::fewer;
use crate::served::{Run, Served, median, random, time};

const TEAMS: usize = 30;
const CALLERS_OF_A_TEAM: usize = 3;
const RANKED_RUNS: usize = 5;
const FLOOD: Duration = Duration::from_secs(15);

#[derive(Clone)]
enum Heavy {
    Hypotheses(Vec<v1::Hypothesis>),
    Batch(v1::MembershipRequest),
    Sample,
}

/// For each kind of request, 30 teams send it in loops, while others make ranked runs one after the other.
pub async fn from_thirty_teams() -> Result<()> {
    let million = v1::Hypothesis::from(&random(&Spec::words(500_000, 2), 0)?);
    let terms = (0..250_000_u64).map(|number| {
        format!("{:064b}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15)).replace('0', "a").replace('1', "b")
    });
    let forest = Some(v1::Forest {
        symbols: [vec![0], vec![1; 3_300_000]].concat(),
        children: (0..3_300_000).collect(),
    });
    for (kind, heavy) in [
        ("two hypotheses of a million transitions", Heavy::Hypotheses(vec![million; 2])),
        (
            "a hypothesis that meets the work limit",
            Heavy::Hypotheses(vec![(&fewer(Symbol(2), Symbol(1))).into()]),
        ),
        (
            "16 MB of terms",
            Heavy::Batch(v1::MembershipRequest { terms: terms.collect(), ..Default::default() }),
        ),
        (
            "16 MB of nodes",
            Heavy::Batch(v1::MembershipRequest { forest, roots: vec![3_300_000], ..Default::default() }),
        ),
        ("a full page of random trees", Heavy::Sample),
    ] {
        let served = Served::start()?;
        served.add_as(false, "t", &fewer(Symbol(1), Symbol(2))).await?;
        served.add("exam", &random(&Spec::words(100, 2), 0)?).await?;
        let mut teams = served.teams(TEAMS + 2 * RANKED_RUNS).await?;
        let learners = teams.split_off(TEAMS);
        let quiet = ranked_runs(&learners[..RANKED_RUNS]).await?;
        let ((stop, stopped), start) = (oneshot::channel::<()>(), Instant::now());
        let flooder = std::thread::spawn(move || flood(&teams, &heavy, stopped));
        tokio::time::sleep(FLOOD / 3).await;
        let flooded = ranked_runs(&learners[RANKED_RUNS..]).await?;
        tokio::time::sleep(FLOOD.saturating_sub(start.elapsed())).await;
        drop(stop);
        let [answered, slowed] = flooder.join().expect("the flooder does not panic")?;
        let (ratio, memory) = (flooded.div_duration_f64(quiet), served.peak_memory()?);
        println!(
            "  {kind}: {answered} answered, {slowed} told to slow down, all within {:.0?}; {memory} MiB",
            start.elapsed()
        );
        println!("    a ranked run takes {flooded:.0?}, {ratio:.2} times as long as on a quiet server");
    }
    Ok(())
}

async fn ranked_runs(teams: &[Connection]) -> Result<Duration> {
    let mut times = Vec::new();
    for team in teams {
        let learn = async {
            let session = Teacher::new(team)?
                .start("exam", RunOptions { ranked: true, ..RunOptions::default() })
                .await?;
            let report = Attempt::default().run(&session, |_| {}, std::future::pending()).await?;
            ensure!(report.outcome == Outcome::Equivalent, "a team ended with {:?}", report.outcome);
            Ok(())
        };
        times.push(time(learn).await?);
    }
    Ok(median(times))
}

/// Sends until it is stopped, then waits for the replies. It gives how many were answered and told to slow down.
#[tokio::main(flavor = "current_thread")]
async fn flood(teams: &[Connection], heavy: &Heavy, stop: oneshot::Receiver<()>) -> Result<[u32; 2]> {
    let (is_over, answered, slowed) = (Cell::new(false), Cell::new(0), Cell::new(0));
    let caller = async |team: &Connection| {
        let channel = team.channel()?;
        while !is_over.get() {
            let Run { mut client, id: run } = Run::start(channel.clone(), "t").await?;
            let reply = match heavy.clone() {
                Heavy::Hypotheses(hypotheses) => {
                    client.equivalence(v1::EquivalenceRequest { run, hypotheses }).await.map(drop)
                }
                Heavy::Batch(batch) => {
                    client.membership(v1::MembershipRequest { run, ..batch }).await.map(drop)
                }
                Heavy::Sample => client.sample(random_page(run, 0)).await.map(drop),
            };
            if reply.as_ref().is_err_and(|status| Reason::of(status) == Some(Reason::SlowDown)) {
                slowed.set(slowed.get() + 1);
                // The senders share the server's cores, which those of a real class do not.
                tokio::time::sleep(FLOOD / 3).await;
            } else {
                answered.set(answered.get() + reply.map(|()| 1)?);
            }
        }
        anyhow::Ok(())
    };
    let callers = teams.iter().cycle().take(TEAMS * CALLERS_OF_A_TEAM).map(caller);
    tokio::join!(try_join_all(callers), async { is_over.set(stop.await.is_err()) }).0?;
    Ok([answered.get(), slowed.get()])
}

fn random_page(run: String, seed: u64) -> v1::SampleRequest {
    v1::SampleRequest { run, kind: v1::SampleKind::Random.into(), seed, ..Default::default() }
}

/// One team practises until it is refused, with answers of a size that wastes much of a page, then one with large ones.
pub async fn practice(served: &Served) -> Result<()> {
    served.add_as(false, "t", &random(&Spec::words(20, 2), 0)?).await?;
    let stored = || {
        anyhow::Ok(
            std::fs::read_dir(&served.folder)?
                .map(|file| Ok(file?.metadata()?.len()))
                .sum::<Result<u64>>()?,
        )
    };
    for (team, limit) in served.teams(2).await?.iter().zip([12, 0]) {
        let (run, before, pages) = (Run::start(team.channel()?, "t").await?, stored()?, Cell::new(0));
        let caller = async |_| loop {
            pages.set(pages.get() + 1);
            let page = v1::SampleRequest { limit, ..random_page(run.id.clone(), pages.get()) };
            match run.client.clone().sample(page).await {
                Err(status) if Reason::of(&status) == Some(Reason::NoRoom) => return anyhow::Ok(()),
                reply => drop(reply?),
            }
        };
        try_join_all((0..32).map(caller)).await?;
        println!(
            "  refused after {} pages, which took {} MB of the disk",
            pages.get(),
            (stored()? - before) / 1_000_000
        );
    }
    Ok(())
}
