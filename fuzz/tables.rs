//! The tables that spreadsheets save: rosters, baselines and a benchmark's results.
#![no_main]

#[path = "../cli/host/roster.rs"]
mod roster;

use arboracle_client::bench::{Baseline, Results};
use roster::Column;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (Baseline::parse(text), Results::parse(text));
    for column in [Column::Usual, Column::Only, Column::Named("a".into())] {
        let Ok(roster) = roster::read(text, &column) else { continue };
        // `team import --out` finds each row's token by this cell.
        assert!(roster.rows.iter().all(|row| roster.teams.contains(&row[roster.column])));
    }
});
