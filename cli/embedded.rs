//! The teacher inside the process, and the targets that it can be given.

use std::path::Path;

use anyhow::bail;
use arboracle_client::{Connection, Teacher};
use arboracle_proto::v1;
use arboracle_server::{Config, Offer, Server, bundled};
use clap::ValueEnum;

/// The embedded teacher's prices, policy and budget. For a remote teacher, its host sets these.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Embedded teacher")]
pub struct Terms {
    /// The price of an equivalence query, in membership queries [default: 1]
    #[arg(long, value_name = "N")]
    eq_cost: Option<u64>,
    /// How counterexamples are chosen [default: smallest]
    #[arg(long)]
    policy: Option<Policy>,
    /// The seed of random counterexamples [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The most that the run may cost
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Policy {
    /// The one with the fewest nodes
    Smallest,
    /// A seeded one, usually larger
    Random,
}

impl Terms {
    pub fn apply(self, offer: Offer) -> Offer {
        let policy = match self.policy {
            Some(Policy::Random) => v1::Policy::Random,
            Some(Policy::Smallest) | None => v1::Policy::Smallest,
        };
        let (eq_cost, seed) = (self.eq_cost.unwrap_or(offer.eq_cost), self.seed.unwrap_or(offer.seed));
        Offer { eq_cost, seed, policy, budget: self.budget, ..offer }
    }

    pub fn seed(self) -> u64 {
        self.seed.unwrap_or_default()
    }

    /// Refuses these options where there is no embedded teacher. If `--budget` were ignored, a run could cost more
    /// than its user allowed.
    pub fn check_unused(self) -> anyhow::Result<()> {
        if self.budget.is_some() || self.policy.is_some() || self.seed.is_some() {
            bail!("--budget, --policy and --seed need the embedded teacher: a TARGET, and no --server");
        }
        if self.eq_cost.is_some() {
            tracing::warn!("--eq-cost has no effect here: a remote target's own price holds");
        }
        Ok(())
    }
}

/// The bundled target with this name or, if there is none, the file at this path. `-` is standard input.
pub fn offer(target: &str) -> anyhow::Result<Offer> {
    if let Some(offer) = bundled::offer(target) {
        return Ok(offer);
    }
    let path = Path::new(target);
    if target == "-" || path.exists() || target.contains(['.', '/', '\\']) {
        return Ok(Offer::from_file(path)?);
    }
    let likeness = |name: &&str| strsim::jaro_winkler(name, &target.to_lowercase());
    match bundled::names()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|name| likeness(name) > 0.8)
    {
        Some(name) => bail!("there is no bundled target or file `{target}`; did you mean `{name}`?"),
        None => {
            bail!("there is no bundled target or file `{target}`; `arboracle targets` lists the bundled ones")
        }
    }
}

/// Starts a teacher on loopback, on the current runtime. It serves until the [`Server`] is dropped.
pub async fn start(offers: Vec<Offer>) -> anyhow::Result<(Server, Teacher)> {
    let server = Server::start(Config::embedded(offers)).await?;
    let teacher = Teacher::new(&Connection::new(server.url()))?;
    Ok((server, teacher))
}
