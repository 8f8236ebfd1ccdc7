//! Other learners' counts, to hold ours against.

use std::collections::HashMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::spreadsheet::{self, TableError};

/// The best peer's counts for each target, by name.
#[derive(Clone, Debug, Default)]
pub struct Baseline(HashMap<String, Peer>);

/// One row of a baseline. A count is missing where no peer finished.
#[derive(Clone, Debug, Deserialize)]
pub struct Peer {
    name: String,
    /// The group of targets in which it is summed up.
    pub set: Option<String>,
    /// The membership queries of the peer with the fewest queries.
    #[serde(rename = "peer_mq", deserialize_with = "count")]
    pub mq: Option<u64>,
    /// Its equivalence queries.
    #[serde(rename = "peer_eq", deserialize_with = "count")]
    pub eq: Option<u64>,
    #[serde(rename = "peer_cost_at_100", default, deserialize_with = "count")]
    cost_at_100: Option<u64>,
    /// The fewest round trips of a peer.
    #[serde(rename = "peer_requests", default, deserialize_with = "count")]
    pub requests: Option<u64>,
}

/// Data frames write whole numbers as `63.0` in a column that has empty cells.
fn count<'de, D: Deserializer<'de>>(cell: D) -> Result<Option<u64>, D::Error> {
    let parse = |cell: String| {
        let digits = cell.strip_suffix(".0").unwrap_or(&cell);
        digits.parse().map_err(|_| D::Error::custom(format!("a count needs plain digits, not `{cell}`")))
    };
    Option::deserialize(cell)?.map(parse).transpose()
}

impl Baseline {
    /// Reads CSV with the columns `name`, `peer_mq` and `peer_eq`, and perhaps `set`, `peer_cost_at_100` and
    /// `peer_requests`.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let mut peers = HashMap::new();
        for (line, mut peer) in spreadsheet::read::<Peer>(text, "peer_mq")? {
            if peer.name.is_empty() {
                return Err(TableError::Row { line, problem: "it has no `name`".into() });
            }
            peer.set = peer.set.map(|set| set.to_lowercase());
            if let Some(Peer { name, .. }) = peers.insert(peer.name.to_lowercase(), peer) {
                return Err(TableError::Row { line, problem: format!("`{name}` has a row already") });
            }
        }
        Ok(Self(peers))
    }

    /// The row of a target, whatever the letter case.
    pub fn peer(&self, target: &str) -> Option<&Peer> {
        self.0.get(&target.to_lowercase())
    }
}

impl Peer {
    /// The cost at this price of an equivalence query.
    pub fn cost(&self, eq_cost: u64) -> Option<u64> {
        let computed = || Some(self.eq?.saturating_mul(eq_cost).saturating_add(self.mq?));
        self.cost_at_100.filter(|_| eq_cost == 100).or_else(computed)
    }
}
