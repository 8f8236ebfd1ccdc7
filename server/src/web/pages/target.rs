//! One target: its terms, the runs at it and, if it is for practice, what its language looks like.

use std::sync::Arc;

use arboracle_automata::{Alphabet, format};
use arboracle_proto::v1::{self, Counts, RunRecord, RunStatus};
use axum::Extension;
use axum::extract::Query;
use axum::response::Response;
use hashbrown::HashSet;
use maud::{Markup, html};
use serde::Deserialize;

use super::{run, targets};
use crate::request::{Call, reports};
use crate::web::examples::Gallery;
use crate::web::export::{self, RunRow};
use crate::web::layout::{self, Layout, Page, Section, download, own_team, run_link, target_link};
use crate::web::plot;
use crate::web::refusal::Refusal;
use crate::web::text::grouped;

/// The most that the page shows. The CSV file has every run.
const TEAMS: usize = 200;
const OTHER_RUNS: usize = 50;
const SYMBOLS: usize = 300;

#[derive(Deserialize)]
pub struct Which {
    name: String,
}

pub async fn page(call: Call, gallery: Extension<Arc<Gallery>>, Query(Which { name }): Query<Which>) -> Page {
    let target = call.catalogue.named(&name, call.caller)?;
    let listing = &call.service.publish(target, call.caller.id());
    let records = reports::notable_runs(&call, target, TEAMS + OTHER_RUNS).await?;
    let examples = gallery.of(&call, target).await?;
    let sees_all_runs = reports::sees_all_runs(&call, target);
    let content = html! {
        div.heading {
            h1 { (name) }
            span.badge.good[listing.ranked] { @if listing.ranked { "ranked" } @else { "practice" } }
            (targets::schedule(listing))
            a.button href=(target_link("target.csv", &name)) { "Download CSV" }
        }
        p.lead { (listing.description) }
        (terms(listing))
        h2 { "Results" }
        @if !sees_all_runs {
            p.lead { "Until this target closes, and while the board is frozen, only the host sees other teams' runs." }
        }
        (results(&records, own_team(&call), sees_all_runs))
        @if !listing.ranked {
            h2 { "Alphabet" }
            (alphabet(&target.alphabet))
        }
        @if let Some(examples) = examples {
            h2 { "Members" }
            (examples)
        }
    };
    Ok(Layout { title: &name, section: Section::Targets, is_live: false }.around(&call, content))
}

pub async fn csv(call: Call, Query(Which { name }): Query<Which>) -> Result<Response, Refusal> {
    let target = call.catalogue.named(&name, call.caller)?;
    let table = export::csv(reports::results(&call, target).await?.into_iter().map(RunRow::from));
    Ok(download(&table.map_err(|error| tonic::Status::internal(error.to_string()))?))
}

fn terms(target: &v1::Target) -> Markup {
    let sources: Vec<String> = target.sources().map(v1::Source::word).collect();
    let facts = [
        ("Language of", targets::kind(target)),
        ("States", target.states.map_or_else(|| "not published".to_owned(), grouped)),
        ("Sources", sources.join(", ")),
        ("Price of an EQ", grouped(target.eq_cost)),
        ("Budget", target.budget.map_or_else(|| "none".to_owned(), grouped)),
        ("Counterexamples", target.policy().word()),
        ("Partial credit", if target.credit { "yes" } else { "no" }.to_owned()),
    ];
    layout::facts(facts)
}

fn alphabet(alphabet: &Alphabet) -> Markup {
    let symbols = alphabet.symbols().skip(alphabet.hidden_nodes());
    let hidden = symbols.len().saturating_sub(SYMBOLS);
    html! {
        div.chips.alphabet {
            @for symbol in symbols.take(SYMBOLS) { code { (format::write_symbol(alphabet, symbol)) } }
            @if hidden > 0 { span.soft { "and " (grouped(hidden as u64)) " more" } }
        }
    }
}

struct Row<'a> {
    record: &'a RunRecord,
    status: RunStatus,
    counts: Counts,
}

/// Each team's cheapest solved run or else its latest, best first, and the other runs, latest first. A run without a team stands for itself.
fn rank(records: &[RunRecord]) -> (Vec<Row<'_>>, Vec<Row<'_>>) {
    let row = |record| {
        let (status, counts) = run::standing(record);
        Row { record, status, counts }
    };
    let mut rows: Vec<Row<'_>> = records.iter().map(row).collect();
    rows.sort_by_key(|row| {
        let is_solved = row.status == RunStatus::Solved;
        (!is_solved, is_solved.then_some(row.counts.cost), std::cmp::Reverse(row.record.started_ms))
    });
    let mut teams = HashSet::new();
    let (mut best, mut others): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|Row { record, status, counts }| {
            *status != RunStatus::Void
                && counts.cost > 0
                && (record.team.is_empty() || teams.insert(&record.team))
        });
    others.extend(best.drain(TEAMS.min(best.len())..));
    others.sort_by_key(|row| std::cmp::Reverse(row.record.started_ms));
    (best, others)
}

fn results(records: &[RunRecord], own_team: Option<&str>, has_plot: bool) -> Markup {
    let (best, others) = rank(records);
    let dot = |row: &Row<'_>| plot::Dot {
        name: run::owner(row.record),
        link: run_link(row.record.number),
        mq: row.counts.mq,
        eq: row.counts.eq,
        solved: row.status == RunStatus::Solved,
    };
    html! {
        div.results {
            @if records.is_empty() { p.card.empty { "No runs yet." } }
            @if !best.is_empty() {
                @if has_plot {
                    div.card {
                        (plot::queries(&best.iter().map(dot).collect::<Vec<_>>()))
                        p.legend { "Each team's best run. Filled dots are solved. Where dots coincide, the better run lies on top." }
                    }
                }
                (table(&best, own_team, has_plot))
            }
            @if !others.is_empty() {
                details {
                    summary { "The latest other runs" }
                    (table(&others[..OTHER_RUNS.min(others.len())], own_team, false))
                }
            }
        }
    }
}

fn table(rows: &[Row<'_>], own_team: Option<&str>, is_numbered: bool) -> Markup {
    html! {
        div.card.table { table {
            thead { tr {
                @if is_numbered { th.rank { "Dot" } }
                th.text { "Run" } th.status { "Status" } th.count { "Cost" }
                th.count.detail { "MQs" } th.count.detail { "EQs" } th.count.detail { "Samples" }
            } }
            tbody { @for (number, Row { record, counts, .. }) in (1..).zip(rows) {
                tr.you[own_team == Some(&record.team)] {
                    @if is_numbered { td.rank { span.place { (number) } } }
                    td.text { a href=(run_link(record.number)) { bdi { (run::owner(record)) } } }
                    td { @if let Some(run) = &record.run { (layout::outcome(run)) } }
                    td.strong { (grouped(counts.cost)) }
                    @for count in [counts.mq, counts.eq, counts.samples] { td.detail { (grouped(count)) } }
                }
            } }
        } }
    }
}
