//! `arboracle target list`.

use arboracle_proto::v1;
use serde::Serialize;

use super::{Admin, Client, times};
use crate::output::{self, Style};
use crate::targets::Terms;

#[derive(Serialize)]
struct Row {
    name: String,
    family: Option<String>,
    retired: bool,
    #[serde(flatten)]
    terms: Terms,
    runs: u64,
    extensions: Vec<v1::Extension>,
}

pub(super) async fn print(admin: &mut Admin, style: Style) -> anyhow::Result<()> {
    let row = |v1::HostedTarget { target, family, retired, runs, extensions }| {
        let target = target.unwrap_or_default();
        Row { terms: Terms::of(&target), name: target.name, family, retired, runs, extensions }
    };
    let targets = admin.call(Client::list_hosted_targets, v1::ListHostedTargetsRequest {}).await?.targets;
    let rows: Vec<Row> = targets.into_iter().map(row).collect();
    let header = ["NAME", "RUNS", "SOURCES", "POLICY", "TERMS"].map(String::from);
    style.print(&rows, || output::table(std::iter::once(header).chain(rows.iter().map(cells))))
}

fn cells(row: &Row) -> [String; 5] {
    let mut terms = format!("{}{}", if row.retired { "retired, " } else { "" }, row.terms.text());
    for v1::Extension { team, budget, closes } in &row.extensions {
        let parts: Vec<_> =
            budget.map(|budget| format!("budget {budget}")).into_iter().chain(times(None, *closes)).collect();
        terms += &format!("; for {team}: {}", parts.join(", "));
    }
    [row.name.clone(), row.runs.to_string(), row.terms.sources.join(","), row.terms.policy.clone(), terms]
}
