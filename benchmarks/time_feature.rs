//! The Rust columns of `interfaces.py`: times one use of one feature, and prints the seconds and then the result.
//!
//! Usage: `time-feature FEATURE FILE INPUT [URL TARGET]`. Without a teacher's URL, this process holds the automaton in FILE.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../client/tests/learners/local.rs"]
mod local;

use std::future::pending;
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use arboracle_automata::format::{self, SampleAlphabet};
use arboracle_automata::texts::Templates;
use arboracle_automata::{Dfta, Forest, Policy, Query, compare, yields};
use arboracle_client::bench::{Bench, Host, HostError, Results, Row};
use arboracle_client::{
    Algorithm, Attempt, Cached, Connection, Counted, Oracle, Program, ProgramOptions, RunOptions, SampleKind,
    Sources, Teacher, Tests,
};
use arboracle_proto::v1::board_client::BoardClient;
use arboracle_proto::v1::{GetBoardRequest, Target};
use local::Local;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["judge", file] => return judge(&format::read_automaton(file)?),
        [feature @ ("load" | "compare" | "yields" | "parse"), file, input] => {
            on_files(feature, file, input).await?
        }
        ["program", file, _] => learn_program(file).await?,
        ["bench", folder, _] => bench_locally(folder).await?,
        ["bench", _, _, url, _] => bench(url).await?,
        ["board", _, _, url, _] => {
            let mut client = BoardClient::new(Connection::new(url).channel()?);
            let rows = timed(client.get_board(GetBoardRequest {})).await?.into_inner().rows;
            rows.iter().map(|row| row.solved).sum()
        }
        [feature, file, input] => {
            let target = format::read_automaton(file)?;
            let (policy, eq_cost) =
                if input == "random" { (Policy::Random { seed: 0 }, 100) } else { (Policy::Smallest, 1) };
            let oracle = Local::new(&target, policy, eq_cost);
            match feature.strip_prefix("learn-") {
                Some(source) => learn(source, &Cached::new(oracle), &target).await?,
                None => ask(feature, &oracle, &target, input).await?,
            }
        }
        [feature, file, input, url, name] => {
            let target = format::read_automaton(file)?;
            let session = Teacher::new(&Connection::new(url))?.start(name, RunOptions::default()).await?;
            match feature.strip_prefix("learn-") {
                Some(source) => learn(source, &session, &target).await?,
                None => ask(feature, &session, &target, input).await?,
            }
        }
        _ => bail!("usage: time-feature FEATURE FILE INPUT [URL TARGET]"),
    };
    println!("{result}");
    Ok(())
}

/// Does some work, and prints its seconds.
async fn timed<T>(work: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let result = work.await;
    println!("{}", start.elapsed().as_secs_f64());
    result
}

fn count(flags: impl IntoIterator<Item = bool>) -> u64 {
    flags.into_iter().map(u64::from).sum()
}

/// Gives the number of right answers or, for a sample, of members.
async fn ask(feature: &str, oracle: &impl Oracle, target: &Dfta, input: &str) -> Result<u64> {
    match feature {
        "eq" => Ok(timed(oracle.equivalent(target)).await?.is_none().into()),
        "sample" => {
            let sample = timed(oracle.sample(SampleKind::Random { seed: 0, trees: input.parse()? })).await?;
            Ok(count(sample.examples.iter().map(|&(_, member)| member)))
        }
        _ => {
            let sample = format::read_sample(input, SampleAlphabet::Fixed(oracle.alphabet()))?.sample;
            let queries: Vec<Query> = sample.examples.iter().map(|&(tree, _)| tree.into()).collect();
            let mut answers = Vec::new();
            timed(async {
                for batch in queries.chunks(if feature == "single" { 1 } else { queries.len() }) {
                    answers.extend(oracle.member(&sample.forest, batch).await?);
                }
                anyhow::Ok(())
            })
            .await?;
            Ok(count(answers.iter().zip(&sample.examples).map(|(answer, (_, member))| answer == member)))
        }
    }
}

/// Learns from `eq`, `tests` or `samples`, and gives the cost.
async fn learn(source: &str, oracle: &impl Counted, target: &Dfta) -> Result<u64> {
    let (mut attempt, samples) = (Attempt::default(), source == "samples");
    attempt.settings.sources =
        Sources { mq: !samples, eq: source == "eq", positive: samples, negative: samples };
    attempt.settings.tests = (source == "tests").then(Tests::default);
    let report = timed(attempt.run_on("target", oracle, |_| {}, pending())).await?;
    ensure!(compare(target, &report.automaton)?.is_none(), "the learned automaton is wrong");
    Ok(report.counts.cost)
}

async fn learn_program(file: &str) -> Result<u64> {
    let mut options = ProgramOptions::new(std::env::current_exe()?, ["judge", file]);
    options.lines = true;
    let program = Program::start(Templates::letters(&["a", "b"], "")?, options).await?;
    learn("tests", &program, &format::read_automaton(file)?).await
}

/// A `--lines` program for an automaton over letters.
fn judge(dfta: &Dfta) -> Result<()> {
    for line in std::io::stdin().lines() {
        let mut forest = Forest::new();
        let word = format::parse_term(line?.trim_matches('"'), dfta.alphabet(), &mut forest)?;
        println!("{}", u8::from(dfta.accepts(&forest, word)));
    }
    Ok(())
}

/// Reading the files is timed too, as it is on the command line.
async fn on_files(feature: &str, file: &str, input: &str) -> Result<u64> {
    timed(async {
        let dfta = format::read_automaton(file)?;
        Ok(match feature {
            "load" => dfta.state_count() as u64,
            "compare" => compare(&dfta, &format::read_automaton(input)?)?.is_none().into(),
            "yields" => yields::shortest(&dfta, input.parse()?).yields.len() as u64,
            _ => {
                let sentence = format::parse_sentence(input, dfta.alphabet())?;
                yields::parse(&dfta, &sentence, &mut Forest::new())?.is_some().into()
            }
        })
    })
    .await
}

/// The runs of a benchmark, with no teacher between the learner and the files. It gives their cost.
async fn bench_locally(folder: impl AsRef<Path>) -> Result<u64> {
    let files = std::fs::read_dir(folder)?.map(|entry| Ok(format::read_automaton(entry?.path())?));
    let (targets, mut cost) = (files.collect::<Result<Vec<_>>>()?, 0);
    timed(async {
        for target in &targets {
            let oracle = Cached::new(Local::new(target, Policy::Smallest, 1));
            cost += Attempt::default().run_on("target", &oracle, |_| {}, pending()).await?.counts.cost;
        }
        Ok(cost)
    })
    .await
}

/// Learns every target of a teacher, and gives the cost of the solved runs.
async fn bench(url: &str) -> Result<u64> {
    let connection = Connection::new(url);
    let host = Remote { targets: Teacher::new(&connection)?.targets().await?, connection };
    let algorithms = vec![Algorithm::default()];
    let bench = Bench { algorithms, seeds: vec![0], threads: 1, timeout: None, ranked: false };
    let (rows, (_, stop)) = (Mutex::new(Vec::new()), tokio::sync::watch::channel(false));
    let record = |row: Row| rows.lock().expect("nothing panics with the lock").push(row);
    timed(async { bench.run(&host, &Results::default(), &stop, record) })
        .await
        .map_err(anyhow::Error::from_boxed)?;
    Ok(rows.into_inner()?.iter().filter(|row| row.is_solved()).map(|row| row.cost).sum())
}

struct Remote {
    connection: Connection,
    targets: Vec<Target>,
}

impl Host for Remote {
    fn targets(&self) -> usize {
        self.targets.len()
    }

    async fn open(&self, target: usize, _seed: u64) -> Result<(Teacher, Target, impl Sized), HostError> {
        Ok((Teacher::new(&self.connection)?, self.targets[target].clone(), ()))
    }
}
