//! The host's calls about targets.

use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::clock::seconds_text;
use crate::ledger::Extension;
use crate::request::{Call, Load, Reply};
use crate::targets::bundled;
use crate::targets::spec::{check_name, new_targets};

pub(super) async fn add(mut call: Call, request: v1::AddTargetRequest) -> Reply<v1::AddTargetResponse> {
    let (act, limits) = (call.act(format!("added the target {}", request.name)), call.service.limits);
    let check = move || {
        let targets = new_targets(request, &limits)?;
        targets.iter().try_for_each(bundled::check_not_bundled)?;
        Ok::<_, Status>(targets)
    };
    let targets = call.ticket.work(Load::Heavy, check).await?;
    let listings =
        targets.iter().map(|new| v1::Target { limits: Some(limits.published()), ..new.listing.clone() });
    let response = v1::AddTargetResponse { targets: listings.collect() };
    call.service.ledger.database()?.add_targets(targets, act).await?;
    call.publish_change().await;
    Ok(response)
}

pub(super) async fn schedule(
    mut call: Call,
    request: v1::ScheduleTargetRequest,
) -> Reply<v1::ScheduleTargetResponse> {
    let v1::ScheduleTargetRequest { name, opens, closes } = request;
    check_name(&name)?;
    let act = call.act(format!("scheduled {name}{}{}", time("opens", opens), time("closes", closes)));
    call.service.ledger.database()?.schedule_target(&name, opens, closes, act).await?;
    call.publish_change().await;
    Ok(v1::ScheduleTargetResponse {})
}

pub(super) async fn extend(
    mut call: Call,
    request: v1::ExtendTargetRequest,
) -> Reply<v1::ExtendTargetResponse> {
    let v1::ExtendTargetRequest { name, team: team_name, budget, closes } = request;
    if closes.is_some() && team_name.is_none() || closes.is_none() && budget.is_none() {
        return Err(Reason::Malformed.status("an extension has a budget, or a team and its closing time"));
    }
    call.refresh().await?;
    let team = team_name.as_deref().map(|name| call.catalogue.team_named(name)).transpose()?;
    let (members, extension) = (call.catalogue.members(&name)?, Extension { budget, closes });
    members.iter().try_for_each(|target| target.check_extension(team, extension))?;
    let budget = budget.map(|budget| format!(", budget {budget}")).unwrap_or_default();
    let whom = team_name.as_deref().unwrap_or("everyone");
    let act = call.act(format!("extended {name} for {whom}{budget}{}", time("closes", closes)));
    let members = members.iter().map(|target| target.id).collect();
    call.service.ledger.database()?.extend_targets(members, team, extension, act).await?;
    call.publish_change().await;
    Ok(v1::ExtendTargetResponse {})
}

pub(super) async fn retire(
    mut call: Call,
    request: v1::RetireTargetRequest,
) -> Reply<v1::RetireTargetResponse> {
    check_name(&request.name)?;
    let act = call.act(format!("retired {}", request.name));
    call.service.ledger.database()?.retire_target(&request.name, act).await?;
    call.publish_change().await;
    Ok(v1::RetireTargetResponse {})
}

pub(super) async fn list(
    mut call: Call,
    _: v1::ListHostedTargetsRequest,
) -> Reply<v1::ListHostedTargetsResponse> {
    call.refresh().await?;
    let runs = call.service.ledger.database()?.run_counts().await?;
    let targets = call.catalogue.all().map(|target| {
        let extension = |(&team, &Extension { budget, closes })| v1::Extension {
            team: call.catalogue.team_name(team).into(),
            budget,
            closes,
        };
        let mut extensions: Vec<_> = target.extensions.iter().map(extension).collect();
        extensions.sort_by(|a, b| a.team.cmp(&b.team));
        v1::HostedTarget {
            target: Some(v1::Target { alphabet: None, ..target.listing.clone() }),
            family: target.family_name.clone(),
            retired: target.retired,
            runs: runs.get(&target.id).copied().unwrap_or(0),
            extensions,
        }
    });
    Ok(v1::ListHostedTargetsResponse { targets: targets.collect() })
}

fn time(what: &str, seconds: Option<i64>) -> String {
    seconds.map(|seconds| format!(", {what} {}", seconds_text(seconds))).unwrap_or_default()
}
