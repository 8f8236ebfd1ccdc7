//! The `Admin` service. Each change is recorded as an act, in the transaction that makes it.

mod runs;
mod targets;
mod teams;

use arboracle_proto::v1;

use crate::clock::seconds_text;
use crate::request::{Call, Methods, Reply, Routes};

pub(crate) fn router() -> Routes {
    Methods::for_host(v1::admin_server::SERVICE_NAME)
        .add("AddTarget", targets::add)
        .add("ScheduleTarget", targets::schedule)
        .add("ExtendTarget", targets::extend)
        .add("RetireTarget", targets::retire)
        .add("ListHostedTargets", targets::list)
        .add("AddTeams", teams::add)
        .add("ListTeams", teams::list)
        .add("ReplaceToken", teams::replace_token)
        .add("RevokeToken", teams::revoke_token)
        .add("HideTeam", teams::hide)
        .add("ListRuns", runs::list)
        .add("GetTranscript", runs::transcript)
        .add("VoidRun", runs::void)
        .add("ReopenRun", runs::reopen)
        .add("PruneRuns", runs::prune)
        .add("FreezeBoard", freeze_board)
        .add("ListActs", list_acts)
        .into_router()
}

async fn freeze_board(mut call: Call, request: v1::FreezeBoardRequest) -> Reply<v1::FreezeBoardResponse> {
    let what = request
        .at
        .map_or("unfroze the board".into(), |at| format!("froze the board at {}", seconds_text(at)));
    call.service.ledger.database()?.freeze_board(request.at, call.act(what)).await?;
    call.publish_change().await;
    Ok(v1::FreezeBoardResponse {})
}

async fn list_acts(call: Call, request: v1::ListActsRequest) -> Reply<v1::ListActsResponse> {
    let acts = call.service.ledger.database()?.acts(request.after).await?.into_iter();
    let acts = acts.map(|row| v1::Act {
        number: row.epoch,
        time_ms: row.time_ms,
        what: row.act.what,
        reason: row.act.reason,
    });
    Ok(v1::ListActsResponse { acts: acts.collect() })
}
