//! Plots of the solved runs, in which each learner keeps one colour.

use arboracle_client::bench::{Medians, Peer, Quartiles, Row, Terms};
use arboracle_server::export::{Interval, Point, Series, compact, intervals, scatter};

use super::Findings;
use super::paper::by_terms;
use super::report::caption;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [&str; 8] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000", "#f0e442"];
const PEER_COLOUR: &str = "#999";

/// A dot for each run.
struct Scatter {
    name: &'static str,
    axes: [&'static str; 2],
    y_label: fn(u64) -> String,
    ours: fn(&Row) -> Option<Point>,
    peers: fn(&Row, &Peer) -> Option<Point>,
}

const SCATTERS: [Scatter; 3] = [
    Scatter {
        name: "cost",
        axes: ["transitions", "cost"],
        y_label: compact,
        ours: |row| against_size(row, row.cost as f64),
        peers: |row, peer| against_size(row, peer.cost(row.eq_cost)?),
    },
    Scatter {
        name: "queries",
        axes: ["equivalence queries", "membership queries"],
        y_label: compact,
        ours: |row| Some(Point { x: row.eq, y: row.mq }),
        peers: |_, peer| Some(Point { x: whole(peer.eq?), y: whole(peer.mq?) }),
    },
    Scatter {
        name: "time",
        axes: ["transitions", "seconds"],
        y_label: |microseconds| (microseconds as f64 / 1e6).to_string(),
        ours: |row| against_size(row, row.seconds.clamp(1e-4, 1e9) * 1e6),
        peers: |_, _| None,
    },
];

/// The learners side by side on each target.
struct Comparison {
    name: &'static str,
    axis: &'static str,
    values: fn(&Medians) -> Option<Quartiles>,
}

const COMPARISONS: [Comparison; 3] = [
    Comparison { name: "cost-by-target", axis: "cost: median and quartiles", values: |medians| medians.cost },
    Comparison {
        name: "nodes-by-target",
        axis: "nodes asked: median and quartiles",
        values: |medians| medians.mq_nodes,
    },
    Comparison {
        name: "settled-by-target",
        axis: "MQs until the hypothesis was right: median and quartiles",
        values: |medians| medians.settled_at,
    },
];

/// The name and the text of each plot's file. Runs under different terms get plots of their own.
pub fn all(findings: &Findings<'_>) -> Vec<(String, String)> {
    let has_several = by_terms(&findings.medians).count() > 1;
    let mut files = Vec::new();
    for (terms, medians) in by_terms(&findings.medians) {
        let suffix = if has_several { format!("-{}-{}", terms.policy, terms.eq_cost) } else { String::new() };
        let scatters = SCATTERS.iter().map(|plot| (plot.name, plot.draw(findings, terms)));
        let comparisons =
            COMPARISONS.iter().filter(|plot| medians.iter().any(|row| (plot.values)(row).is_some()));
        let comparisons = comparisons.map(|plot| (plot.name, plot.draw(&findings.learners, terms, medians)));
        files.extend(scatters.chain(comparisons).map(|(name, svg)| (format!("{name}{suffix}.svg"), svg)));
    }
    files
}

impl Scatter {
    fn draw(&self, findings: &Findings<'_>, terms: &Terms) -> String {
        let solved = findings.results.rows().filter(|row| row.is_solved() && row.terms() == *terms);
        let peers = solved.clone().filter_map(|row| (self.peers)(row, findings.baseline.peer(row)?));
        let mut series = vec![Series { name: "best peer", colour: PEER_COLOUR, points: peers.collect() }];
        series.extend(for_each_learner(&findings.learners, |name| {
            solved.clone().filter(|row| row.algorithm == name).filter_map(self.ours).collect()
        }));
        scatter([self.axes[0], &format!("{} ({})", self.axes[1], caption(terms))], self.y_label, &series)
    }
}

impl Comparison {
    fn draw(&self, learners: &[&str], terms: &Terms, medians: &[Medians]) -> String {
        let targets: Vec<&[Medians]> = medians.chunk_by(|one, other| one.target == other.target).collect();
        let series = for_each_learner(learners, |name| {
            let interval = |(row, medians): (usize, &&[Medians])| {
                let Quartiles { lower, median, upper } =
                    (self.values)(medians.iter().find(|own| own.algorithm == name)?)?;
                Some(Interval { row, values: [lower, median, upper].map(whole) })
            };
            targets.iter().enumerate().filter_map(interval).collect()
        });
        let names: Vec<&str> = targets.iter().map(|medians| &*medians[0].target).collect();
        intervals([self.axis, &caption(terms)], &names, &series)
    }
}

fn for_each_learner<'a, Mark>(
    learners: &[&'a str],
    marks: impl Fn(&str) -> Vec<Mark>,
) -> Vec<Series<'a, Mark>> {
    let series = |(&name, &colour): (&&'a str, &&'a str)| Series { name, colour, points: marks(name) };
    learners.iter().zip(COLOURS.iter().cycle()).map(series).collect()
}

/// A server does not tell the size of the target that an outside learner has solved.
fn against_size(row: &Row, y: f64) -> Option<Point> {
    (row.states > 0).then(|| Point { x: row.transitions as u64, y: whole(y) })
}

fn whole(value: f64) -> u64 {
    value.round() as u64
}
