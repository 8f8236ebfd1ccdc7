//! The list of targets.

use arboracle_proto::v1::Target;
use maud::{Markup, html};

use crate::clock;
use crate::request::Call;
use crate::web::layout::{Layout, Page, Section, target_link};
use crate::web::text::{grouped, time};

pub async fn page(call: Call) -> Page {
    let (ranked, practice): (Vec<_>, Vec<_>) = call
        .catalogue
        .visible(call.caller)
        .map(|target| call.service.publish(target, call.caller.id()))
        .partition(|target| target.ranked);
    let groups = [
        ("Ranked", "A team has one run at each, and the leaderboard counts it.", &ranked),
        ("Practice", "Any number of runs, and none counts.", &practice),
    ];
    let content = html! {
        div.heading { h1 { "Targets" } }
        @for (title, rule, targets) in groups {
            @if !targets.is_empty() {
                h2 { (title) }
                p.lead { (rule) }
                div.cards { @for target in targets { (card(target)) } }
            }
        }
        @if ranked.is_empty() && practice.is_empty() {
            p.card.empty { "There are no targets for you yet." }
        }
    };
    Ok(Layout { title: "Targets", section: Section::Targets, is_live: false }.around(&call, content))
}

fn card(target: &Target) -> Markup {
    html! {
        a.card href=(target_link("target", &target.name)) {
            h3 { (target.name) }
            p { (target.description) }
            div.chips {
                span.badge { (kind(target)) }
                @if target.eq_cost != 1 { span.badge { "EQ price " (grouped(target.eq_cost)) } }
                @if let Some(budget) = target.budget { span.badge { "budget " (grouped(budget)) } }
                @if target.credit { span.badge { "partial credit" } }
                (schedule(target))
            }
        }
    }
}

/// What the language is made of.
pub fn kind(target: &Target) -> String {
    match target.alphabet.as_ref().map_or(0, |alphabet| alphabet.dimension) {
        1 => "words".to_owned(),
        2 => "trees".to_owned(),
        dimension => format!("{dimension}D trees"),
    }
}

/// The next time that matters.
pub fn schedule(target: &Target) -> Markup {
    let now = clock::now();
    html! {
        @match (target.opens, target.closes) {
            (_, Some(closes)) if closes <= now => span.badge.warn { "closed " (time(closes)) },
            (Some(opens), _) if now < opens => span.badge.warn { "opens " (time(opens)) },
            (_, Some(closes)) => span.badge.good { "open until " (time(closes)) },
            _ => {}
        }
    }
}
