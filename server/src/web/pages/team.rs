//! A team's own page: how to connect, where it stands at each target, and its runs.

use std::cmp::Reverse;

use arboracle_proto::Reason;
use arboracle_proto::v1::{RunStatus, Source};
use axum::http::header;
use axum::http::request::Parts;
use hashbrown::HashMap;
use maud::{Markup, html};

use crate::clock;
use crate::ledger::{Caller, RunSummary};
use crate::request::{Call, reports};
use crate::targets::catalogue::Target;
use crate::web::layout::{self, Layout, Page, Section, run_link, target_link};
use crate::web::text::{grouped, span, time};

const LATEST_RUNS: usize = 50;

pub async fn page(call: Call, head: Parts) -> Page {
    let Caller::Team(team) = call.caller else {
        let reason = if call.caller == Caller::Host { Reason::Forbidden } else { Reason::BadToken };
        return Err(reason.status("this page needs a team's token").into());
    };
    let mut runs = call.service.ledger.database()?.runs_of(team, LATEST_RUNS).await?;
    runs.sort_by_key(|run| Reverse(run.started_ms));
    // At each target, the cheapest solved run or else the latest.
    let mut best: HashMap<i64, &RunSummary> = HashMap::new();
    for run in &runs {
        let known = best.entry(run.target).or_insert(run);
        if is_solved(run) && (!is_solved(known) || run.state.counts.cost < known.state.counts.cost) {
            *known = run;
        }
    }
    let (ranked, practice): (Vec<&Target>, Vec<&Target>) =
        call.catalogue.visible(call.caller).map(|target| &**target).partition(|target| target.listing.ranked);
    let solved = |targets: &[&Target]| {
        let solved = targets.iter().filter(|target| best.get(&target.id).is_some_and(|run| is_solved(run)));
        format!("{} of {} solved", solved.count(), targets.len())
    };
    let name = call.catalogue.team_name(team);
    let content = html! {
        div.heading { h1 { bdi { (name) } } }
        h2 { "Connect" }
        pre.card { code {
            "export ARBORACLE_SERVER=" (address(&call, &head)) "\n"
            "export ARBORACLE_TOKEN=...         # the token that you signed in with\n"
            "arboracle targets\n"
            "arboracle learn NAME               # practise\n"
            "arboracle learn NAME --ranked      # spends your one run at a ranked target"
        } }
        p.soft { "In Python, " code { "arboracle.Teacher()" } " reads the same two variables." }
        @for (title, targets) in [("Ranked", &ranked), ("Practice", &practice)] {
            @if !targets.is_empty() {
                h2 { (title) " " span.badge.good { (solved(targets)) } }
                div.card.table { table.targets {
                    thead { tr {
                        th.text { "Target" } th.text.detail { "Terms" } th { "Time left" } th { "Budget left" }
                        th { "Your run" } th.detail { "Cost" }
                    } }
                    tbody { @for target in targets { (row(&call, target, best.get(&target.id).copied())) } }
                } }
            }
        }
        h2 { "Your latest runs" }
        @if runs.is_empty() { p.card.empty { "No runs yet." } } @else { (latest(&call, &runs[..LATEST_RUNS.min(runs.len())])) }
    };
    Ok(Layout { title: name, section: Section::Team, is_live: false }.around(&call, content))
}

fn is_solved(run: &RunSummary) -> bool {
    run.state.status == RunStatus::Solved
}

/// The address under which the browser reached this server. It is shown as a command, so only a plain name passes.
fn address(call: &Call, head: &Parts) -> String {
    let header = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok());
    let host = head.uri.authority().map(|authority| authority.as_str()).or(header(header::HOST.as_str()));
    let host = host.filter(|host| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:[]".contains(c)));
    let is_tls = call.service.is_tls || header("x-forwarded-proto") == Some("https");
    format!("{}://{}", if is_tls { "https" } else { "http" }, host.unwrap_or("SERVER"))
}

fn row(call: &Call, target: &Target, run: Option<&RunSummary>) -> Markup {
    let (listing, owner, now) = (&target.listing, call.caller.id(), clock::now());
    // In a family, a reopened run has given way to one that has not started yet.
    let run = run.filter(|run| target.family.is_none() || run.state.reopens == 0);
    // Each practice run has the whole budget.
    let spent = run
        .filter(|run| listing.ranked || run.state.status == RunStatus::Open)
        .map_or(0, |run| run.state.counts.cost);
    let sources: Vec<String> = listing.sources().map(Source::word).collect();
    html! {
        tr {
            td.text { a href=(target_link("target", &listing.name)) { (listing.name) } }
            td.text.detail {
                (sources.join(", "))
                @if target.allows(Source::Eq) { "; EQ price " (grouped(listing.eq_cost)) ", " (listing.policy().word()) }
                @if listing.credit { "; partial credit" }
            }
            @match (listing.opens, target.closes(owner)) {
                (_, Some(closes)) if closes <= now => td title=(time(closes)) { "closed" },
                (Some(opens), _) if now < opens => td title=(time(opens)) { "opens in " (span(opens - now)) },
                (_, Some(closes)) => td title=(time(closes)) { (span(closes - now)) },
                _ => td.soft { "no limit" },
            }
            @match target.budget(owner) {
                Some(budget) => td { (grouped(budget.saturating_sub(spent))) },
                None => td.soft { "no limit" },
            }
            @match run {
                Some(run) => {
                    td { a href=(run_link(run.id)) { (layout::outcome(&call.service.describe(run.id, target, run.state))) } }
                    td.detail { (grouped(run.state.counts.cost)) }
                }
                None => { td.soft { "none" } td.detail {} }
            }
        }
    }
}

fn latest(call: &Call, runs: &[RunSummary]) -> Markup {
    let records = runs
        .iter()
        .filter_map(|run| Some(reports::record(call, run, call.catalogue.target(run.target).ok()?)));
    html! {
        div.card.table { table.runs {
            thead { tr { th.text { "Target" } th.text.detail { "Learner" } th.detail { "Started" } th { "Status" } th { "Cost" } th {} } }
            tbody { @for record in records {
                @let run = record.run.unwrap_or_default();
                tr {
                    td.text { (run.target) } td.text.detail { bdi { (record.learner) } }
                    td.detail { (time(record.started_ms / 1000)) } td { (layout::outcome(&run)) }
                    td.strong { (grouped(run.counts.unwrap_or_default().cost)) }
                    td { a href={ (run_link(record.number)) "#transcript" } { "Transcript" } }
                }
            } }
        } }
    }
}
