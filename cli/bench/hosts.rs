//! Where the targets of a benchmark come from: this process, or a server.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use arboracle_automata::generate::Spec;
use arboracle_client::bench::{Host, HostError};
use arboracle_client::{Connection, Teacher};
use arboracle_proto::v1::Target;
use arboracle_server::{Offer, bundled};
use clap::{Args, FromArgMatches};

use crate::embedded::{self, Terms};
use crate::files::Reading;
use crate::generate::{self, Size};

/// Generated targets of one size. Their name is the value of `--family`.
#[derive(Clone)]
pub struct Family {
    name: String,
    spec: Spec,
}

impl Family {
    /// Reads the options of `generate`, such as `states=50 ranks=0,1,2`.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_start_matches('-')).collect();
        let command = Size::augment_args(clap::Command::new("family").no_binary_name(true));
        let matches = command.try_get_matches_from(words.iter().map(|word| format!("--{word}"))).map_err(|_| {
            anyhow!("write states=N and any of dimension=D, letters=N or ranks=LIST, and transitions=N, between blanks")
        })?;
        let spec = Size::from_arg_matches(&matches)?.spec();
        spec.alphabet()?;
        Ok(Self { name: words.join(" "), spec })
    }
}

/// Targets for teachers inside the process. Each run gets a new teacher, so that no run is faster for what
/// an earlier one left in the teacher's caches.
pub struct Embedded<'a> {
    offers: Vec<Offer>,
    families: &'a [Family],
    terms: Terms,
}

impl<'a> Embedded<'a> {
    pub fn new(targets: &[String], families: &'a [Family], terms: Terms) -> anyhow::Result<Self> {
        let mut offers =
            if targets.is_empty() && families.is_empty() { bundled::offers() } else { Vec::new() };
        for target in targets {
            if Path::new(target).is_dir() {
                let found = Offer::from_folder(Path::new(target))?;
                ensure!(!found.is_empty(), "{target} has no file with the extension of an automaton");
                offers.extend(found);
            } else {
                offers.push(Reading::default().offer(target)?);
            }
        }
        Ok(Self { offers, families, terms })
    }
}

impl Host for Embedded<'_> {
    fn targets(&self) -> usize {
        self.offers.len() + self.families.len()
    }

    async fn open(&self, target: usize, seed: u64) -> Result<(Teacher, Target, impl Sized), HostError> {
        let offer = match target.checked_sub(self.offers.len()).map(|family| &self.families[family]) {
            Some(family) => Offer::new(&family.name, generate::instance(&family.spec, seed)?),
            None => self.offers[target].clone(),
        };
        let (server, teacher) = embedded::start(vec![Offer { seed, ..self.terms.apply(offer) }]).await?;
        let listing = teacher.targets().await?.pop().context("the embedded teacher lists no target")?;
        Ok((teacher, listing, server))
    }
}

/// Some targets of a server. The server chooses their seeds, so `--seeds` only repeats the same runs.
pub struct Hosted {
    connection: Connection,
    targets: Vec<Target>,
}

impl Hosted {
    #[tokio::main(flavor = "current_thread")]
    pub async fn new(connection: Connection, names: &[String], ranked: bool) -> anyhow::Result<Self> {
        let mut targets = Teacher::new(&connection)?.targets().await?;
        for name in names {
            let target = targets.iter().find(|target| target.name == *name);
            let target = target.with_context(|| format!("the server has no target `{name}`"))?;
            ensure!(
                ranked || !target.ranked,
                "`{name}` is ranked: give --ranked to spend your team's one run on it"
            );
        }
        targets.retain(|target| {
            (ranked || !target.ranked) && (names.is_empty() || names.contains(&target.name))
        });
        ensure!(!targets.is_empty(), "the server has no practice target");
        Ok(Self { connection, targets })
    }
}

impl Host for Hosted {
    fn targets(&self) -> usize {
        self.targets.len()
    }

    async fn open(&self, target: usize, _: u64) -> Result<(Teacher, Target, impl Sized), HostError> {
        Ok((Teacher::new(&self.connection)?, self.targets[target].clone(), ()))
    }
}
