//! Plots as SVG. Positions are percentages, so a plot fills any screen while its text keeps the page's size.

use std::ops::Range;

use maud::{Markup, html};

use super::text::{compact, grouped};

/// An axis turns logarithmic when its largest value is this many times its smallest.
const LOGARITHMIC_SPREAD: u64 = 30;
/// In percent of a plot on a wide screen: the width and height of a dot's room, and the width of a name's character.
const DOT: (f64, f64) = (1.9, 5.0);
const CHARACTER: f64 = 0.8;
const LONGEST_NAME: usize = 24;

/// A position in a plot, in the units of its axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// Along the horizontal axis.
    pub x: u64,
    /// Along the vertical axis.
    pub y: u64,
}

/// Ticks from the least value shown to the greatest.
pub(super) struct Axis {
    ticks: Vec<u64>,
    is_logarithmic: bool,
}

impl Axis {
    /// From 0, in at most five steps, each the first of `steps` that is long enough.
    fn stepped(most: u64, mut steps: impl Iterator<Item = u64>) -> Self {
        let step = steps.find(|&step| step >= most.div_ceil(5)).unwrap_or(most);
        let ticks = (0..=most.div_ceil(step).max(1)).map(|tick| tick.saturating_mul(step));
        Self { ticks: ticks.collect(), is_logarithmic: false }
    }

    fn linear(most: u64) -> Self {
        Self::stepped(most, (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power))))
    }

    fn fitting(values: impl Iterator<Item = u64> + Clone) -> Self {
        let (least, most) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
        if most / least.max(10) < LOGARITHMIC_SPREAD {
            return Self::linear(most);
        }
        Self::logarithmic(least, most)
    }

    pub fn logarithmic(least: u64, most: u64) -> Self {
        let powers = (least.max(1).ilog10()..=(most.max(least + 1).max(2) - 1).ilog10() + 1)
            .map(|power| 10_u64.saturating_pow(power));
        Self { ticks: (least == 0).then_some(0).into_iter().chain(powers).collect(), is_logarithmic: true }
    }

    /// How far along the axis a value lies, in percent.
    pub fn at(&self, value: u64) -> f64 {
        // On a logarithmic axis, 0 stands half a decade before 1.
        let scaled =
            |value: u64| if self.is_logarithmic { (value as f64).log10().max(-0.5) } else { value as f64 };
        let (first, last) = (scaled(self.ticks[0]), scaled(self.ticks[self.ticks.len() - 1]));
        100.0 * (scaled(value) - first) / (last - first)
    }

    fn title(&self, title: &str) -> String {
        if self.is_logarithmic { format!("{title} (logarithmic)") } else { title.to_owned() }
    }
}

pub(super) fn percent(value: f64) -> String {
    format!("{value:.2}%")
}

/// The lines and labels at the ticks of a horizontal axis.
pub(super) fn x_grid(x: &Axis, label: fn(u64) -> String) -> Markup {
    html! {
        @for &tick in &x.ticks {
            @let at = percent(x.at(tick));
            line.grid x1=(at) x2=(at) y1="0" y2="100%" {}
            text.tick x=(at) y="100%" dy="1.7em" text-anchor="middle" { (label(tick)) }
        }
    }
}

/// Likewise, of a vertical axis.
pub(super) fn y_grid(y: &Axis, label: fn(u64) -> String) -> Markup {
    html! {
        @for &tick in &y.ticks {
            @let at = percent(100.0 - y.at(tick));
            line.grid x1="0" x2="100%" y1=(at) y2=(at) {}
            text.tick y=(at) dx="-1em" dy="0.35em" text-anchor="end" { (label(tick)) }
        }
    }
}

/// The grid and titles around some marks.
fn frame(titles: [&str; 2], [x, y]: [&Axis; 2], x_label: fn(u64) -> String, marks: Markup) -> Markup {
    html! {
        figure.plot {
            span.y-title { (y.title(titles[1])) }
            svg role="img" aria-label={ (titles[1]) " against " (titles[0]) } {
                (x_grid(x, x_label))
                (y_grid(y, compact))
                (marks)
            }
            span.x-title { (x.title(titles[0])) }
        }
    }
}

/// One run in a plot of queries.
pub struct Dot {
    pub name: String,
    pub link: String,
    pub mq: u64,
    pub eq: u64,
    pub solved: bool,
}

/// The stretches of a plot that dots and names have taken, each with its distance from the top.
struct Room(Vec<(Range<f64>, f64)>);

impl Room {
    /// Takes the first of these stretches that is free, and gives its key.
    fn take<K>(&mut self, top: f64, mut choices: impl Iterator<Item = (K, Range<f64>)>) -> Option<K> {
        let (key, stretch) = choices.find(|(_, stretch)| {
            let overlaps = |(other, row): &(Range<f64>, f64)| {
                other.end.min(stretch.end) - other.start.max(stretch.start) > 0.01
                    && (row - top).abs() < DOT.1
            };
            !self.0.iter().any(overlaps)
        })?;
        self.0.push((stretch, top));
        Some(key)
    }

    /// The side of a dot on which its name fits.
    fn place_name(&mut self, (left, top): (f64, f64), name: &str) -> Option<&'static str> {
        let (near, far) = (DOT.0 / 2.0, DOT.0 + CHARACTER * name.chars().count() as f64);
        let sides = [("right", left + near..left + far), ("left", left - far..left - near)];
        self.take(top, sides.into_iter().filter(|(_, stretch)| stretch.start > 0.0 && stretch.end < 100.0))
    }
}

/// MQs against EQs. Dots are numbered in their order, and the earlier ones get their names where there is room.
pub fn queries(dots: &[Dot]) -> Markup {
    let [x, y] = [|dot: &Dot| dot.eq, |dot: &Dot| dot.mq].map(|count| Axis::fitting(dots.iter().map(count)));
    let places: Vec<_> = dots.iter().map(|dot| (x.at(dot.eq), 100.0 - y.at(dot.mq))).collect();
    let mut room =
        Room(places.iter().map(|&(left, top)| (left - DOT.0 / 2.0..left + DOT.0 / 2.0, top)).collect());
    let mut marks = Vec::new();
    for (number, (dot, (left, top))) in (1..).zip(dots.iter().zip(places)) {
        let name: String = dot.name.chars().take(LONGEST_NAME).collect();
        marks.push(html! {
            a.dot.solved[dot.solved] href=(dot.link) {
                title { (dot.name) ": " (grouped(dot.mq)) " MQs, " (grouped(dot.eq)) " EQs" }
                svg x=(percent(left)) y=(percent(top)) {
                    circle r="0.75em" {}
                    text.number dy="0.35em" { (number) }
                    @if let Some(side) = room.place_name((left, top), &name) {
                        text.name.(side) dy="0.35em" { (name) }
                    }
                }
            }
        });
    }
    // The best runs come last, and so lie on top.
    let marks = html! { @for mark in marks.iter().rev() { (mark) } };
    frame(["Equivalence queries", "Membership queries"], [&x, &y], compact, marks)
}

/// A cost that rises in steps, from the cost at some milliseconds since the start.
pub fn cost_over_time(points: &[Point]) -> Markup {
    let Point { x: end, y: cost } = points.last().copied().unwrap_or_default();
    let in_unit = |unit: u64, steps: &'static [u64]| steps.iter().map(move |step| step * unit);
    let steps = in_unit(1, &[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000])
        .chain(in_unit(MINUTE, &[1, 2, 5, 10, 20, 60, 120, 360, 720]))
        .chain(in_unit(DAY, &[1, 2, 7, 14, 30, 100]));
    let (x, y) = (Axis::stepped(end, steps), Axis::linear(cost));
    let step = |&Point { x: time, y: cost }| format!("H{:.2}V{:.2}", x.at(time), 100.0 - y.at(cost));
    let line = format!("M0 100{}", points.iter().map(step).collect::<String>());
    let marks = html! {
        svg viewBox="0 0 100 100" preserveAspectRatio="none" {
            path.area d={ (line) "V100Z" } {}
            path.line d=(line) {}
        }
    };
    frame(["Time since the run began", "Cost"], [&x, &y], duration, marks)
}

const MINUTE: u64 = 60_000;
const DAY: u64 = 24 * 60 * MINUTE;

/// Milliseconds in the largest unit that divides them.
fn duration(milliseconds: u64) -> String {
    let units = [(DAY, "d"), (60 * MINUTE, "h"), (MINUTE, "min"), (1000, "s")];
    match units.into_iter().find(|&(unit, _)| milliseconds.is_multiple_of(unit)) {
        _ if milliseconds == 0 => "0".to_owned(),
        Some((unit, name)) => format!("{} {name}", milliseconds / unit),
        None if milliseconds > 1000 => format!("{} s", milliseconds as f64 / 1000.0),
        None => format!("{milliseconds} ms"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_holds_every_value() {
        let most = i64::MAX as u64;
        let cases: [&[u64]; 7] =
            [&[0], &[1], &[7, 93], &[0, 1000], &[12, 58_403], &[0, most], &[most - 1, most]];
        for values in cases {
            let axis = Axis::fitting(values.iter().copied());
            assert!(values.iter().all(|&value| (0.0..=100.0).contains(&axis.at(value))), "{values:?}");
        }
        assert_eq!(Axis::fitting([7, 93].into_iter()).ticks, [0, 20, 40, 60, 80, 100]);
        assert_eq!(Axis::fitting([12, 10_000].into_iter()).ticks, [10, 100, 1000, 10_000]);
    }
}
