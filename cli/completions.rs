//! `arboracle completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Exit, output};

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(arboracle completions bash)
  arboracle completions fish > ~/.config/fish/completions/arboracle.fish")]
pub struct Args {
    /// The shell to write for
    shell: Shell,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "arboracle", &mut script);
        output::text(String::from_utf8(script)?)?;
        Ok(Exit::Done)
    }
}
