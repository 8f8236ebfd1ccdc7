//! The host's page: each team's run at each ranked target.

use axum::response::Response;
use hashbrown::{HashMap, HashSet};
use maud::html;

use crate::request::{Call, ranking};
use crate::web::export;
use crate::web::layout::{self, Layout, Page, Section, download, run_link, target_link};
use crate::web::refusal::Refusal;
use crate::web::text::grouped;

pub async fn page(call: Call) -> Page {
    call.check_host()?;
    let mut runs = call.service.ledger.database()?.ranked_runs().await?;
    // After a second chance in a family, the later run takes the cell.
    runs.sort_by_key(|run| run.started_ms);
    let cells: HashMap<_, _> = runs.iter().map(|run| ((run.owner, run.target), run)).collect();
    let tried: HashSet<i64> = runs.iter().map(|run| run.target).collect();
    let targets: Vec<_> = call
        .catalogue
        .all()
        .filter(|target| target.listing.ranked && (!target.retired || tried.contains(&target.id)))
        .collect();
    let mut teams: Vec<_> = call.catalogue.teams.values().collect();
    teams.sort_by_key(|team| &team.name);
    let content = html! {
        div.heading { h1 { "Teams" } a.button href="teams.csv" { "Download CSV" } }
        p.lead { "Each team's run at each ranked target, with its cost. Only the host sees this page." }
        div.card.table { table.matrix {
            thead { tr {
                th.text { "Team" }
                @for target in &targets {
                    th { @if target.retired { (target.title()) } @else { a href=(target_link("target", &target.listing.name)) { (target.title()) } } }
                }
            } }
            tbody { @for team in teams {
                tr {
                    td.text {
                        bdi { (team.name) }
                        @if team.hidden { " " span.badge { "hidden" } }
                        @if team.token_hash.is_none() { " " span.badge { "revoked" } }
                    }
                    @for target in &targets {
                        td { @if let Some(run) = cells.get(&(team.id, target.id)) {
                            a href=(run_link(run.id)) { (grouped(run.state.counts.cost)) } " "
                            (layout::outcome(&call.service.describe(run.id, target, run.state)))
                        } }
                    }
                }
            } }
        } }
    };
    Ok(Layout { title: "Teams", section: Section::Team, is_live: false }.around(&call, content))
}

pub async fn csv(call: Call) -> Result<Response, Refusal> {
    call.check_host()?;
    let grades = ranking::grades(&call).await?;
    Ok(download(&export::csv_of(export::board_cells(
        &grades.board.unwrap_or_default().rows,
        &grades.targets,
    ))))
}
