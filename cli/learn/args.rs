//! The options of `learn`, and the attempt that they describe.

use std::path::PathBuf;

use anyhow::ensure;
use arboracle_client::{Algorithm, Attempt, Method, Order, Sources, Trace};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::embedded::Terms;
use crate::output::{self, Style};
use crate::remote::Remote;

/// Learn a target from a teacher, or a language from a file of examples
///
/// Without --server, the teacher runs inside the process. Ctrl-C stops early and keeps the best hypothesis so far.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle learn copy
  arboracle learn model.dot --eq-cost 100 --out learned.fta
  arboracle learn tomita-3 --algorithm genmulti-table --trace
  arboracle learn red-black --use mq,positive
  arboracle learn --sample train.txt --merge evidence
  arboracle learn avl --server https://teacher.example.org --run monday --json")]
pub struct Args {
    /// A target of the server or, without one, a bundled name, a file, or - for standard input
    #[arg(required_unless_present = "sample")]
    pub target: Option<String>,
    /// Write the automaton to a .fta, .timbuk, .dot or .json file instead of printing it
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub learner: Learner,
    #[command(flatten)]
    pub terms: Terms,
    #[command(flatten)]
    pub remote: Remote,
    /// Resume the practice run with this key, or start it. Nothing is paid for twice
    #[arg(long, value_name = "KEY")]
    pub run: Option<String>,
    /// Allow a ranked target. That spends your team's one run on it
    #[arg(long)]
    pub ranked: bool,
    /// The most membership requests in flight. It changes no result and no count
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    pub in_flight: u16,
    /// How long to retry while the server is away [default: 1, and 120 once the run has started]
    #[arg(long, env = "ARBORACLE_PATIENCE", value_name = "SECONDS")]
    pub patience: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learner")]
pub struct Learner {
    /// The learner
    #[arg(long, default_value = Algorithm::default().name(), value_parser = algorithm_parser())]
    pub algorithm: Algorithm,
    /// The sources to learn from [default: all that the target allows; with mq and eq, no sample is fetched]
    #[arg(long = "use", value_name = "SOURCES", value_delimiter = ',', ignore_case = true)]
    sources: Vec<Source>,
    /// Labelled terms, or an Abbadingo or StaMinA file, to use instead of the teacher's sample
    #[arg(long, value_name = "FILE")]
    pub sample: Option<PathBuf>,
    /// How genmulti-table uses a counterexample [default: minimize]
    #[arg(long, value_name = "METHOD")]
    counterexamples: Option<Counterexamples>,
    /// The order of merges when learning without mq [default: report]
    #[arg(long, value_name = "ORDER")]
    merge: Option<Merge>,
    /// Show each step and the table. With --json they go to standard error
    #[arg(long)]
    pub trace: bool,
}

pub fn algorithm_parser() -> impl TypedValueParser<Value = Algorithm> {
    let named = |name: String| Algorithm::ALL.iter().copied().find(|algorithm| algorithm.name() == name);
    PossibleValuesParser::new(Algorithm::ALL.iter().map(|algorithm| algorithm.name()))
        .try_map(move |name| named(name).ok_or("unknown algorithm"))
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Source {
    /// Membership queries
    Mq,
    /// Equivalence queries, which are asked only beside mq
    Eq,
    /// A sample of members
    Positive,
    /// A sample of non-members
    Negative,
    /// Nothing at all
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum Counterexamples {
    /// Its subtrees become rows: method (a) of report 10-1
    Subtrees,
    /// All its contexts become columns: (b1)
    Contexts,
    /// Its contexts outside BLUE subtrees become columns: (b2)
    OuterContexts,
    /// MINIMIZE finds one column: (c)
    Minimize,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Merge {
    /// The order of report 10-1, which finds the target from a characteristic sample
    Report,
    /// The merge that most labels support (EDSM), which does better on sparse samples
    Evidence,
}

impl Learner {
    /// Refuses options that would have no effect.
    pub fn check(&self, has_teacher: bool) -> anyhow::Result<()> {
        let asks = self.sources.contains(&Source::Mq) || self.sources.contains(&Source::Eq);
        ensure!(
            has_teacher || !asks,
            "queries need a teacher: name a TARGET, or leave mq and eq out of --use"
        );
        ensure!(
            self.counterexamples.is_none() || self.algorithm == Algorithm::GenmultiTable,
            "--counterexamples is for --algorithm genmulti-table"
        );
        let may_ask = if self.sources.is_empty() { has_teacher } else { self.sources.contains(&Source::Mq) };
        ensure!(
            self.merge.is_none() || !may_ask,
            "--merge is for learning without queries: add --use positive,negative"
        );
        Ok(())
    }

    /// The attempt, without its sample. Without `--use`, it uses what is `available`.
    pub fn attempt(&self, available: Sources, style: Style) -> Attempt {
        let mut attempt = Attempt { algorithm: self.algorithm, ..Attempt::default() };
        let [mq, eq, positive, negative] = [Source::Mq, Source::Eq, Source::Positive, Source::Negative]
            .map(|source| self.sources.contains(&source));
        attempt.settings.sources =
            if self.sources.is_empty() { available } else { Sources { mq, eq, positive, negative } };
        attempt.settings.full_table = self.counterexamples.map(|method| match method {
            Counterexamples::Subtrees => Method::Subtrees,
            Counterexamples::Contexts => Method::Contexts,
            Counterexamples::OuterContexts => Method::OuterContexts,
            Counterexamples::Minimize => Method::Minimize,
        });
        if self.merge == Some(Merge::Evidence) {
            attempt.settings.merge = Order::Evidence;
        }
        if self.trace {
            // A write error is ignored here, since printing the result will meet and report the same one.
            attempt.settings.trace =
                Trace::to(move |step| if style.json { output::note(step) } else { drop(output::line(step)) });
        }
        attempt
    }
}
