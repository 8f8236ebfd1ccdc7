//! Measures a teacher with its SQLite ledger, from another process over loopback, and an embedded teacher.
//!
//! `cargo bench -p arboracle-teacher-benchmark` runs every part. Name some to run only those: `-- small batches`.

mod board;
mod crowd;
mod heaviest;
mod served;
mod speed;

use served::Served;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [flag, folder] if flag == served::FLAG => served::serve(folder.into()),
        [named @ .., flag] if flag == "--bench" => measure(named),
        // `cargo test --all-targets` starts benchmarks too.
        _ => Ok(()),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn measure(named: &[String]) -> anyhow::Result<()> {
    for part in [
        "embedded", "small", "streamed", "batches", "commits", "board", "crowd", "flood", "heaviest", "room",
        "pages",
    ] {
        if !named.is_empty() && !named.iter().any(|name| name == part) {
            continue;
        }
        println!("{part}");
        match part {
            "embedded" => speed::embedded().await?,
            "small" => speed::small(&Served::start()?).await?,
            "streamed" => speed::streamed(&Served::start()?).await?,
            "batches" => speed::batches(&Served::start()?).await?,
            "commits" => speed::commits(&Served::start()?).await?,
            "board" => board::measure(&Served::start()?).await?,
            "crowd" => crowd::learners(&Served::start()?).await?,
            "heaviest" => heaviest::from_thirty_teams().await?,
            "room" => heaviest::practice(&Served::start()?).await?,
            "pages" => board::pages(&Served::start()?).await?,
            _ => crowd::flood(&Served::start()?).await?,
        }
    }
    Ok(())
}
