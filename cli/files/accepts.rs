//! `arboracle accepts`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use arboracle_automata::format::{self, SampleAlphabet, SampleFile};
use arboracle_automata::{Dfta, Forest, Tree, yields};
use serde::Serialize;
use serde_json::json;

use super::{Reading, ensure_one_stdin, term_text};
use crate::{Exit, output};

/// Decide whether an automaton accepts a term or a sentence, or score it on a labelled file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle accepts boolean-formulas 'or(false,not(false))'
  arboracle accepts tomita-2 1,0,1,0
  arboracle accepts english --string 'John often sleeps'
  arboracle accepts learned.fta --sample test.txt

Exit status: 0 accepted or every label matched, 1 otherwise, 2 bad input.")]
pub struct Args {
    /// A file of an automaton or a grammar, a bundled target, or - for standard input
    file: PathBuf,
    /// A term, a word ('' is the empty one), with --string a sentence, or - for standard input
    #[arg(required_unless_present = "sample", conflicts_with = "sample")]
    term: Option<String>,
    /// Take TERM for a sentence, and show an accepted tree that has it as its yield
    #[arg(long, conflicts_with = "sample")]
    string: bool,
    /// Labelled terms, an Abbadingo, StaMinA or CSV file, or - for standard input
    #[arg(long, value_name = "FILE")]
    sample: Option<PathBuf>,
    #[command(flatten)]
    style: output::Style,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Score {
    labelled: usize,
    correct: usize,
    accuracy: Option<f64>,
    false_positives: usize,
    false_negatives: usize,
    /// Symbols of the sample that the automaton lacks. It rejects every tree with one.
    unknown_symbols: usize,
    /// Whether each row without a label is accepted.
    predictions: Vec<bool>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let is_positive = match &self.sample {
            Some(sample) => self.score(sample)?,
            None => self.judge(self.term.as_deref().unwrap_or_default())?,
        };
        Ok(Exit::negative_unless(is_positive))
    }

    fn judge(&self, term: &str) -> anyhow::Result<bool> {
        ensure_one_stdin(&self.file, term)?;
        let (dfta, mut forest) = (self.reading.automaton(&self.file)?, Forest::new());
        if self.string && dfta.alphabet().dimension() > 1 {
            return self.parse(&dfta, &term_text(term)?);
        }
        let tree =
            format::parse_term(&term_text(term)?, dfta.alphabet(), &mut forest).with_context(|| {
                if Path::new(term).is_file() {
                    "not a term (to score a file, use --sample)"
                } else {
                    "bad term"
                }
            })?;
        let accepted = dfta.accepts(&forest, tree);
        self.style
            .print(&json!({ "accepted": accepted }), || if accepted { "accepted" } else { "rejected" })?;
        Ok(accepted)
    }

    fn parse(&self, dfta: &Dfta, sentence: &str) -> anyhow::Result<bool> {
        let (alphabet, mut forest) = (dfta.alphabet(), Forest::new());
        let words = format::parse_sentence(sentence, alphabet).context("bad sentence")?;
        let found = yields::parse(dfta, &words, &mut forest)?;
        let tree = found.map(|tree| {
            format::write_term(alphabet, &forest, tree)
                .unwrap_or_else(|_| format::write_shared(alphabet, &forest, tree).join("\n"))
        });
        let derived = found
            .filter(|_| alphabet.dimension() == 3)
            .and_then(|tree| yields::of(alphabet, &forest, tree, 2).ok()?.brackets());
        let verdict = if found.is_some() { "accepted" } else { "rejected" };
        let text = || {
            Vec::from_iter([Some(verdict), derived.as_deref(), tree.as_deref()].into_iter().flatten())
                .join("\n")
        };
        self.style.print(&json!({ "accepted": found.is_some(), "tree": tree, "derived": derived }), text)?;
        Ok(found.is_some())
    }

    fn score(&self, sample: &Path) -> anyhow::Result<bool> {
        ensure_one_stdin(&self.file, sample)?;
        let dfta = self.reading.automaton(&self.file)?;
        let score =
            Score::new(&dfta, &format::read_sample(sample, SampleAlphabet::Extended(dfta.alphabet()))?);
        self.style.print(&score, || score.text())?;
        Ok(score.correct == score.labelled)
    }
}

impl Score {
    fn new(dfta: &Dfta, file: &SampleFile) -> Self {
        let states = dfta.run_all(&file.sample.forest);
        let accepts = |tree: Tree| dfta.is_accepting(states[tree.index()]);
        let examples = &file.sample.examples;
        let wrong = |label| {
            examples.iter().filter(|&&(tree, member)| member == label && accepts(tree) != label).count()
        };
        let (labelled, false_positives, false_negatives) = (examples.len(), wrong(false), wrong(true));
        let correct = labelled - false_positives - false_negatives;
        Self {
            labelled,
            correct,
            accuracy: (labelled > 0).then(|| correct as f64 / labelled as f64),
            false_positives,
            false_negatives,
            unknown_symbols: file.alphabet.len() - dfta.alphabet().len(),
            predictions: file.unlabelled.iter().map(|&tree| accepts(tree)).collect(),
        }
    }

    fn text(&self) -> String {
        // Rounding down keeps an imperfect score from showing as 100%.
        let percent = (self.correct * 10_000)
            .checked_div(self.labelled)
            .map(|n| format!(" ({:.2}%)", n as f64 / 100.0));
        let mut rows = vec![
            ("correct", format!("{} of {}{}", self.correct, self.labelled, percent.unwrap_or_default())),
            ("false positives", self.false_positives.to_string()),
            ("false negatives", self.false_negatives.to_string()),
        ];
        if self.unknown_symbols > 0 {
            rows.push(("unknown symbols", format!("{} (trees with one are rejected)", self.unknown_symbols)));
        }
        if !self.predictions.is_empty() {
            let accepted = self.predictions.iter().filter(|&&accepted| accepted).count();
            rows.push((
                "unlabelled",
                format!("{}, of which {accepted} are accepted", self.predictions.len()),
            ));
        }
        output::table(rows.into_iter().map(|(name, value)| [name.to_owned(), value]))
    }
}
