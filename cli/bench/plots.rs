//! Scatter plots of the solved runs, on logarithmic axes.

use std::ops::Range;

use arboracle_client::Algorithm;
use arboracle_client::bench::{Baseline, Peer, Results, Row};
use plotters::prelude::*;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(230, 159, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const PEER_COLOUR: RGBColor = RGBColor(110, 110, 110);

type Point = (f64, f64);

/// The dots of one learner, or of the best peers.
struct Series {
    name: &'static str,
    style: ShapeStyle,
    points: Vec<Point>,
}

/// A finished plot.
pub struct Picture {
    pub file: &'static str,
    pub svg: String,
}

struct Plot {
    file: &'static str,
    axes: [&'static str; 2],
    ours: fn(&Row) -> Point,
    peers: fn(&Row, &Peer) -> Option<Point>,
}

const PLOTS: [Plot; 3] = [
    Plot {
        file: "cost.svg",
        axes: ["transitions", "cost"],
        ours: |row| (count(row.transitions as u64), count(row.cost)),
        peers: |row, peer| Some((count(row.transitions as u64), count(peer.cost(row.eq_cost)?))),
    },
    Plot {
        file: "queries.svg",
        axes: ["equivalence queries", "membership queries (0 drawn as 1)"],
        ours: |row| (count(row.eq), count(row.mq)),
        peers: |_, peer| Some((count(peer.eq?), count(peer.mq?))),
    },
    Plot {
        file: "time.svg",
        axes: ["transitions", "seconds"],
        ours: |row| (count(row.transitions as u64), row.seconds.clamp(1e-4, 1e9)),
        peers: |_, _| None,
    },
];

pub fn all(results: &Results, algorithms: &[Algorithm], baseline: &Baseline) -> anyhow::Result<Vec<Picture>> {
    let solved = results.rows().filter(|row| row.is_solved());
    let draw = |plot: &Plot| {
        let peers = solved.clone().filter_map(|row| (plot.peers)(row, baseline.peer(&row.target)?));
        let mut series =
            vec![Series { name: "best peer", style: PEER_COLOUR.stroke_width(1), points: peers.collect() }];
        for (algorithm, colour) in algorithms.iter().zip(COLOURS.iter().cycle()) {
            let rows = solved.clone().filter(|row| row.algorithm == algorithm.name());
            let points = rows.map(plot.ours).collect();
            series.push(Series { name: algorithm.name(), style: colour.mix(0.8).filled(), points });
        }
        let mut svg = String::new();
        scatter(&mut svg, plot.axes, &series)?;
        Ok(Picture { file: plot.file, svg })
    };
    PLOTS.iter().map(draw).collect()
}

fn scatter(svg: &mut String, [x, y]: [&str; 2], series: &[Series]) -> anyhow::Result<()> {
    let points = series.iter().flat_map(|series| &series.points);
    let (across, up) = (decades(points.clone().map(|point| point.0)), decades(points.map(|point| point.1)));
    let area = SVGBackend::with_string(svg, (960, 560)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(30)
        .margin_right(190)
        .x_label_area_size(50)
        .y_label_area_size(90)
        .build_cartesian_2d(across.log_scale(), up.log_scale())?;
    let (font, number) = (("sans-serif", 17), |value: &f64| ((value * 1e6).round() / 1e6).to_string());
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x).y_desc(y).label_style(font).x_label_formatter(&number).y_label_formatter(&number);
    mesh.max_light_lines(0).draw()?;
    for &Series { name, style, ref points } in series.iter().filter(|series| !series.points.is_empty()) {
        let dots = points.iter().map(|&point| Circle::new(point, 4, style));
        chart.draw_series(dots)?.label(name).legend(move |(x, y)| Circle::new((x + 10, y), 4, style));
    }
    let beside = SeriesLabelPosition::Coordinate(chart.plotting_area().dim_in_pixel().0 as i32 + 10, 0);
    chart.configure_series_labels().position(beside).label_font(font).draw()?;
    Ok(area.present()?)
}

fn count(count: u64) -> f64 {
    count.max(1) as f64
}

/// The narrowest range from one power of ten to another that holds these positive values.
fn decades(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let exponents = values.map(|value| value.log10().floor());
    let [least, most] = [f64::min, f64::max].map(|choose| exponents.clone().reduce(choose).unwrap_or(0.0));
    10_f64.powf(least)..10_f64.powf(most + 1.0)
}
