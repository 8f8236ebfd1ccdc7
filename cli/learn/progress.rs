//! The progress bar, which shows only on a terminal.

use std::fmt::Write;
use std::time::Duration;

use arboracle_automata::Dfta;
use arboracle_client::{Counts, TestProgress};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

const REDRAW: Duration = Duration::from_millis(100);

/// The bar is redrawn by a separate thread, so its counts also move during a long round. Dropping it erases it.
pub struct Progress(ProgressBar);

impl Progress {
    /// Starts a bar that shows `status` after the number of states.
    pub fn start(
        is_wanted: bool,
        status: impl Fn() -> String + Clone + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        if !is_wanted || bar.is_hidden() {
            return Ok(Self(ProgressBar::hidden()));
        }
        let counts = move |_: &ProgressState, text: &mut dyn Write| {
            let _ = text.write_str(&status());
        };
        let style = ProgressStyle::with_template("{spinner} {elapsed}  {human_pos} states{counts}")?;
        bar.set_style(style.with_key("counts", counts));
        bar.enable_steady_tick(REDRAW);
        Ok(Self(bar))
    }

    pub fn show(&self, hypothesis: &Dfta) {
        self.0.set_position(hypothesis.state_count() as u64);
    }
}

/// The counts so far. If the run has a budget, a bar shows how much of it is spent.
pub fn charges(counts: Counts, tests: Option<&TestProgress>, budget: Option<u64>) -> String {
    const WIDTH: u128 = 20;
    let spent = budget.map(|budget| {
        let filled = (WIDTH * u128::from(counts.cost) / u128::from(budget.max(1))).min(WIDTH);
        format!("  {}{} of the budget", "█".repeat(filled as usize), "░".repeat((WIDTH - filled) as usize))
    });
    let checks = match tests {
        Some(tests) => format!("{} tests since the last change", HumanCount(tests.since_change())),
        None => format!("{} EQs", HumanCount(counts.eq)),
    };
    format!("  {} MQs  {checks}{}", HumanCount(counts.mq), spent.unwrap_or_default())
}
