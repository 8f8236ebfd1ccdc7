//! Logs, which go to stderr.

use std::io::IsTerminal;

use anyhow::Context;
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
#[command(next_help_heading = "Logging")]
pub struct Logging {
    /// What to log: a level such as `debug`, or levels by module
    #[arg(
        long,
        global = true,
        env = "ARBORACLE_LOG",
        value_name = "FILTER",
        default_value = "warn,arboracle=info"
    )]
    log: String,
    /// Log one JSON object a line
    #[arg(long, global = true, env = "ARBORACLE_LOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    log_json: bool,
}

impl Logging {
    pub fn start(&self) -> anyhow::Result<()> {
        let filter = EnvFilter::try_new(&self.log).with_context(|| format!("--log {}", self.log))?;
        let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        let logs = logs.log_internal_errors(false);
        if self.log_json {
            logs.json().init();
        } else {
            let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
            logs.with_ansi(colour).with_target(false).init();
        }
        Ok(())
    }
}
