//! Measures `arboracle serve` with its SQLite ledger, from another process over loopback.
//!
//! `cargo bench --bench teacher` runs every part. Name some to run only those: `-- small batches`.

mod board;
mod crowd;
mod served;
mod speed;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for part in ["small", "batches", "commits", "board", "crowd", "flood"] {
        if !named.is_empty() && !named.iter().any(|name| name == part) {
            continue;
        }
        println!("{part}");
        let served = served::Served::start()?;
        match part {
            "small" => speed::small(&served).await?,
            "batches" => speed::batches(&served).await?,
            "commits" => speed::commits(&served).await?,
            "board" => board::measure(&served).await?,
            "crowd" => crowd::learners(&served).await?,
            _ => crowd::flood(&served).await?,
        }
    }
    Ok(())
}
