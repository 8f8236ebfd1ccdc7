//! The `arboracle` command. Each subcommand is one file with its `Args` and their `run`.

mod bench;
mod choices;
mod completions;
mod embedded;
mod files;
mod generate;
mod host;
mod interrupt;
mod learn;
mod logging;
mod output;
mod remote;
mod save;
mod serve;
mod sources;
mod targets;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  arboracle targets                        List the bundled targets
  arboracle learn copy                     Learn one from a teacher inside the process
  arboracle serve                          Host the bundled targets on this machine

Exit status: 0 done, 1 a negative result, 2 bad input or a failure.";

/// A teacher for automata learning that counts every query, and a learner for trees of any dimension.
#[derive(Parser)]
#[command(name = "arboracle", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logging: logging::Logging,
}

#[derive(Subcommand)]
enum Command {
    Learn(Box<learn::Args>),
    Targets(targets::Args),
    Inspect(files::inspect::Args),
    Equiv(files::equiv::Args),
    Convert(files::convert::Args),
    Accepts(files::accepts::Args),
    Yield(files::yields::Args),
    Generate(generate::Args),
    Bench(Box<bench::Args>),
    Serve(serve::Args),
    Target(host::target::Args),
    Team(host::team::Args),
    Run(host::run::Args),
    Board(host::board::Args),
    Acts(host::acts::Args),
    Backup(host::backup::Args),
    Health(host::health::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Learn(args) => args.run(),
            Self::Targets(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Equiv(args) => args.run(),
            Self::Convert(args) => args.run(),
            Self::Accepts(args) => args.run(),
            Self::Yield(args) => args.run(),
            Self::Generate(args) => args.run(),
            Self::Bench(args) => args.run(),
            Self::Serve(args) => args.run(),
            Self::Target(args) => args.run(),
            Self::Team(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Board(args) => args.run(),
            Self::Acts(args) => args.run(),
            Self::Backup(args) => args.run(),
            Self::Health(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// How a command that did not fail ends. Every error ends with status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// Not equivalent, not accepted, out of budget.
    Negative = 1,
}

impl Exit {
    fn negative_unless(positive: bool) -> Self {
        if positive { Self::Done } else { Self::Negative }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.logging.start().and_then(|()| cli.command.run()) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            // If stderr is closed, the exit status still reports the failure.
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
