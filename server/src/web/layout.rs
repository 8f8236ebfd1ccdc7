//! What surrounds every page, and the parts that several of them show.

use arboracle_proto::v1::{self, RunStatus};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, Render, html};

use super::refusal::Refusal;
use crate::ledger::Caller;
use crate::request::Call;

pub type Page = Result<Html<String>, Refusal>;

/// The part of the site that a page belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Board,
    Targets,
    /// A team's own page, or the host's page of all teams.
    Team,
    Other,
}

pub struct Layout<'a> {
    pub title: &'a str,
    pub section: Section,
    /// Whether the page keeps itself up to date.
    pub is_live: bool,
}

impl Layout<'_> {
    pub fn around(self, call: &Call, content: Markup) -> Html<String> {
        let name = if call.caller == Caller::Host { Some("host") } else { own_team(call) };
        self.render(name, call.caller == Caller::Host, content)
    }

    fn render(self, signed_in_as: Option<&str>, is_host: bool, content: Markup) -> Html<String> {
        let current = |section| (self.section == section).then_some("page");
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · Arboracle" }
                    link rel="icon" href="icon.svg";
                    link rel="stylesheet" href="style.css";
                    @if self.is_live {
                        script src="refresh.js" defer {}
                        noscript { meta http-equiv="refresh" content="10"; }
                    }
                }
                body {
                    header {
                        a.brand href="./" { img src="icon.svg" alt="Arboracle"; span aria-hidden="true" { "Arboracle" } }
                        a href="./" aria-current=[current(Section::Board)] { "Leaderboard" }
                        a href="targets" aria-current=[current(Section::Targets)] { "Targets" }
                        @match signed_in_as {
                            Some(name) => {
                                a href=(if is_host { "teams" } else { "team" }) aria-current=[current(Section::Team)] {
                                    @if is_host { "Teams" } @else { "Your team" }
                                }
                                span.badge.good.caller title=(name) { (name) }
                            }
                            None => a href="sign-in" { "Sign in" },
                        }
                    }
                    main { (content) }
                }
            }
        };
        Html(page.into_string())
    }
}

pub fn refusal(status: StatusCode, message: &str) -> Html<String> {
    let title = status.canonical_reason().unwrap_or("Refused");
    let content = html! {
        section.card.narrow {
            h1 { (title) }
            p { (message) }
            @if status == StatusCode::UNAUTHORIZED {
                p.soft { a href="sign-in" { "Sign in" } " with any user name, and your token as the password." }
            }
        }
    };
    Layout { title, section: Section::Other, is_live: false }.render(None, false, content)
}

/// The name of the caller's team.
pub fn own_team(call: &Call) -> Option<&str> {
    call.catalogue.teams.get(&call.caller.id()).map(|team| team.name.as_str())
}

/// The address of a page or a file about one target.
pub fn target_link(page: &str, name: &str) -> String {
    format!("{page}?name={}", form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>())
}

fn status(status: RunStatus) -> Markup {
    let (good, warn) = (status == RunStatus::Solved, matches!(status, RunStatus::Failed | RunStatus::Void));
    html! { span.badge.good[good].warn[warn] { (status.word()) } }
}

/// Values under their names, side by side.
pub fn facts(facts: impl IntoIterator<Item = (&'static str, impl Render)>) -> Markup {
    html! { dl.card.facts { @for (name, value) in facts { div { dt { (name) } dd { (value) } } } } }
}

/// CSV as a file to save. The byte-order mark makes spreadsheets read names as UTF-8.
pub fn download(table: &str) -> Response {
    let headers =
        [(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CONTENT_DISPOSITION, "attachment")];
    (headers, format!("\u{feff}{table}")).into_response()
}

/// A run's status and, if it has partial credit, that.
pub fn outcome(run: &v1::Run) -> Markup {
    html! {
        @match run.credit.filter(|_| run.status() == RunStatus::Failed) {
            Some(credit) => span.badge.warn { "credit " (credit) },
            None => (status(run.status())),
        }
    }
}

/// The address of a run's page.
pub fn run_link(number: i64) -> String {
    format!("run?number={number}")
}
