//! Scatter plots of the solved runs, on logarithmic axes.

use arboracle_client::Algorithm;
use arboracle_client::bench::{Baseline, Peer, Results, Row};
use arboracle_server::export::{Point, Series, compact, scatter};

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [&str; 4] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"];
const PEER_COLOUR: &str = "#999";

struct Plot {
    file: &'static str,
    axes: [&'static str; 2],
    y_label: fn(u64) -> String,
    ours: fn(&Row) -> Point,
    peers: fn(&Row, &Peer) -> Option<Point>,
}

const PLOTS: [Plot; 3] = [
    Plot {
        file: "cost.svg",
        axes: ["transitions", "cost"],
        y_label: compact,
        ours: |row| Point { x: row.transitions as u64, y: row.cost },
        peers: |row, peer| Some(Point { x: row.transitions as u64, y: peer.cost(row.eq_cost)? }),
    },
    Plot {
        file: "queries.svg",
        axes: ["equivalence queries", "membership queries"],
        y_label: compact,
        ours: |row| Point { x: row.eq, y: row.mq },
        peers: |_, peer| Some(Point { x: peer.eq?, y: peer.mq? }),
    },
    Plot {
        file: "time.svg",
        axes: ["transitions", "seconds"],
        y_label: |microseconds| (microseconds as f64 / 1e6).to_string(),
        ours: |row| Point { x: row.transitions as u64, y: (row.seconds.clamp(1e-4, 1e9) * 1e6) as u64 },
        peers: |_, _| None,
    },
];

/// A finished plot.
pub struct Picture {
    pub file: &'static str,
    pub svg: String,
}

pub fn all(results: &Results, algorithms: &[Algorithm], baseline: &Baseline) -> [Picture; 3] {
    let solved = results.rows().filter(|row| row.is_solved());
    PLOTS.map(|plot| {
        let peers = solved.clone().filter_map(|row| (plot.peers)(row, baseline.peer(&row.target)?));
        let mut series = vec![Series { name: "best peer", colour: PEER_COLOUR, points: peers.collect() }];
        for (algorithm, colour) in algorithms.iter().zip(COLOURS.iter().cycle()) {
            let rows = solved.clone().filter(|row| row.algorithm == algorithm.name());
            series.push(Series { name: algorithm.name(), colour, points: rows.map(plot.ours).collect() });
        }
        Picture { file: plot.file, svg: scatter(plot.axes, plot.y_label, &series) }
    })
}
