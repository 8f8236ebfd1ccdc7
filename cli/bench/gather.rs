//! Making the runs, and keeping their rows in `runs.csv`.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use arboracle_automata::format;
use arboracle_client::bench::{Bench, Entrant, Host, Results, TableError};
use arboracle_server::export;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;

use crate::{interrupt, output, save};

const RUNS_FILE: &str = "runs.csv";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// The rows of this benchmark, without those that other benchmarks left in the same folder.
pub struct Gathered {
    pub results: Results,
    /// False if Ctrl-C left some runs out.
    pub is_complete: bool,
}

/// Makes the runs that the folder lacks, and saves the finished ones about once a second.
pub fn gather(
    bench: &Bench<impl Entrant>,
    host: &impl Host,
    folder: Option<&Path>,
) -> anyhow::Result<Gathered> {
    let earlier = folder.map(earlier).transpose()?.unwrap_or_default();
    let save = |results: &Results| match folder {
        Some(folder) => save::replace(&folder.join(RUNS_FILE), &export::csv(results.rows().cloned())?),
        None => Ok(()),
    };
    let (mut all, mut results) = (earlier.clone(), Results::default());
    save(&all)?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs  {elapsed}")?;
    let bar =
        ProgressBar::new(bench.runs(host) as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let ((stop, stopped), (record, rows)) = (watch::channel(false), mpsc::channel());
    let (interrupted, on_interrupt) = (interrupt::first()?, stop.clone());
    std::thread::spawn(move || (futures::executor::block_on(interrupted), on_interrupt.send(true)));

    std::thread::scope(|scope| {
        let runner = scope.spawn(move || bench.run(host, &earlier, &stopped, |row| drop(record.send(row))));
        let (mut saved, mut saved_at) = (0, Instant::now());
        loop {
            match rows.recv_timeout(SAVE_INTERVAL) {
                Ok(row) => {
                    all.insert(row.clone());
                    results.insert(row);
                    bar.inc(1);
                }
                Err(RecvTimeoutError::Timeout) => bar.tick(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if saved < bar.position() && saved_at.elapsed() >= SAVE_INTERVAL {
                save(&all).inspect_err(|_| stop.send_modify(|stop| *stop = true))?;
                (saved, saved_at) = (bar.position(), Instant::now());
            }
        }
        save(&all)?;
        runner.join().map_err(|_| anyhow!("a run crashed"))?.map_err(anyhow::Error::from_boxed)
    })?;
    Ok(Gathered { results, is_complete: Some(bar.position()) == bar.length() })
}

fn earlier(folder: &Path) -> anyhow::Result<Results> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let path = folder.join(RUNS_FILE);
    if !path.exists() {
        return Ok(Results::default());
    }
    let earlier = read_table(&path, Results::parse)?;
    let reusable = earlier.rows().filter(|row| row.version == VERSION).count();
    output::note(format!(
        "Resuming: {} has {reusable} runs of this version, which are not repeated unless they failed.",
        path.display()
    ));
    if let others @ 1.. = earlier.rows().len() - reusable {
        output::note(format!("Its {others} runs of other versions stay in the file, but are not used."));
    }
    Ok(earlier)
}

pub fn read_table<T>(path: &Path, parse: fn(&str) -> Result<T, TableError>) -> anyhow::Result<T> {
    parse(&format::read_text(path)?).with_context(|| format::file_name(path))
}
