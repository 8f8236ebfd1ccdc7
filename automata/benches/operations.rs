//! Times each operation on automata: on generated ones, each ten times the last, or on the files given.
//!
//! `cargo bench --bench operations -- [FILE]...`

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use arboracle_automata::format::{self, Format};
use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Reference, compare};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const COLUMNS: [&str; 8] = [
    "transitions",
    "load",
    "minimise",
    "equiv",
    "representative",
    "separative",
    "characteristic",
    "random 1000",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("Milliseconds, and for a sample its trees. Loading includes determinising and minimising.\n");
    print_row("automaton", COLUMNS.map(String::from));
    let files: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    for file in &files {
        let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
        time_operations(&name, &format::read_text(file)?)?;
    }
    if files.is_empty() {
        let kinds = [(1, vec![1; 10]), (2, vec![0, 0, 1, 2, 2]), (3, vec![0, 0, 1, 2, 11])];
        for ((dimension, ranks), size) in
            kinds.iter().flat_map(|kind| [1000, 10_000, 100_000].map(|n| (kind, n)))
        {
            let spec = Spec {
                dimension: *dimension,
                states: size / 10,
                ranks: ranks.clone(),
                transitions: Some(size),
            };
            let (dfta, milliseconds) = timed(|| generate(&spec, &mut ChaCha8Rng::seed_from_u64(0)));
            let name = format!("d={dimension}, generated in {milliseconds}");
            time_operations(&name, &format::write_automaton(&dfta?, Format::Fta)?)?;
        }
    }
    Ok(())
}

fn time_operations(name: &str, text: &str) -> Result<(), Box<dyn Error>> {
    let (dfta, load) = timed(|| format::parse_automaton(name, text, None));
    let target = Reference::new(dfta?);
    let (again, minimise) = timed(|| target.dfta().minimise());
    let (verdict, equiv) = timed(|| compare(target.dfta(), &again));
    assert!(verdict?.is_none(), "{name} differs from itself");
    let random = |target: &Reference| samples::random(target, 0, 0..1000, Labels::Both);
    let samples =
        [samples::representative, samples::separative, samples::characteristic, random].map(|make| {
            let (sample, milliseconds) = timed(|| make(&target));
            format!(
                "{milliseconds} ({})",
                sample.map_or("refused".into(), |sample| sample.examples.len().to_string())
            )
        });
    print_row(name, [again.transition_count().to_string(), load, minimise, equiv].into_iter().chain(samples));
    Ok(())
}

/// The result of some work, and its least time in milliseconds over the repeats that fit in a twentieth of a second.
fn timed<T>(mut work: impl FnMut() -> T) -> (T, String) {
    let (began, mut least) = (Instant::now(), Duration::MAX);
    loop {
        let start = Instant::now();
        let result = work();
        least = least.min(start.elapsed());
        if began.elapsed() > Duration::from_millis(50) {
            return (result, format!("{:.1}", least.as_secs_f64() * 1e3));
        }
    }
}

fn print_row(name: &str, cells: impl IntoIterator<Item = String>) {
    let widths = [12, 9, 9, 9, 17, 17, 17, 17];
    let cells = cells.into_iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}"));
    println!("{name:40}{}", cells.collect::<String>());
}
