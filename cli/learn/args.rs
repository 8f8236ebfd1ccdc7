//! The options of `learn`.

use std::path::PathBuf;

use super::learner::Learner;
use super::program::{ProgramArgs, Texts};
use crate::embedded::Terms;
use crate::output::Style;
use crate::remote::Remote;

/// Learn a target from a teacher, or a language from a program or a file of examples
///
/// Without --server, the teacher runs inside the process. Ctrl-C stops early and keeps the best hypothesis so far.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle learn copy
  arboracle learn model.dot --eq-cost 100 --out learned.fta
  arboracle learn tomita-3 --algorithm genmulti-table --trace
  arboracle learn red-black --use mq,positive
  arboracle learn tomita-4 --use mq,tests
  arboracle learn --templates shell.toml -- bash -n
  arboracle learn --letters 0,1,.,e,- --lines -- python3 is_float.py
  arboracle learn --sample train.txt --merge evidence
  arboracle learn avl --server https://teacher.example.org --run monday --json")]
pub struct Args {
    /// A target of the server or, without one, a bundled name, a file, or - for standard input
    #[arg(required_unless_present_any = ["sample", "command"])]
    pub target: Option<String>,
    /// Write the automaton to a .fta, .timbuk, .dot, .json, .y or .tag file instead of printing it
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub learner: Learner,
    #[command(flatten)]
    pub texts: Texts,
    #[command(flatten)]
    pub program: ProgramArgs,
    #[command(flatten)]
    pub reading: crate::files::Reading,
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
