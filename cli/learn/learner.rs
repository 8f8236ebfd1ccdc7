//! The options that choose a learner and its sources, and the attempt that they describe.

use std::path::PathBuf;

use anyhow::ensure;
use arboracle_automata::Sample;
use arboracle_client::{Algorithm, Attempt, Method, Order, Sources, Tests, Trace};
use clap::ValueEnum;

use super::Args;
use crate::choices::one_of;
use crate::output;
use crate::sources::{self, Source};

#[derive(clap::Args)]
#[command(next_help_heading = "Learner")]
pub struct Learner {
    /// The learner
    #[arg(long, default_value = Algorithm::default().name())]
    #[arg(value_parser = one_of(Algorithm::ALL.iter().copied(), |algorithm| algorithm.name().into()))]
    pub algorithm: Algorithm,
    /// The sources to learn from. With both mq and eq, no sample is fetched [default: all that the target allows; if
    /// that is only mq, then mq,tests]
    #[arg(long = "use", value_name = "SOURCES", value_delimiter = ',', ignore_case = true)]
    sources: Vec<Source>,
    /// Labelled terms, or an Abbadingo, StaMinA or CSV file, to use instead of the teacher's sample
    #[arg(long, value_name = "FILE")]
    pub sample: Option<PathBuf>,
    /// Stop once this many new tests in a row agree with the hypothesis [default: it grows with the hypothesis]
    #[arg(long, value_name = "N")]
    tests: Option<u64>,
    /// Stop with the best hypothesis so far if it needs more states [default: 50 for a program, else no limit]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// How genmulti-table uses a counterexample [default: minimize]
    #[arg(long, value_name = "METHOD")]
    counterexamples: Option<Counterexamples>,
    /// The order of merges when learning without mq [default: report]
    #[arg(long, value_name = "ORDER")]
    merge: Option<Merge>,
    /// Show each step and the table. With --json they go to standard error
    #[arg(long)]
    pub trace: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Counterexamples {
    /// Its subtrees become rows: method (a) of report 10-1
    Subtrees,
    /// All its contexts become columns: (b1)
    Contexts,
    /// Its contexts outside BLUE subtrees become columns: (b2)
    OuterContexts,
    /// MINIMIZE finds one column: (c)
    Minimize,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Merge {
    /// The order of report 10-1, which finds the target from a characteristic sample
    Report,
    /// The merge that most labels support (EDSM), which does better on sparse samples
    Evidence,
}

impl Learner {
    /// Refuses options that would have no effect.
    pub fn check(&self, has_oracle: bool) -> anyhow::Result<()> {
        sources::check(&self.sources)?;
        let [mq, eq] = [Source::Mq, Source::Eq].map(|source| self.sources.contains(&source));
        ensure!(
            has_oracle || !(mq || eq),
            "queries need a teacher: name a TARGET or a PROGRAM, or leave mq and eq out of --use"
        );
        ensure!(
            self.counterexamples.is_none() || self.algorithm == Algorithm::GenmultiTable,
            "--counterexamples is for --algorithm genmulti-table"
        );
        let may_ask = if self.sources.is_empty() { has_oracle } else { mq };
        ensure!(
            self.merge.is_none() || !may_ask,
            "--merge is for learning without queries: add --use positive,negative"
        );
        Ok(())
    }

    /// Refuses to learn from a sample alone that has only one label, unless `--use` shows that this is meant.
    pub fn check_both_labels(&self, sample: &Sample) -> anyhow::Result<()> {
        let kinds = [
            (true, Source::Negative, "members", "non-members", "positive"),
            (false, Source::Positive, "non-members", "members", "negative"),
        ];
        for (label, other, has, lacks, own) in kinds {
            let wants_other = self.sources.is_empty() || self.sources.contains(&other);
            ensure!(
                !wants_other || sample.examples.iter().any(|&(_, member)| member != label),
                "the sample has only {has}, so nothing tells them from the rest: add {lacks}, or give a program to ask \
                 after `--`. To learn from {has} alone, give --use {own}"
            );
        }
        Ok(())
    }
}

impl Args {
    /// The attempt, without its sample. Without `--use`, it uses what is `available` and the user's sample.
    pub(super) fn attempt(&self, available: Sources) -> anyhow::Result<Attempt> {
        let learner = &self.learner;
        let mut attempt = Attempt { algorithm: learner.algorithm, ..Attempt::default() };
        let settings = &mut attempt.settings;
        let (chosen @ Sources { positive, negative, .. }, tests) =
            sources::choose(&learner.sources, available);
        settings.sources = chosen;
        if learner.sample.is_some() && (learner.sources.is_empty() || tests && !positive && !negative) {
            (settings.sources.positive, settings.sources.negative) = (true, true);
        }
        ensure!(tests || learner.tests.is_none(), "--tests is for learning by tests: add --use mq,tests");
        settings.tests = tests.then(|| Tests {
            seed: self.terms.seed(),
            streak: learner.tests,
            budget: self.terms.budget,
            ..Tests::default()
        });
        settings.max_states = learner.max_states;
        settings.full_table = learner.counterexamples.map(|method| match method {
            Counterexamples::Subtrees => Method::Subtrees,
            Counterexamples::Contexts => Method::Contexts,
            Counterexamples::OuterContexts => Method::OuterContexts,
            Counterexamples::Minimize => Method::Minimize,
        });
        if learner.merge == Some(Merge::Evidence) {
            settings.merge = Order::Evidence;
        }
        if learner.trace {
            // A write error is ignored here, since printing the result will meet and report the same one.
            let json = self.style.json;
            settings.trace =
                Trace::to(move |step| if json { output::note(step) } else { drop(output::line(step)) });
        }
        Ok(attempt)
    }
}
