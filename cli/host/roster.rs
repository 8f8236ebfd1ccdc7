//! Reading the team names out of a table, as spreadsheets save it.

use std::collections::HashMap;

use anyhow::{Context, bail, ensure};
use arboracle_client::spreadsheet::{self, Header, NO_SEPARATOR, line, rows, width};
use arboracle_server::export::unguarded;
use arboracle_server::team_name_key;
use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

/// Headers under which one team may fill several rows, one for each member.
const TEAM_HEADERS: [&str; 6] = ["team", "teams", "teamname", "group", "groups", "groupname"];
/// Headers that are taken only where none of the above is.
const NAME_HEADERS: [&str; 2] = ["name", "names"];
/// The header must be among this many rows, blank ones aside.
const HEADER_ROWS: usize = 20;
/// A last row that a quotation mark without its mate would swallow.
const END: &str = "\u{4}";

/// Which column holds the names.
pub enum Column {
    Usual,
    Named(String),
    /// There is no header and no other column.
    Only,
}

/// The rows that name a team.
#[derive(Debug)]
pub struct Roster {
    pub header: Vec<String>,
    /// The position of the team's name in each row.
    pub column: usize,
    /// Each as wide as the header.
    pub rows: Vec<Vec<String>>,
    /// The distinct names, in order.
    pub teams: Vec<String>,
}

pub fn read(text: &str, column: &Column) -> anyhow::Result<Roster> {
    let text = format!("{}\n{END}", text.nfc());
    let header = match column {
        Column::Only => None,
        Column::Named(title) => Some(
            find_header(&text, &[&plain(title)]).with_context(|| format!("no column is headed `{title}`"))?,
        ),
        Column::Usual => Some(usual_header(&text)?),
    };
    let mut rows: Vec<_> =
        rows(&text, header.as_ref().map_or(NO_SEPARATOR, |header| header.separator)).collect();
    let last = rows.pop().unwrap_or_default();
    ensure!(last.as_slice() == END, "line {}: a quotation mark is never closed", line(&last));

    let titles =
        header.as_ref().map(|header| header.cells.iter().take(width(&header.cells)).map(unguarded).collect());
    let (titles, column) =
        (titles.unwrap_or(vec!["team".into()]), header.as_ref().map_or(0, |header| header.column));
    let mut roster = Roster { header: titles, column, rows: Vec::new(), teams: Vec::new() };
    let mut seen = HashMap::new();
    for row in &rows[header.as_ref().map_or(0, |header| header.row + 1)..] {
        let Some(name) = name(row, header.as_ref()).with_context(|| format!("line {}", line(row)))? else {
            continue;
        };
        let may_repeat = header.as_ref().is_some_and(|header| !NAME_HEADERS.contains(&&*title(header)));
        let name = unguarded(name);
        roster.rows.push(
            (0..roster.header.len()).map(|cell| unguarded(row.get(cell).unwrap_or_default())).collect(),
        );
        match seen.insert(team_name_key(&name), (name.clone(), line(row))) {
            None => roster.teams.push(name),
            Some((earlier, _)) if earlier == name && may_repeat => {}
            Some((earlier, at)) => {
                bail!("lines {at} and {}: are `{earlier}` and `{name}` one team or two?", line(row))
            }
        }
    }
    ensure!(!roster.teams.is_empty(), "the roster names no team");
    Ok(roster)
}

fn usual_header(text: &str) -> anyhow::Result<Header> {
    match (find_header(text, &TEAM_HEADERS), find_header(text, &NAME_HEADERS)) {
        (Some(team), Some(name)) if name.row < team.row => {
            bail!(
                "either `{}` or a later `{}` could be the header: choose with --column",
                title(&name),
                title(&team)
            )
        }
        (team, name) => team.or(name).context(
            "no column is headed team, group or name: pass --column HEADER, or --no-header for a plain list",
        ),
    }
}

fn find_header(text: &str, titles: &[&str]) -> Option<Header> {
    spreadsheet::find_header(text, HEADER_ROWS, |cell| titles.contains(&&*plain(cell)))
}

fn title(header: &Header) -> String {
    plain(&header.cells[header.column])
}

/// The name in a row, or `None` if the row repeats the header.
fn name<'a>(row: &'a StringRecord, header: Option<&Header>) -> anyhow::Result<Option<&'a str>> {
    let name = row.get(header.map_or(0, |header| header.column)).unwrap_or_default();
    ensure!(
        width(row) <= header.map_or(1, |header| width(&header.cells)),
        "the row has more cells than the header"
    );
    ensure!(!name.is_empty(), "the row names no team");
    ensure!(
        !name.contains(char::is_control),
        "the name {name:?} holds a line break or another control character"
    );
    Ok(header.is_none_or(|header| title(header) != plain(name)).then_some(name))
}

/// A header without its case, blanks and joining marks.
fn plain(header: &str) -> String {
    header.to_lowercase().replace(|c: char| c.is_whitespace() || "_-:\"".contains(c), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn teams(text: &str, column: &Column) -> anyhow::Result<Vec<String>> {
        Ok(read(text, column)?.teams)
    }

    #[test]
    fn a_roster_reads_the_same_however_it_was_saved() {
        for text in [
            "team\nRed, Inc\nBlå",
            "```csv\nteam\nRed, Inc\nBla\u{30a}\nBlå\n```\n",
            "Team,Student\r\n\"Red, Inc\",Ann\r\n\"Red, Inc\",Bo\r\nBlå,Cy\r\n",
            "sep=;\nCourse 101;;\n;;\nName;Team Name;\nAnn; Red, Inc ;\n;;\nCy;Blå;\n\n",
            "id\tGROUP\r1\tRed, Inc\r2\tBlå\r",
            "name,notes\n\"Red, Inc\",\"two\nlines\"\nname,notes\nBlå\n",
        ] {
            assert_eq!(teams(text, &Column::Usual).unwrap(), ["Red, Inc", "Blå"], "{text:?}");
        }
        assert_eq!(teams("Red, Inc\n\nteam\n", &Column::Only).unwrap(), ["Red, Inc", "team"]);
        assert_eq!(teams("Lag;Namn\nRöd;Ann", &Column::Named("lag".into())).unwrap(), ["Röd"]);
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_cause() {
        for (text, cause) in [
            ("red\nblue", "--no-header"),
            ("team,student\nred,Ann\n,Bo", "line 3: the row names no team"),
            ("team,student\nRed, Inc,Ann", "line 2: the row has more cells"),
            ("team\nred\nRed", "lines 2 and 3"),
            ("name\nAnn\nAnn", "lines 2 and 3"),
            ("team,notes\nred,\"open\nblue,x", "line 2: a quotation mark"),
            ("name\nred\nteam\nblue", "--column"),
            ("team\n", "names no team"),
        ] {
            let error = format!("{:#}", teams(text, &Column::Usual).unwrap_err());
            assert!(error.contains(cause), "{text:?}: {error}");
        }
    }
}
