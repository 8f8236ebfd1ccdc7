//! One run: its counts, its cost over time, and its transcript.

use arboracle_proto::v1::{Counts, RunRecord, RunStatus};
use axum::extract::Query;
use maud::{Markup, html};
use serde::Deserialize;
use tonic::Status;

use crate::ledger::{Entry, LedgerError, RunSummary};
use crate::request::{Call, Load, reports};
use crate::targets::catalogue::Target;
use crate::web::layout::{self, Layout, Page, Section, run_link, target_link};
use crate::web::plot;
use crate::web::text::{grouped, time};
use crate::web::transcript::Step;

/// What one page of the transcript shows: so many entries, and so much of each answer.
const ENTRIES: usize = 50;
const ANSWER_BYTES: usize = 600;

#[derive(Deserialize)]
pub struct Which {
    number: i64,
    /// The transcript starts after this entry.
    #[serde(default)]
    after: u32,
}

pub async fn page(call: Call, Query(Which { number, after }): Query<Which>) -> Page {
    let (summary, target) = reports::summary(&call, number).await?;
    let (record, entries) =
        (reports::record(&call, &summary, target), reports::history(&call, &summary).await?);
    let transcript = transcript(&call, &summary, target, after.into()).await?;
    let run = record.run.clone().unwrap_or_default();
    let (status, counts) = standing(&record);
    let target = &run.target;
    // The clocks of replicas may differ, so each time is raised to the latest one before it.
    let points = entries.iter().scan(0, |latest, entry| {
        *latest = u64::try_from(entry.time_ms - record.started_ms).unwrap_or(0).max(*latest);
        Some(plot::Point { x: *latest, y: entry.state.counts.cost })
    });
    let Counts { cost, mq, eq, samples, requests, mq_nodes } = counts;
    let facts = [
        ("Cost", cost),
        ("MQs", mq),
        ("EQs", eq),
        ("Samples", samples),
        ("Requests", requests),
        ("MQ nodes", mq_nodes),
    ];
    let content = html! {
        div.heading {
            h1 { bdi { (owner(&record)) } " at " a href=(target_link("target", target)) { (target) } }
            (layout::outcome(&run))
            @if status == RunStatus::Open { span.live {} }
        }
        p.lead {
            "Started " (time(record.started_ms / 1000))
            @if !record.learner.is_empty() { " by the learner " bdi { (record.learner) } }
            @if !run.id.is_empty() { ". Its id is " code.id { (run.id) } }
        }
        (layout::facts(facts.map(|(name, count)| (name, grouped(count)))))
        h2 { "Cost over time" }
        div.card { (plot::cost_over_time(&points.collect::<Vec<_>>())) }
        (transcript)
    };
    let (title, is_live) = (&format!("{} at {target}", owner(&record)), status == RunStatus::Open);
    Ok(Layout { title, section: Section::Targets, is_live }.around(&call, content))
}

pub fn standing(record: &RunRecord) -> (RunStatus, Counts) {
    record.run.as_ref().map(|run| (run.status(), run.counts.unwrap_or_default())).unwrap_or_default()
}

/// The team or, without one, the end of the run's number.
pub fn owner(record: &RunRecord) -> String {
    if record.team.is_empty() {
        format!("no team, #{:04}", record.number % 10_000)
    } else {
        record.team.clone()
    }
}

/// The entries after a number, for the run's team and the host.
async fn transcript(call: &Call, run: &RunSummary, target: &Target, after: i64) -> Result<Markup, Status> {
    let _turn = call.ticket.turn_to_scan().await;
    let Some(entries) = reports::transcript(call, run, after, ENTRIES).await? else { return Ok(html! {}) };
    // The entry before the first tells how many membership queries the first answers.
    let before = if after > 0 {
        call.service.ledger.database()?.history(run.id, after, after).await?
    } else {
        Vec::new()
    };
    let (alphabet, mut mq) =
        (target.alphabet.clone(), before.last().map_or(0, |entry| entry.state.counts.mq));
    let read = move || {
        let step = |entry: Entry| {
            let earlier = std::mem::replace(&mut mq, entry.state.counts.mq);
            Step::read(&entry.into(), earlier, &alphabet, ANSWER_BYTES)
        };
        entries.into_iter().map(step).collect::<Result<Vec<_>, _>>()
    };
    let steps = call.ticket.work(Load::Heavy, read).await.map_err(LedgerError::damaged)?;
    let (last, page) = (steps.last().map_or(after, |step| step.number), |after| {
        format!("{}&after={after}#transcript", run_link(run.id))
    });
    Ok(html! {
        h2 #transcript { "Transcript" }
        p.lead { "In answers, 1 marks a member and 0 a non-member. The ledger keeps no requests." }
        div.card.table { table.transcript {
            thead { tr { th { "Entry" } th.text.detail { "Time" } th.text { "Kind" } th { "Cost" } th.text { "Answer" } } }
            tbody { @for step in &steps {
                tr {
                    td { (grouped(step.number.cast_unsigned())) } td.text.detail { (step.time) } td.text { (step.kind) }
                    td { (grouped(step.counts.cost)) } td.answer { code { (step.answer) } }
                }
            } }
        } }
        p.chips {
            @if after > 0 { a.button href=(page((after - ENTRIES as i64).max(0))) { "Earlier" } }
            @if last < run.state.entries {
                a.button href=(page(last)) { "Later" }
                a.button href=(page(last.max(run.state.entries - ENTRIES as i64))) { "Last" }
            }
        }
    })
}
