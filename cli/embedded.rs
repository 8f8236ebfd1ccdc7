//! The teacher inside the process, and the targets that it can be given.

use anyhow::ensure;
use arboracle_client::{Connection, Teacher};
use arboracle_proto::v1::Policy;
use arboracle_server::{Config, Offer, Server};

use crate::choices::one_of;

/// The embedded teacher's prices, policy and budget. For a remote teacher, its host sets these.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Embedded teacher")]
pub struct Terms {
    /// The price of an equivalence query, in membership queries [default: 1]
    #[arg(long, value_name = "N")]
    pub eq_cost: Option<u64>,
    /// How counterexamples are chosen. `smallest` has the fewest nodes, and `random` follows the seed [default: smallest]
    #[arg(long, value_parser = one_of(Policy::all(), Policy::word))]
    pub policy: Option<Policy>,
    /// The seed of random counterexamples, and of tests [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The most that the run may cost, tests included
    #[arg(long, value_name = "N")]
    pub budget: Option<u64>,
}

impl Terms {
    pub fn apply(self, offer: Offer) -> Offer {
        let policy = self.policy.unwrap_or(Policy::Smallest);
        let (eq_cost, seed) = (self.eq_cost.unwrap_or(offer.eq_cost), self.seed.unwrap_or(offer.seed));
        Offer { eq_cost, seed, policy, budget: self.budget, ..offer }
    }

    pub fn seed(self) -> u64 {
        self.seed.unwrap_or_default()
    }

    /// Refuses these options where there is no embedded teacher, except the two that tests follow too. If `--budget`
    /// were ignored, a run could cost more than its user allowed.
    pub fn check_unused(self, uses_tests: bool) -> anyhow::Result<()> {
        ensure!(self.policy.is_none(), "--policy needs the embedded teacher: a TARGET, and no --server");
        ensure!(
            uses_tests || self.budget.is_none() && self.seed.is_none(),
            "--budget and --seed need tests, or the embedded teacher: a TARGET, and no --server"
        );
        if self.eq_cost.is_some() {
            tracing::warn!("--eq-cost has no effect here: a remote target's own price holds");
        }
        Ok(())
    }
}

/// Starts a teacher on loopback, on the current runtime. It serves until the [`Server`] is dropped.
pub async fn start(offers: Vec<Offer>) -> anyhow::Result<(Server, Teacher)> {
    let server = Server::start(Config::embedded(offers)).await?;
    let teacher = Teacher::new(&Connection::new(server.url()))?;
    Ok((server, teacher))
}
