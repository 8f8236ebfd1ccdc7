//! The options of `bench`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use arboracle_client::Algorithm;
use arboracle_client::bench::Outside;
use arboracle_proto::v1::Policy;

use super::hosts::Family;
use super::learners::parse_outside;
use super::paper::Markup;
use crate::choices::{one_of, seconds};
use crate::embedded::Terms;
use crate::files::Reading;
use crate::output::Style;
use crate::remote::Remote;
use crate::sources::Source;

/// Run learners on many targets, and sum up their counts and times
///
/// With --out, repeating a command makes only the runs that are missing. Ctrl-C keeps the finished ones. Edits to your
/// learner's code go unnoticed, so give it a new name or use a new folder after one.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle bench
  arboracle bench models/ --learner 'mine=python3 mine.py' --policy random --eq-cost 1,100 --seeds 5 --out results
  arboracle bench models/ --baseline peers.csv --eq-cost 100
  arboracle bench --family 'states=100 letters=2' --family 'states=1000 letters=2' --seeds 10 --table latex
  arboracle bench copy www --algorithm genmulti,drewes-hoegberg --use mq,tests --seeds 5
  arboracle bench --server https://teacher.example.org")]
pub struct Args {
    /// Bundled names, files and folders or, with --server, its targets [default: all bundled or listed ones]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// A generated target for each seed, with the options of `generate`, such as 'states=50 ranks=0,1,2'
    #[arg(long, value_name = "SIZE", value_parser = Family::parse)]
    pub family: Vec<Family>,
    /// Repeat each run with this many seeds. A seed chooses the generated target, the random counterexamples and the tests
    #[arg(long, value_name = "N", default_value = "1")]
    pub seeds: NonZero<u16>,
    /// Other learners' counts to compare with: CSV with the columns name, peer_mq and peer_eq, or an earlier runs.csv
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// The folder for runs.csv, the summary, the tables and the plots
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print only the table of medians, for a paper
    #[arg(long, value_name = "FORMAT", conflicts_with = "json")]
    pub table: Option<Markup>,
    /// The runs in progress at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZero<u8>>,
    /// Give up a run after this time [default: 600 for a --learner, else no limit]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub learners: Learners,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub terms: TermLists,
    #[command(flatten)]
    pub remote: Remote,
    /// Also run ranked targets. That spends your team's one run on each
    #[arg(long)]
    pub ranked: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learners")]
pub struct Learners {
    /// The built-in learners to run, or none. The summary divides each learner's cost by that of the first
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = Algorithm::default().name())]
    #[arg(value_parser = one_of(Algorithm::ALL.iter().copied().map(Some).chain([None]), name_or_none))]
    pub algorithm: Vec<Option<Algorithm>>,
    /// Also run a learner of your own; repeat the option for several. COMMAND is started once for each run, with the
    /// variables ARBORACLE_SERVER, ARBORACLE_TARGET, ARBORACLE_RUN (the run's key) and ARBORACLE_SEED. It may hold
    /// quotes, but no shell runs it
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse_outside)]
    pub learner: Vec<Outside>,
    /// The sources to learn from. The embedded teacher then allows no others [default: as for `learn`]
    #[arg(long = "use", value_name = "SOURCES", value_delimiter = ',', ignore_case = true)]
    pub sources: Vec<Source>,
    /// A built-in learner stops once this many new tests in a row agree [default: it grows with the hypothesis]
    #[arg(long, value_name = "N")]
    pub tests: Option<u64>,
}

fn name_or_none(algorithm: Option<Algorithm>) -> String {
    algorithm.map_or("none", Algorithm::name).into()
}

/// Like [`Terms`], with several prices and policies.
#[derive(clap::Args)]
#[command(next_help_heading = "Embedded teacher")]
pub struct TermLists {
    /// The prices of an equivalence query, in membership queries. Each is run under each policy [default: 1]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    eq_cost: Vec<u64>,
    /// How counterexamples are chosen. `smallest` has the fewest nodes, and `random` follows the seed [default: smallest]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of(Policy::all(), Policy::word))]
    policy: Vec<Policy>,
    /// The first seed [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The most that each run may cost, tests included
    #[arg(long, value_name = "N")]
    pub budget: Option<u64>,
}

impl TermLists {
    /// Each policy at each price. There is at least one.
    pub fn each(&self) -> Vec<Terms> {
        let (seed, budget, prices) = (self.seed, self.budget, choices(&self.eq_cost));
        let at_each_price =
            |policy| prices.iter().map(move |&eq_cost| Terms { eq_cost, policy, seed, budget });
        choices(&self.policy).into_iter().flat_map(at_each_price).collect()
    }
}

/// The distinct values of a list, or the default in place of an empty one.
fn choices<T: Copy + Ord>(given: &[T]) -> Vec<Option<T>> {
    let distinct = std::collections::BTreeSet::from_iter(given.iter().copied().map(Some));
    if given.is_empty() { vec![None] } else { Vec::from_iter(distinct) }
}
