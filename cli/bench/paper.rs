//! The medians as tables: their cells, and those cells in Markdown and LaTeX.

use arboracle_client::bench::{Medians, Quartiles, Terms};
use arboracle_server::export::grouped;

use super::report::caption;

/// What a table of medians holds.
pub const LEGEND: &str = "Medians of the solved runs, with the quartiles in brackets where they differ";

/// The first so many columns hold names, and the others numbers.
const NAME_COLUMNS: usize = 2;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Markup {
    Markdown,
    Latex,
}

/// A column of numbers: its title, its values and how to write one.
type Column = (&'static str, fn(&Medians) -> Option<Quartiles>, fn(f64) -> String);

const COLUMNS: [Column; 6] = [
    ("MQs", |medians| medians.mq, count),
    ("Nodes", |medians| medians.mq_nodes, count),
    ("EQs", |medians| medians.eq, count),
    ("Cost", |medians| medians.cost, count),
    ("Settled at", |medians| medians.settled_at, count),
    ("Seconds", |medians| medians.seconds, |seconds| format!("{seconds:.3}")),
];

/// The parts of the medians that have equal terms.
pub fn by_terms(medians: &[Medians]) -> impl Iterator<Item = (&Terms, &[Medians])> {
    medians.chunk_by(|one, other| one.terms == other.terms).map(|part| (&part[0].terms, part))
}

/// A header, and a row for each target and learner. A column without any value is left out.
pub fn cells(medians: &[Medians]) -> Vec<Vec<String>> {
    let columns = COLUMNS.iter().filter(|(_, values, _)| medians.iter().any(|row| values(row).is_some()));
    let header = ["Target", "Learner", "Solved"].into_iter().chain(columns.clone().map(|column| column.0));
    let row = |row: &Medians| {
        let names = [row.target.clone(), row.algorithm.clone(), format!("{}/{}", row.solved, row.runs)];
        let numbers =
            columns.clone().map(|&(_, values, write)| values(row).map_or("-".into(), |q| spread(q, write)));
        names.into_iter().chain(numbers).collect()
    };
    [header.map(String::from).collect()].into_iter().chain(medians.iter().map(row)).collect()
}

fn spread(Quartiles { lower, median, upper }: Quartiles, write: fn(f64) -> String) -> String {
    let [lower, median, upper] = [lower, median, upper].map(write);
    if lower == upper { median } else { format!("{median} ({lower}–{upper})") }
}

/// A quartile of counts may have a fraction, which matters only while they are small.
fn count(value: f64) -> String {
    if value < 100.0 { value.to_string() } else { grouped(value.round() as u64) }
}

impl Markup {
    /// One table for each of the terms.
    pub fn tables(self, medians: &[Medians]) -> String {
        let table = |(terms, part)| {
            let escaped = |row: Vec<String>| row.iter().map(|cell| self.escape(cell)).collect();
            let rows: Vec<Vec<String>> = cells(part).into_iter().map(escaped).collect();
            let caption = self.escape(&format!("{}. {LEGEND}.", caption(terms)));
            match self {
                Self::Markdown => markdown(&caption, &rows),
                Self::Latex => latex(&caption, &rows),
            }
        };
        by_terms(medians).map(table).collect::<Vec<_>>().join("\n\n")
    }

    /// Names come from users, and must not become markup.
    fn escape(self, text: &str) -> String {
        let next = text.chars().skip(1).map(Some).chain([None]);
        let escape = |(c, next): (char, Option<char>)| match (self, c) {
            _ if c.is_control() => " ".to_owned(),
            (
                Self::Markdown,
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '^',
            ) => format!("\\{c}"),
            (Self::Latex, '&' | '%' | '$' | '#' | '_' | '{' | '}') => format!("\\{c}"),
            (Self::Latex, '\\') => r"\textbackslash{}".into(),
            (Self::Latex, '~') => r"\textasciitilde{}".into(),
            (Self::Latex, '^') => r"\textasciicircum{}".into(),
            (Self::Latex, '<') => r"\textless{}".into(),
            (Self::Latex, '>') => r"\textgreater{}".into(),
            (Self::Latex, '|') => r"\textbar{}".into(),
            (Self::Latex, '`') => r"\textasciigrave{}".into(),
            (Self::Latex, '"') => r#"\texttt{\char34}"#.into(),
            // At the start of a row, these would be read as part of the `\\` or the rule before it.
            (Self::Latex, '[' | '*') => format!("{{{c}}}"),
            (Self::Latex, '-') if next == Some('-') => "-{}".into(),
            _ => c.into(),
        };
        text.chars().zip(next).map(escape).collect()
    }
}

fn markdown(caption: &str, rows: &[Vec<String>]) -> String {
    let mut lines: Vec<String> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    lines.insert(
        1,
        format!("|{}{}", ":---|".repeat(NAME_COLUMNS), "---:|".repeat(rows[0].len() - NAME_COLUMNS)),
    );
    format!("{caption}\n\n{}", lines.join("\n"))
}

/// It needs the packages booktabs and graphicx. A table that is wider than the text shrinks to fit.
fn latex(caption: &str, rows: &[Vec<String>]) -> String {
    let line = |row: &Vec<String>| row.join(" & ") + r" \\";
    let targets = rows[1..].chunk_by(|one, other| one[0] == other[0]);
    let targets: Vec<String> =
        targets.map(|rows| rows.iter().map(line).collect::<Vec<_>>().join("\n")).collect();
    let columns = "l".repeat(NAME_COLUMNS) + &"r".repeat(rows[0].len() - NAME_COLUMNS);
    let (header, body) = (line(&rows[0]), targets.join("\n\\addlinespace\n"));
    format!(
        r"% \usepackage{{booktabs,graphicx}}
\begin{{table}}
\centering
\caption{{{caption}}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{columns}}}
\toprule
{header}
\midrule
{body}
\bottomrule
\end{{tabular}}}}
\end{{table}}"
    )
}
