//! Where the targets of a benchmark come from: this process, or a server.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use arboracle_automata::generate::{Spec, SpecError};
use arboracle_client::bench::{Host, HostError};
use arboracle_client::{Connection, Sources, Teacher};
use arboracle_proto::v1::{self, Target};
use arboracle_server::Offer;
use clap::{Args as _, FromArgMatches};

use super::Args;
use crate::embedded::{self, Terms};
use crate::generate::{self, Size};
use crate::output;
use crate::sources::{self, Source};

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
            anyhow!("expected options of `generate`, such as 'states=50 letters=2'. They are states=N, dimension=D, letters=N, ranks=LIST and transitions=N")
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
    terms: Vec<Terms>,
    /// What the teacher allows, so that `--use` binds outside learners too.
    sources: Vec<v1::Source>,
}

impl<'a> Embedded<'a> {
    pub fn new(args: &'a Args) -> anyhow::Result<Self> {
        let Args { targets, family: families, reading, .. } = args;
        let mut offers =
            if targets.is_empty() && families.is_empty() { reading.bundled()? } else { Vec::new() };
        for target in targets {
            if Path::new(target).is_dir() {
                let found = reading.folder(Path::new(target))?;
                ensure!(!found.is_empty(), "{target} has no file with the extension of an automaton");
                offers.extend(found);
            } else {
                offers.push(reading.offer(target)?);
            }
        }
        let mut names = BTreeSet::new();
        for Offer { name, .. } in offers.iter().filter(|offer| !names.insert(&offer.name)) {
            output::note(format!("warning: two targets are named `{name}`, so their runs share one median"));
        }
        let (given, terms) = (&args.learners.sources, args.terms.each());
        ensure!(
            terms.len() == 1 || given.is_empty() || given.contains(&Source::Eq),
            "several prices or policies would repeat the same runs, since --use leaves out eq"
        );
        Ok(Self {
            offers,
            families,
            terms,
            sources: given.iter().filter_map(|source| source.on_the_wire()).collect(),
        })
    }

    /// A language has one position for each of the terms.
    fn offer(&self, position: usize, seed: u64) -> Result<Offer, SpecError> {
        let (language, terms) = (position / self.terms.len(), self.terms[position % self.terms.len()]);
        let mut offer = match language.checked_sub(self.offers.len()).map(|family| &self.families[family]) {
            Some(family) => Offer::new(&family.name, generate::instance(&family.spec, seed)?),
            None => self.offers[language].clone(),
        };
        if !self.sources.is_empty() {
            offer.sources.clone_from(&self.sources);
        }
        Ok(Offer { seed, ..terms.apply(offer) })
    }
}

impl Host for Embedded<'_> {
    fn targets(&self) -> usize {
        (self.offers.len() + self.families.len()) * self.terms.len()
    }

    async fn open(&self, target: usize, seed: u64) -> Result<(Teacher, Target, impl Sized), HostError> {
        let (server, teacher) = embedded::start(vec![self.offer(target, seed)?]).await?;
        let listing = teacher.targets().await?.pop().context("the embedded teacher lists no target")?;
        Ok((teacher, listing, server))
    }

    fn size(&self, target: usize, seed: u64) -> Option<(usize, usize)> {
        let minimal = self.offer(target, seed).ok()?.automaton.minimise();
        Some((minimal.state_count(), minimal.transition_count()))
    }
}

/// Some targets of a server.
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

    /// Refuses sources with which a built-in learner would waste a ranked run.
    pub fn check_ranked(&self, given: &[Source]) -> anyhow::Result<()> {
        self.targets.iter().try_for_each(|target| {
            let (chosen, tests) = sources::choose(given, Sources::allowed_by(target));
            sources::check_ranked(target, chosen, tests, false)
        })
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
