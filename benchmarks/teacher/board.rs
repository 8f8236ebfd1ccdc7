//! Reading results out of a large ledger.

use anyhow::{Result, ensure};
use arboracle_automata::generate::Spec;
use arboracle_proto::v1;
use arboracle_proto::v1::board_client::BoardClient;
use futures::{StreamExt, TryStreamExt, stream};

use crate::served::{Run, Served, median, random, time};

const TEAMS: usize = 1000;
const TARGETS: u64 = 100;

pub async fn measure(served: &Served) -> Result<()> {
    let mut targets = Vec::new();
    for seed in 0..TARGETS {
        targets.push((format!("t{seed}"), random(&Spec::words(8, 2), seed)?));
        served.add(&targets[seed as usize].0, &targets[seed as usize].1).await?;
    }
    let solve_all = async |team: arboracle_client::Connection| {
        let channel = team.channel()?;
        for (name, target) in &targets {
            Run::start(channel.clone(), name).await?.propose(vec![target.into()]).await?;
        }
        Ok(())
    };
    let filled = time(
        stream::iter(served.teams(TEAMS).await?).map(solve_all).buffer_unordered(32).try_collect::<()>(),
    )
    .await?;
    println!("  {} ranked runs started and solved in {filled:.1?}", TEAMS * TARGETS as usize);

    let (mut board, mut times) = (BoardClient::new(served.host().channel()?), Vec::new());
    for _ in 0..5 {
        let read = async {
            let rows = board.get_board(v1::GetBoardRequest {}).await?.into_inner().rows;
            ensure!(
                rows.len() == TEAMS && rows.iter().all(|row| row.solved == TARGETS),
                "the board is wrong"
            );
            Ok(())
        };
        times.push(time(read).await?);
    }
    println!("  the board takes {:.0?}", median(times));

    let (mut admin, mut after) = (served.admin()?, 0);
    let export = async {
        while let Some(last) = admin.list_runs(v1::ListRunsRequest { after }).await?.into_inner().runs.pop() {
            after = last.number;
        }
        Ok(())
    };
    println!("  listing every run takes {:.1?}", time(export).await?);
    Ok(())
}

/// Adding targets, and a target's page, at two sizes each.
pub async fn pages(served: &Served) -> Result<()> {
    for seeds in [0..100, 100..900, 900..1000] {
        let add =
            async |seed| served.add_as(false, &format!("t{seed}"), &random(&Spec::words(12, 2), seed)?).await;
        let added = time(stream::iter(seeds.clone()).then(add).try_collect::<()>()).await?;
        println!("  targets {seeds:?} take {:.1?} each to add", added / seeds.clone().count() as u32);
    }
    let (teams, target, mut runs) = (served.teams(30).await?, random(&Spec::words(12, 2), 0)?, 0);
    for each in [100, 1600] {
        let practise = async |team: &arboracle_client::Connection| {
            let channel = team.channel()?;
            for _ in 0..each {
                Run::start(channel.clone(), "t0").await?.propose(vec![(&target).into()]).await?;
            }
            anyhow::Ok(())
        };
        futures::future::try_join_all(teams.iter().map(practise)).await?;
        runs += each * teams.len();
        let mut times = Vec::new();
        for _ in 0..9 {
            let view = async {
                let mut stream = std::net::TcpStream::connect(served.url.trim_start_matches("http://"))?;
                std::io::Write::write_all(&mut stream, b"GET /target?name=t0 HTTP/1.0\r\n\r\n")?;
                ensure!(std::io::read_to_string(stream)?.contains("team 29"), "the page is wrong");
                Ok(())
            };
            times.push(time(view).await?);
        }
        println!("  a target's page takes {:.1?} at {runs} runs", median(times));
    }
    Ok(())
}
