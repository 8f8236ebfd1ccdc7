//! `arboracle bench`.

mod hosts;
mod plots;
mod report;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use arboracle_automata::format;
use arboracle_client::Algorithm;
use arboracle_client::bench::{Baseline, Bench, Host, Results, Row, TableError, summarise};
use arboracle_server::export;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;

use self::hosts::{Embedded, Family, Hosted};
use crate::choices::seconds;
use crate::embedded::Terms;
use crate::output::{self, Style};
use crate::remote::Remote;
use crate::{Exit, interrupt, learn, save};

const RUNS_FILE: &str = "runs.csv";
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// Run algorithms on many targets, and sum up their counts and times
///
/// With --out, repeating a command makes only the runs that are missing. Ctrl-C keeps the finished ones.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle bench
  arboracle bench models/ --baseline peers.csv --eq-cost 100 --out results
  arboracle bench --family 'states=100 letters=2' --family 'states=1000 letters=2' --seeds 10
  arboracle bench copy www --algorithm genmulti,drewes-hoegberg --policy random --seeds 5
  arboracle bench --server https://teacher.example.org")]
pub struct Args {
    /// Bundled names, files and folders or, with --server, its targets [default: all bundled or listed ones]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// A generated target for each seed, with the options of `generate`, such as 'states=50 ranks=0,1,2'
    #[arg(long, value_name = "SIZE", value_parser = Family::parse)]
    family: Vec<Family>,
    /// The learners. The others' costs are also given as ratios to the first one's
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = Algorithm::default().name())]
    #[arg(value_parser = learn::algorithm_parser())]
    algorithm: Vec<Algorithm>,
    /// How many seeds, counted from --seed. Each chooses a family's target and random counterexamples
    #[arg(long, value_name = "N", default_value = "1")]
    seeds: NonZero<u16>,
    /// A CSV file with the columns name, peer_mq and peer_eq, to give ratios against
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The folder for runs.csv, summary.json and the plots
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The runs in progress at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u8>>,
    /// Give up a run after this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    remote: Remote,
    /// Also run ranked targets. That spends your team's one run on each
    #[arg(long)]
    ranked: bool,
}

/// The rows of this benchmark, without those that other benchmarks left in the same folder.
struct Gathered {
    results: Results,
    /// False if Ctrl-C left some runs out.
    is_complete: bool,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<Exit> {
        let mut listed = BTreeSet::new();
        self.algorithm.retain(|algorithm| listed.insert(algorithm.name()));
        let baseline = self.baseline.as_deref().map(|path| read(path, Baseline::parse)).transpose()?;
        let baseline = baseline.unwrap_or_default();
        let Some(connection) = self.remote.connection()? else {
            return self.run_on(&Embedded::new(&self.targets, &self.family, self.terms)?, &baseline);
        };
        self.terms.check_unused(false)?;
        ensure!(self.family.is_empty(), "--family needs the embedded teacher: leave out --server");
        ensure!(
            !self.ranked || self.algorithm.len() == 1 && self.seeds.get() == 1,
            "a ranked target has only one run: with --ranked, give one algorithm and one seed"
        );
        self.run_on(&Hosted::new(connection, &self.targets, self.ranked)?, &baseline)
    }

    fn run_on(&self, host: &impl Host, baseline: &Baseline) -> anyhow::Result<Exit> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let bench = Bench {
            algorithms: self.algorithm.clone(),
            seeds: (0..self.seeds.get()).map(|seed| self.terms.seed().wrapping_add(seed.into())).collect(),
            threads: self.jobs.map_or(cores, |jobs| jobs.get().into()),
            timeout: self.timeout,
            ranked: self.ranked,
        };
        let Gathered { results, is_complete } = self.gather(&bench, host)?;
        let summary = summarise(&results, &self.algorithm, baseline);
        if let Some(folder) = &self.out {
            save::replace(&folder.join("summary.json"), &(serde_json::to_string_pretty(&summary)? + "\n"))?;
            for picture in plots::all(&results, &self.algorithm, baseline) {
                save::replace(&folder.join(picture.file), &picture.svg)?;
            }
        }
        let json = serde_json::json!({ "runs": Vec::from_iter(results.rows()), "summary": summary });
        self.style.print(&json, || report::text(&results, &summary, baseline))?;
        let unknown = results.rows().map(|row| &*row.target).filter(|name| baseline.peer(name).is_none());
        let unknown: BTreeSet<&str> = unknown.collect();
        if self.baseline.is_some() && !unknown.is_empty() {
            output::note(format!("The baseline has no row for {unknown:?}."));
        }
        if !is_complete {
            output::note("Interrupted: some runs are missing.");
        }
        Ok(Exit::negative_unless(is_complete && results.rows().all(Row::is_solved)))
    }

    /// Makes the runs, and saves the finished ones to `runs.csv` about once a second.
    fn gather(&self, bench: &Bench, host: &impl Host) -> anyhow::Result<Gathered> {
        let earlier = self.earlier()?;
        let (mut all, mut results) = (earlier.clone(), Results::default());
        self.save(&all)?;
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs  {elapsed}")?;
        let bar =
            ProgressBar::new(bench.runs(host) as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let ((stop, stopped), (record, rows)) = (watch::channel(false), mpsc::channel());
        let (interrupted, on_interrupt) = (interrupt::first()?, stop.clone());
        std::thread::spawn(move || (futures::executor::block_on(interrupted), on_interrupt.send(true)));

        std::thread::scope(|scope| {
            let runner =
                scope.spawn(move || bench.run(host, &earlier, &stopped, |row| drop(record.send(row))));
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
                    self.save(&all).inspect_err(|_| stop.send_modify(|stop| *stop = true))?;
                    (saved, saved_at) = (bar.position(), Instant::now());
                }
            }
            self.save(&all)?;
            runner.join().map_err(|_| anyhow!("a run crashed"))?.map_err(anyhow::Error::from_boxed)
        })?;
        Ok(Gathered { results, is_complete: Some(bar.position()) == bar.length() })
    }

    fn earlier(&self) -> anyhow::Result<Results> {
        let Some(folder) = &self.out else { return Ok(Results::default()) };
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let path = folder.join(RUNS_FILE);
        if !path.exists() {
            return Ok(Results::default());
        }
        let earlier = read(&path, Results::parse)?;
        output::note(format!(
            "Resuming: {} has {} runs, which are not repeated.",
            path.display(),
            earlier.rows().len()
        ));
        Ok(earlier)
    }

    fn save(&self, results: &Results) -> anyhow::Result<()> {
        let Some(folder) = &self.out else { return Ok(()) };
        save::replace(&folder.join(RUNS_FILE), &export::csv(results.rows().cloned())?)
    }
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T, TableError>) -> anyhow::Result<T> {
    parse(&format::read_text(path)?).with_context(|| format::file_name(path))
}
