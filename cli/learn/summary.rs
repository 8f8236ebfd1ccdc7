//! A report as text. Every line is a comment, so that the automaton and its summary together are a `.fta` file.

use arboracle_automata::yields;
use arboracle_client::{Outcome, Report};
use indicatif::HumanCount;

use crate::output;

/// The most yields that are shown.
const YIELDS: usize = 6;
/// No further yield is shown once those before it have this many characters.
const YIELDS_WIDTH: usize = 60;

pub fn summary(report: &Report, has_teacher: bool) -> String {
    let Report { counts, automaton, .. } = report;
    let outcome = match report.outcome {
        Outcome::Equivalent => "equivalent, as the teacher confirms",
        Outcome::Wrong => "wrong, as the teacher judges",
        Outcome::Unverified => "unverified, since there is no teacher",
        Outcome::OutOfBudget => "out of budget, with the best hypothesis so far",
        Outcome::Interrupted => "interrupted, with the best hypothesis so far",
        _ => "failed, with the best hypothesis so far",
    };
    let mut rows = vec![
        ("target", report.target.clone()),
        ("outcome", outcome.to_owned()),
        (
            "automaton",
            format!(
                "{}, {}",
                count(report.states as u64, "state"),
                count(report.transitions as u64, "transition")
            ),
        ),
    ];
    if automaton.alphabet().dimension() > 1 {
        let strings = yields::shortest(automaton, YIELDS + 1).strings();
        rows.extend((!strings.is_empty()).then(|| ("yields", preview(&strings))));
    }
    if has_teacher {
        let (mqs, eqs, samples) =
            (count(counts.mq, "MQ"), count(counts.eq, "EQ"), count(counts.samples, "sample"));
        rows.push(("cost", format!("{} for {mqs}, {eqs} and {samples}", HumanCount(counts.cost))));
        let (nodes, hits) = (count(counts.mq_nodes, "MQ node"), count(report.cache_hits, "cache hit"));
        rows.push(("traffic", format!("{}, {nodes}, {hits}", count(counts.requests, "request"))));
    }
    rows.push(("time", format!("{:.3} s with {}", report.seconds, report.algorithm)));
    output::table(rows.into_iter().map(|(name, value)| [format!("# {name}"), value]))
}

fn preview(strings: &[String]) -> String {
    let fits = |&count: &usize| strings[..count].concat().chars().count() < YIELDS_WIDTH;
    let shown = (0..strings.len().min(YIELDS)).take_while(fits).count();
    strings[..shown].join(", ") + if shown < strings.len() { ", ..." } else { "" }
}

fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}
