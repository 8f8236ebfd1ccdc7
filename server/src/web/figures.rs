//! Plots that are SVG files of their own, for papers.

use maud::{Markup, html};

use super::plot::{Axis, Point, percent, x_grid, y_grid};
use super::text::compact;

/// In pixels: the width of the plotted area, the margin above it, a line of the legend, and the room for a character.
const WIDTH: usize = 650;
const TOP: usize = 50;
const LEGEND_LINE: usize = 26;
const CHARACTER: usize = 10;
/// The height of one series in a row of [`intervals`], and the gap between rows.
const LANE: usize = 10;
const GAP: usize = 14;

/// Marks of one colour.
pub struct Series<'a, Mark = Point> {
    /// What the legend calls them.
    pub name: &'a str,
    /// A CSS colour.
    pub colour: &'a str,
    /// The marks.
    pub points: Vec<Mark>,
}

/// A value with a range around it.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// The position of its row.
    pub row: usize,
    /// The range's start, the value, and the range's end.
    pub values: [u64; 3],
}

/// A scatter plot on logarithmic axes. `y_label` writes the values of the vertical axis.
pub fn scatter(titles: [&str; 2], y_label: fn(u64) -> String, series: &[Series<'_>]) -> String {
    let points = series.iter().flat_map(|series| &series.points);
    let (x, y) = (axis(points.clone().map(|point| point.x)), axis(points.map(|point| point.y)));
    let grid = html! { (x_grid(&x, compact)) (y_grid(&y, y_label)) };
    figure(titles, [90, 440], grid, series, |_, point| {
        html! { circle cx=(percent(x.at(point.x))) cy=(percent(100.0 - y.at(point.y))) r="4" {} }
    })
}

/// Named rows along a logarithmic axis, in each of which every series may have a dot on a line.
pub fn intervals(titles: [&str; 2], rows: &[&str], series: &[Series<'_, Interval>]) -> String {
    let x = axis(series.iter().flat_map(|series| &series.points).flat_map(|interval| interval.values));
    let height = LANE * series.len() + GAP;
    let grid = html! {
        @for (row, name) in rows.iter().enumerate() {
            @if row % 2 == 0 { rect y=(row * height) width="100%" height=(height) fill="#f3f3f3" {} }
            text x="-14" y=(row * height + height / 2) dy="0.35em" text-anchor="end" { (name) }
        }
        (x_grid(&x, compact))
    };
    figure(
        titles,
        [34 + room(rows.iter().copied()), height * rows.len().max(1)],
        grid,
        series,
        |lane, interval| {
            let [from, value, to] = interval.values.map(|value| percent(x.at(value)));
            let y = interval.row * height + (GAP + LANE) / 2 + lane * LANE;
            html! {
                line x1=(from) x2=(to) y1=(y) y2=(y) stroke-width="2" {}
                circle cx=(value) cy=(y) r="4" {}
            }
        },
    )
}

fn axis(values: impl Iterator<Item = u64> + Clone) -> Axis {
    Axis::logarithmic(values.clone().min().unwrap_or(1), values.max().unwrap_or(1))
}

/// The width that the longest of some texts may take.
fn room<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    CHARACTER * texts.map(|text| text.chars().count()).max().unwrap_or(0)
}

/// The titles and the legend around a grid and its marks. `draw` gets each mark with the position of its series.
fn figure<Mark>(
    [x_title, y_title]: [&str; 2],
    [left, height]: [usize; 2],
    grid: Markup,
    series: &[Series<'_, Mark>],
    draw: impl Fn(usize, &Mark) -> Markup,
) -> String {
    let shown = series.iter().enumerate().filter(|(_, series)| !series.points.is_empty());
    let width = left + WIDTH + 60 + room(shown.clone().map(|(_, series)| series.name));
    let width = width.max(20 + room([y_title].into_iter()));
    let bottom = TOP + (height + 70).max(LEGEND_LINE * series.len() + GAP);
    let figure = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(bottom) viewBox={ "0 0 " (width) " " (bottom) }
            font-family="sans-serif" font-size="15" {
            style { ".grid { stroke: #ddd }" }
            rect width="100%" height="100%" fill="white" {}
            text x="20" y="28" { (y_title) }
            text x=(left + WIDTH) y=(TOP + height + 55) text-anchor="end" { (x_title) }
            svg x=(left) y=(TOP) width=(WIDTH) height=(height) overflow="visible" {
                (grid)
                @for (line, (position, Series { name, colour, points })) in shown.enumerate() {
                    @let y = LEGEND_LINE * line + LANE;
                    g fill=(colour) fill-opacity="0.8" stroke=(colour) stroke-width="0" {
                        circle cx=(WIDTH + 30) cy=(y) r="5" {}
                        @for point in points { (draw(position, point)) }
                    }
                    text x=(WIDTH + 45) y=(y) dy="0.35em" { (name) }
                }
            }
        }
    };
    figure.into_string()
}
