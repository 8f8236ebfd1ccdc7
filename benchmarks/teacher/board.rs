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
