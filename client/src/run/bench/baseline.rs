//! Other learners' counts, to hold ours against.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Row;
use super::row::comparable;
use crate::spreadsheet::{self, Header, TableError};

/// The counts of peers, by the name of the target.
#[derive(Clone, Debug, Default)]
pub struct Baseline(BTreeMap<String, Vec<Peer>>);

/// One learner's counts on one target. They may be means, and are missing where it did not finish.
#[derive(Clone, Debug, Default)]
pub struct Peer {
    /// The group of targets in which it is summed up.
    pub set: Option<String>,
    /// Its membership queries.
    pub mq: Option<f64>,
    /// Its equivalence queries.
    pub eq: Option<f64>,
    /// Its round trips.
    pub requests: Option<f64>,
    samples: f64,
    cost_at_100: Option<f64>,
    origin: Origin,
}

/// Where counts come from, as far as a table tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default)]
struct Origin {
    #[serde(alias = "name")]
    target: String,
    target_id: Option<String>,
    sources: String,
    policy: Option<String>,
    eq_cost: Option<u64>,
    #[serde(alias = "learner")]
    algorithm: String,
    #[serde(alias = "team")]
    setup: String,
    /// Two versions of a learner are two peers.
    version: String,
}

/// A row of a table with the best peer for each target.
#[derive(Deserialize)]
struct Best {
    name: String,
    set: Option<String>,
    peer_mq: String,
    peer_eq: String,
    #[serde(default)]
    peer_cost_at_100: String,
    #[serde(default)]
    peer_requests: String,
}

/// A row of a table of runs, beside its [`Origin`].
#[derive(Deserialize)]
struct Run {
    #[serde(alias = "status")]
    outcome: String,
    mq: u64,
    eq: u64,
    samples: u64,
    requests: u64,
}

impl Baseline {
    /// Reads CSV with the columns `name`, `peer_mq` and `peer_eq`, and perhaps `set`, `peer_cost_at_100` and
    /// `peer_requests`. It also reads the runs that a benchmark or `arboracle run export` wrote.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        match spreadsheet::header_with(text, "peer_mq") {
            Ok(header) => Self::of_best(text, &header),
            Err(error) => {
                Self::of_runs(text, &spreadsheet::header_with(text, "mq_nodes").map_err(|_| error)?)
            }
        }
    }

    fn of_best(text: &str, header: &Header) -> Result<Self, TableError> {
        let mut peers = BTreeMap::new();
        for (line, best) in spreadsheet::read::<Best>(text, header)? {
            let refusal = |problem| TableError::Row { line, problem };
            let count = |cell: &str| count(cell, header.separator).map_err(refusal);
            if best.name.is_empty() {
                return Err(refusal("it has no `name`".into()));
            }
            let peer = Peer {
                set: best.set.map(|set| set.to_lowercase()),
                mq: count(&best.peer_mq)?,
                eq: count(&best.peer_eq)?,
                requests: count(&best.peer_requests)?,
                samples: 0.0,
                cost_at_100: count(&best.peer_cost_at_100)?,
                origin: Origin { target: best.name.clone(), ..Origin::default() },
            };
            if peers.insert(key(&best.name), vec![peer]).is_some() {
                return Err(refusal(format!("`{}` has a row already", best.name)));
            }
        }
        Ok(Self(peers))
    }

    /// Each learner's means over its solved runs.
    fn of_runs(text: &str, header: &Header) -> Result<Self, TableError> {
        let mut solved: BTreeMap<Origin, Vec<Run>> = BTreeMap::new();
        let (origins, runs) = (spreadsheet::read(text, header)?, spreadsheet::read::<Run>(text, header)?);
        for ((_, origin), (_, run)) in origins.into_iter().zip(runs) {
            if ["equivalent", "solved"].contains(&&*run.outcome.to_lowercase()) {
                solved.entry(origin).or_default().push(run);
            }
        }
        let mut peers: BTreeMap<String, Vec<Peer>> = BTreeMap::new();
        for (origin, runs) in solved {
            let mean = |count: fn(&Run) -> u64| {
                runs.iter().map(|run| count(run) as f64).sum::<f64>() / runs.len() as f64
            };
            peers.entry(key(&origin.target)).or_default().push(Peer {
                mq: Some(mean(|run| run.mq)),
                eq: Some(mean(|run| run.eq)),
                requests: Some(mean(|run| run.requests)),
                samples: mean(|run| run.samples),
                origin,
                ..Peer::default()
            });
        }
        Ok(Self(peers))
    }

    /// The cheapest peer on a run's target, whatever the letter case. Where the table states terms, they must be the run's.
    pub fn peer(&self, run: &Row) -> Option<&Peer> {
        let cost = |peer: &Peer| peer.cost(run.eq_cost).unwrap_or(f64::INFINITY);
        let peers = self.0.get(&key(&run.target))?.iter().filter(|peer| peer.origin.holds_for(run));
        peers.min_by(|one, other| cost(one).total_cmp(&cost(other)))
    }

    /// The names in the table that are not among these targets.
    pub fn names_beyond<'a>(&self, targets: impl Iterator<Item = &'a str>) -> Vec<&str> {
        let mut rest: BTreeMap<_, _> = self.0.iter().collect();
        targets.for_each(|target| _ = rest.remove(&key(target)));
        rest.into_values().filter_map(|peers| Some(&*peers.first()?.origin.target)).collect()
    }
}

impl Peer {
    /// The cost at this price of an equivalence query.
    pub fn cost(&self, eq_cost: u64) -> Option<f64> {
        let computed = || Some(self.mq? + self.eq? * eq_cost as f64 + self.samples);
        self.cost_at_100.filter(|_| eq_cost == 100).or_else(computed)
    }
}

impl Origin {
    fn holds_for(&self, run: &Row) -> bool {
        // Only a benchmark's table has a policy, and there no sources mean all of them.
        self.policy.as_ref().is_none_or(|policy| *policy == run.policy && self.sources == run.sources)
            && self.eq_cost.is_none_or(|eq_cost| eq_cost == run.eq_cost)
            && self.target_id.as_ref().is_none_or(|id| *id == run.target_id)
    }
}

fn key(target: &str) -> String {
    comparable(target).to_lowercase()
}

/// A count or a mean, with a decimal point or comma. R writes `NA` for an empty cell.
fn count(cell: &str, separator: u8) -> Result<Option<f64>, String> {
    if ["", "NA"].contains(&cell) {
        return Ok(None);
    }
    let refusal = format!("a count needs plain digits, not `{cell}`");
    // `1,234` may be a thousand or a mean. So may `1.234`, except where commas separate the cells.
    let marks: &[char] = if separator == b',' { &[','] } else { &[',', '.'] };
    if let Some((whole, rest)) = cell.split_once(marks)
        && whole.len() <= 3
        && rest.len() == 3
        && rest.parse::<u16>().is_ok()
    {
        return Err(format!("{refusal}: write {whole}{rest} or {whole}.{rest}0"));
    }
    let number = cell.replace(',', ".").parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    number.map(Some).ok_or(refusal)
}
