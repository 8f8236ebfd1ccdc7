//! The leaderboard.

use arboracle_proto::v1::{BoardRow, GetBoardResponse};
use axum::response::Response;
use maud::{Markup, html};

use crate::request::{Call, ranking};
use crate::web::export;
use crate::web::layout::{Layout, Page, Section, download, own_team};
use crate::web::refusal::Refusal;
use crate::web::text::{grouped, time};

/// With more teams than this, the board stands in two halves, so that a class of 30 fits on one screen.
const ONE_COLUMN: usize = 10;

pub async fn page(call: Call) -> Page {
    let GetBoardResponse { rows, frozen_at } = ranking::board(&call).await?;
    let has_credit = rows.iter().any(|row| row.credit.is_some());
    let most_solved = rows.iter().map(|row| row.solved).max().unwrap_or(0).max(1);
    let has_halves = rows.len() > ONE_COLUMN;
    let content = html! {
        div.heading {
            h1 { "Leaderboard" }
            @match frozen_at {
                Some(at) => span.badge.warn { "frozen at " (time(at)) },
                None => span.live {},
            }
            a.button href="board.csv" { "Download CSV" }
        }
        p.lead {
            "Most ranked targets solved, then "
            @if has_credit { "the most credit, then the lowest cost." } @else { "the lowest cost of solving them." }
        }
        @if rows.is_empty() {
            div.card.empty {
                p { "There are no teams yet. The host adds them with " code { "arboracle team add" } "." }
                p { "Meanwhile, look at the " a href="targets" { "targets" } "." }
            }
        } @else {
            div.board.halves[has_halves] {
                @for rows in rows.chunks(if has_halves { rows.len().div_ceil(2) } else { ONE_COLUMN }) {
                    (table(rows, most_solved, own_team(&call)))
                }
            }
        }
    };
    Ok(Layout { title: "Leaderboard", section: Section::Board, is_live: true }.around(&call, content))
}

fn table(rows: &[BoardRow], most_solved: u64, own_team: Option<&str>) -> Markup {
    html! {
        div.card.table { table {
            thead { tr {
                th.rank { "Rank" } th.text { "Team" } th.progress {} th.small { "Solved" }
                @if rows.iter().any(|row| row.credit.is_some()) { th.small { "Credit" } }
                th.count { "Cost" }
                th.count.detail { "MQs" } th.small.detail { "EQs" }
            } }
            tbody { @for row in rows {
                tr.you[own_team == Some(&row.team)] {
                    td.rank { span.place.{ "place-" (row.rank) }[row.solved > 0] { (row.rank) } }
                    td.text title=(row.team) { bdi { (row.team) } }
                    td.progress { svg.bar { rect width={ (100 * row.solved / most_solved) "%" } height="100%" {} } }
                    td.strong { (row.solved) }
                    @if let Some(credit) = row.credit { td.strong { (format!("{credit:.3}")) } }
                    td.strong { (grouped(row.cost)) }
                    td.detail { (grouped(row.mq)) }
                    td.detail { (grouped(row.eq)) }
                }
            } }
        } }
    }
}

pub async fn csv(call: Call) -> Result<Response, Refusal> {
    Ok(download(&export::csv_of(export::board_cells(&ranking::board(&call).await?.rows, &[]))))
}
