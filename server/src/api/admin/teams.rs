//! The host's calls about teams.

use arboracle_proto::v1;

use crate::ledger::NewTeam;
use crate::limits::check_limit;
use crate::request::access::{hash_token, new_token};
use crate::request::{Call, Reply};
use crate::targets::spec::check_name;

const MAX_NEW_TEAMS: usize = 10_000;

pub(super) async fn add(mut call: Call, request: v1::AddTeamsRequest) -> Reply<v1::AddTeamsResponse> {
    check_limit(request.names.len(), MAX_NEW_TEAMS, "teams")?;
    request.names.iter().try_for_each(|name| check_name(name))?;
    let act = call.act(format!("added teams: {}", request.names.join(", ")));
    let teams: Vec<_> =
        request.names.into_iter().map(|team| v1::TeamToken { team, token: new_token() }).collect();
    if !teams.is_empty() {
        let rows =
            teams.iter().map(|new| NewTeam { name: new.team.clone(), token_hash: hash_token(&new.token) });
        call.service.ledger.database()?.add_teams(rows.collect(), act).await?;
        call.publish_change().await;
    }
    Ok(v1::AddTeamsResponse { teams })
}

pub(super) async fn list(mut call: Call, _: v1::ListTeamsRequest) -> Reply<v1::ListTeamsResponse> {
    call.refresh().await?;
    let teams = call.catalogue.teams.values();
    let mut teams: Vec<_> = teams
        .map(|team| v1::Team {
            name: team.name.clone(),
            revoked: team.token_hash.is_none(),
            hidden: team.hidden,
        })
        .collect();
    teams.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(v1::ListTeamsResponse { teams })
}

pub(super) async fn replace_token(
    call: Call,
    request: v1::ReplaceTokenRequest,
) -> Reply<v1::ReplaceTokenResponse> {
    let token = new_token();
    set_token(call, &request.team, Some(&token)).await?;
    Ok(v1::ReplaceTokenResponse { team: Some(v1::TeamToken { team: request.team, token }) })
}

pub(super) async fn revoke_token(
    call: Call,
    request: v1::RevokeTokenRequest,
) -> Reply<v1::RevokeTokenResponse> {
    set_token(call, &request.team, None).await?;
    Ok(v1::RevokeTokenResponse {})
}

async fn set_token(mut call: Call, name: &str, token: Option<&str>) -> Reply<()> {
    call.refresh().await?;
    let act =
        call.act(format!("{} the token of {name}", if token.is_some() { "replaced" } else { "revoked" }));
    call.service
        .ledger
        .database()?
        .set_token(call.catalogue.team_named(name)?, token.map(hash_token), act)
        .await?;
    call.publish_change().await;
    Ok(())
}

pub(super) async fn hide(mut call: Call, request: v1::HideTeamRequest) -> Reply<v1::HideTeamResponse> {
    call.refresh().await?;
    let team = call.catalogue.team_named(&request.team)?;
    let act = call.act(format!("{} the team {}", if request.hidden { "hid" } else { "unhid" }, request.team));
    call.service.ledger.database()?.hide_team(team, request.hidden, act).await?;
    call.publish_change().await;
    Ok(v1::HideTeamResponse {})
}
