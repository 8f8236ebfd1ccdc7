//! The board, as a caller may see it.

use std::cmp::Reverse;
use std::sync::Arc;

use arboracle_proto::v1::{self, RunStatus};
use hashbrown::HashMap;
use tonic::Status;

use super::call::Call;
use super::reports::{frozen_at, may_see};
use super::wire::fraction;
use crate::ledger::{Outcome, Totals};

/// Sums over a team's runs that scored.
#[derive(Clone, Copy, Default)]
struct Score {
    solved: u64,
    credit: u64,
    counts: Totals,
}

pub async fn board(call: &Call) -> Result<v1::GetBoardResponse, Status> {
    Ok(rank(call, &outcomes(call).await?))
}

/// The board, and the results at each ranked target that the caller may know of.
pub async fn grades(call: &Call) -> Result<v1::GetGradesResponse, Status> {
    let outcomes = outcomes(call).await?;
    let mut by_target: HashMap<i64, Vec<v1::Grade>> = HashMap::new();
    for Outcome { owner, target, state } in &*outcomes {
        if call.catalogue.target(*target).is_ok_and(|target| may_see(call, *owner, target)) {
            let (team, solved) = (call.catalogue.team_name(*owner).into(), state.status == RunStatus::Solved);
            let grade = v1::Grade { team, solved, credit: fraction(state.score()), cost: state.counts.cost };
            by_target.entry(*target).or_default().push(grade);
        }
    }
    let ranked =
        call.catalogue.all().filter(|target| target.listing.ranked && target.is_visible_to(call.caller));
    let targets = ranked.filter_map(|target| {
        let mut grades = by_target.remove(&target.id).or((!target.retired).then(Vec::new))?;
        grades.sort_by(|a, b| a.team.cmp(&b.team));
        Some(v1::TargetGrades { target: target.title(), credit: target.listing.credit, grades })
    });
    Ok(v1::GetGradesResponse { targets: targets.collect(), board: Some(rank(call, &outcomes)) })
}

async fn outcomes(call: &Call) -> Result<Arc<[Outcome]>, Status> {
    let until_ms = frozen_at(call).map_or(i64::MAX, |at| at.saturating_mul(1000));
    Ok(call.service.ledger.database()?.outcomes(until_ms).await?)
}

/// Every team that is not hidden: by runs solved, then by credit, then by cost.
fn rank(call: &Call, outcomes: &[Outcome]) -> v1::GetBoardResponse {
    let mut scores: HashMap<i64, Score> = HashMap::new();
    for Outcome { owner, state, .. } in outcomes {
        let score = scores.entry(*owner).or_default();
        score.solved += u64::from(state.status == RunStatus::Solved);
        score.credit += state.score();
        score.counts = score.counts + state.counts;
    }
    let teams = call.catalogue.teams.values().filter(|team| !team.hidden);
    let mut teams: Vec<_> =
        teams.map(|team| (scores.get(&team.id).copied().unwrap_or_default(), &team.name)).collect();
    let order = |score: &Score| (Reverse(score.solved), Reverse(score.credit), score.counts.cost);
    teams.sort_by_key(|&(score, name)| (order(&score), name));

    let has_credit = call.catalogue.all().any(|target| target.listing.ranked && target.listing.credit);
    let mut rows = Vec::new();
    for tie in teams.chunk_by(|a, b| order(&a.0) == order(&b.0)) {
        let rank = rows.len() as u64 + 1;
        for &(Score { solved, credit, counts: Totals { cost, mq, eq, .. } }, name) in tie {
            let credit = has_credit.then(|| fraction(credit));
            rows.push(v1::BoardRow { rank, team: name.clone(), solved, cost, mq, eq, credit });
        }
    }
    v1::GetBoardResponse { rows, frozen_at: frozen_at(call) }
}
