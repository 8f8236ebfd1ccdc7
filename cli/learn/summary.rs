//! A report as JSON, or as text. Every line of the text is a comment, so that the automaton and its summary together
//! are a `.fta` file.

use arboracle_automata::format::quote;
use arboracle_automata::yields;
use arboracle_client::{Outcome, Report};
use indicatif::HumanCount;
use serde::Serialize;

use super::{Learned, Origin};
use crate::output;

/// The most yields or accepted texts that are shown.
const YIELDS: usize = 6;
/// No further yield is shown once those before it have this many characters.
const YIELDS_WIDTH: usize = 60;

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(flatten)]
    texts: Option<Texts>,
    #[serde(skip)]
    streak: Option<u64>,
    #[serde(skip)]
    origin: Origin,
}

#[derive(Serialize)]
struct Texts {
    /// One more than is shown, to tell whether the list goes on.
    accepted_texts: Vec<String>,
    state_texts: Vec<Option<String>>,
}

impl<'a> Summary<'a> {
    pub fn new(Learned { report, streak, templates, .. }: &'a Learned, origin: Origin) -> Self {
        let shortest = templates.as_ref().map(|templates| templates.shortest(&report.automaton, YIELDS + 1));
        let texts = shortest.map(|texts| Texts { accepted_texts: texts.accepted, state_texts: texts.states });
        Self { report, texts, streak: *streak, origin }
    }

    pub fn text(&self) -> String {
        let Report { target, states, transitions, automaton, counts, .. } = self.report;
        let mut rows = Vec::new();
        let mut row = |name: &str, value: String| rows.push([format!("# {name}"), value]);
        row(if self.origin == Origin::Program { "program" } else { "target" }, target.clone());
        row("outcome", self.outcome());
        row(
            "automaton",
            format!("{}, {}", count(*states as u64, "state"), count(*transitions as u64, "transition")),
        );
        if let Some(Texts { accepted_texts, state_texts }) = &self.texts {
            let quoted: Vec<String> = accepted_texts.iter().map(|text| quote(text)).collect();
            row("accepts", if quoted.is_empty() { "nothing".into() } else { preview(&quoted) });
            for (state, text) in automaton.states().zip(state_texts) {
                let verdict = if automaton.is_accepting(state) { "" } else { " (rejected as it stands)" };
                row(
                    &state.to_string(),
                    text.as_deref().map_or("a text too long to show".into(), quote) + verdict,
                );
            }
        } else if automaton.alphabet().dimension() > 1
            && let strings @ [_, ..] = &yields::shortest(automaton, YIELDS + 1).strings()[..]
        {
            row("yields", preview(strings));
        }
        let mqs = count(counts.mq, "MQ");
        if self.origin == Origin::Teacher {
            let (eqs, samples) = (count(counts.eq, "EQ"), count(counts.samples, "sample"));
            row("cost", format!("{} for {mqs}, {eqs} and {samples}", HumanCount(counts.cost)));
        } else if self.origin == Origin::Program {
            row("cost", format!("{mqs}, one for each distinct text"));
        }
        if self.streak.is_some() {
            let (tests, settled_at) = (HumanCount(self.report.tests), count(self.report.settled_at, "MQ"));
            row("tests", format!("{tests} of the MQs; the language last changed after {settled_at}"));
        }
        if self.origin != Origin::Sample {
            let (nodes, hits) =
                (count(counts.mq_nodes, "MQ node"), count(self.report.cache_hits, "cache hit"));
            row("traffic", format!("{}, {nodes}, {hits}", count(counts.requests, "request")));
        }
        row("time", format!("{:.3} s with {}", self.report.seconds, self.report.algorithm));
        output::table(rows)
    }

    fn outcome(&self) -> String {
        let stopped = |cause| format!("{cause}, with the best hypothesis so far");
        match self.report.outcome {
            Outcome::Equivalent => "equivalent, as the teacher confirms".into(),
            Outcome::Wrong => "wrong, as the teacher judges".into(),
            Outcome::Unverified => "unverified, since there is no teacher".into(),
            Outcome::Tested => {
                format!("tested, not proved: it passed {} in a row", count(self.streak.unwrap_or(0), "test"))
            }
            Outcome::TooLarge => stopped("too many states"),
            Outcome::OutOfBudget => stopped("out of budget"),
            Outcome::Interrupted => stopped("interrupted"),
            _ => stopped("failed"),
        }
    }
}

fn preview(strings: &[String]) -> String {
    let fits = |&count: &usize| strings[..count].concat().chars().count() < YIELDS_WIDTH;
    let shown = (0..strings.len().min(YIELDS)).take_while(fits).count();
    strings[..shown].join(", ") + if shown < strings.len() { ", ..." } else { "" }
}

fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}
