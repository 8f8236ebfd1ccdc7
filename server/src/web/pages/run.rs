//! One run: its counts, and its cost over time.

use arboracle_proto::v1::{Counts, RunRecord, RunStatus};
use axum::extract::Query;
use maud::html;
use serde::Deserialize;

use crate::request::{Call, reports};
use crate::web::layout::{self, Layout, Page, Section, target_link};
use crate::web::plot;
use crate::web::text::{grouped, time};

#[derive(Deserialize)]
pub struct Which {
    number: i64,
}

pub async fn page(call: Call, Query(Which { number }): Query<Which>) -> Page {
    let (record, entries) = reports::history(&call, number).await?;
    let (status, counts) = standing(&record);
    let target = record.run.as_ref().map_or("", |run| &run.target);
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
            (layout::status(status))
            @if status == RunStatus::Open { span.live {} }
        }
        p.lead { "Started " (time(record.started_ms / 1000)) }
        (layout::facts(facts.map(|(name, count)| (name, grouped(count)))))
        h2 { "Cost over time" }
        div.card { (plot::cost_over_time(&points.collect::<Vec<_>>())) }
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

pub fn link(record: &RunRecord) -> String {
    format!("run?number={}", record.number)
}
