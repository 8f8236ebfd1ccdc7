//! `arboracle bench`.

mod args;
mod gather;
mod hosts;
mod learners;
mod paper;
mod plots;
mod report;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::Path;

use anyhow::ensure;
use arboracle_client::Connection;
use arboracle_client::bench::{Baseline, Bench, Group, Host, Medians, Results, Row, medians, summarise};

pub use self::args::Args;
use self::gather::{Gathered, gather, read_table};
use self::hosts::{Embedded, Hosted};
use self::learners::Learner;
use self::paper::Markup;
use crate::{Exit, output, save};

/// A note lists at most so many names.
const NAMES_IN_A_NOTE: usize = 10;

/// All that is reported of a benchmark.
struct Findings<'a> {
    results: &'a Results,
    baseline: &'a Baseline,
    learners: Vec<&'a str>,
    summary: Vec<Group>,
    medians: Vec<Medians>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let connection = self.remote.connection()?;
        let learners = self.learners.list(connection.as_ref().map(|_| &self.remote), self.terms.budget)?;
        let baseline = self.baseline.as_deref().map(|path| read_table(path, Baseline::parse)).transpose()?;
        let baseline = baseline.unwrap_or_default();
        match connection {
            None => self.run_on(&Embedded::new(&self)?, learners, &baseline),
            Some(connection) => self.run_on(&self.hosted(connection, learners.len())?, learners, &baseline),
        }
    }

    /// A server's targets, unless an option is given that a server cannot follow.
    fn hosted(&self, connection: Connection, learners: usize) -> anyhow::Result<Hosted> {
        let (terms, uses_tests, seeds) = (self.terms.each(), self.learners.uses_tests(), self.seeds.get());
        ensure!(self.family.is_empty(), "--family needs the embedded teacher: leave out --server");
        ensure!(
            terms.len() == 1,
            "lists of prices and policies need the embedded teacher: leave out --server"
        );
        terms[0].check_unused(uses_tests)?;
        ensure!(
            !self.ranked || learners == 1 && seeds == 1,
            "a ranked target has only one run: with --ranked, give one learner and one seed"
        );
        ensure!(
            seeds == 1 || uses_tests || !self.learners.has_built_in(),
            "a server's target has one seed, so --seeds would repeat one run of a built-in learner: leave out --server, \
             or give --use mq,tests or --algorithm none"
        );
        ensure!(
            self.learners.learner.is_empty() || self.learners.sources.is_empty(),
            "a server cannot keep a --learner to the sources in --use: leave out --use or --server"
        );
        let hosted = Hosted::new(connection, &self.targets, self.ranked)?;
        if self.learners.learner.is_empty() {
            hosted.check_ranked(&self.learners.sources)?;
        }
        Ok(hosted)
    }

    fn run_on(
        &self,
        host: &impl Host,
        learners: Vec<Learner<'_>>,
        baseline: &Baseline,
    ) -> anyhow::Result<Exit> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let first_seed = self.terms.seed.unwrap_or_default();
        let bench = Bench {
            algorithms: learners,
            seeds: (0..self.seeds.get()).map(|seed| first_seed.wrapping_add(seed.into())).collect(),
            threads: self.jobs.map_or(cores, |jobs| jobs.get().into()),
            timeout: self.timeout,
            ranked: self.ranked,
        };
        let Gathered { results, is_complete } = gather(&bench, host, self.out.as_deref())?;
        let learners: Vec<&str> = bench.algorithms.iter().map(Learner::as_ref).collect();
        let (summary, medians) = (summarise(&results, &learners, baseline), medians(&results, &learners));
        let findings = Findings { results: &results, baseline, learners, summary, medians };
        self.out.iter().try_for_each(|folder| findings.save(folder))?;
        self.style.print(&findings.json(), || match self.table {
            Some(markup) => markup.tables(&findings.medians),
            None => report::text(&findings),
        })?;
        if self.baseline.is_some() {
            findings.note_unmatched();
        }
        if !is_complete {
            output::note("Interrupted: some runs are missing.");
        }
        Ok(Exit::negative_unless(is_complete && results.rows().all(Row::is_solved)))
    }
}

impl Findings<'_> {
    fn json(&self) -> serde_json::Value {
        let runs = Vec::from_iter(self.results.rows());
        serde_json::json!({ "runs": runs, "summary": self.summary, "medians": self.medians })
    }

    fn save(&self, folder: &Path) -> anyhow::Result<()> {
        let texts = [
            ("summary.json", serde_json::to_string_pretty(&self.summary)?),
            ("medians.json", serde_json::to_string_pretty(&self.medians)?),
            ("medians.md", Markup::Markdown.tables(&self.medians)),
            ("medians.tex", Markup::Latex.tables(&self.medians)),
        ];
        let mut files = texts.map(|(file, text)| (file.to_owned(), text)).into_iter().chain(plots::all(self));
        files.try_for_each(|(file, text)| save::replace(&folder.join(file), &(text + "\n")))
    }

    /// A misspelt name would otherwise only leave a target out of the means.
    fn note_unmatched(&self) {
        let rows = self.results.rows();
        let lacking = rows.clone().filter(|row| self.baseline.peer(row).is_none()).map(|row| &*row.target);
        let lacking = Vec::from_iter(BTreeSet::from_iter(lacking));
        let unused = self.baseline.names_beyond(rows.map(|row| &*row.target));
        for (problem, names) in [
            ("The baseline has no row under the same terms for", lacking),
            ("The baseline has rows that match no target of this benchmark:", unused),
        ] {
            let (listed, more) = names.split_at(names.len().min(NAMES_IN_A_NOTE));
            let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
            if !listed.is_empty() {
                output::note(format!("{problem} {listed:?}{more}."));
            }
        }
    }
}
