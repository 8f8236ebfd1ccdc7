//! Judging a run that ends without an equivalence query.

use arboracle_automata::{Dfta, compare};
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts, EntryKind, RunStatus};
use tonic::Status;

use super::hypothesis::Draft;
use crate::quota::Load;
use crate::runs::Order;
use crate::service::Call;

/// The closing is committed before the target is looked at, so nothing that happens during the judgement can inform a
/// second try. Both entries are tied to the hypothesis: after a crash between them, only the same one is judged.
pub(super) async fn answer(call: Call, request: v1::FinishRequest) -> Result<v1::FinishResponse, Status> {
    let mut on = call.on_own_run(&request.run).await?;
    let wire =
        request.hypothesis.ok_or_else(|| Reason::Malformed.status("the request holds no hypothesis"))?;
    let (alphabet, secret) = (on.target.alphabet.clone(), on.call.service.secret);
    let draft =
        on.call.ticket.work(on.call.size, move || Draft::read(&wire, None, &alphabet, &secret)).await?;
    let [closing, judgement] = [EntryKind::Closing, EntryKind::Judgement].map(|kind| Order {
        request: on.hasher(kind).update(&draft.identity.digest).finalize().into(),
        kind,
        cost: 0,
    });

    if on.check::<()>(closing).await?.is_none() {
        on.charge(closing, Counts::default(), RunStatus::Failed, ()).await?;
    }
    let response = match on.check(judgement).await? {
        Some(stored) => stored,
        None => {
            let language = on.language().await?;
            let judge = move || {
                let mut hypothesis = Dfta::new(language.automaton().alphabet().clone());
                hypothesis.apply(&draft.changes);
                // The work limit never stops a correct minimal hypothesis, so passing it means wrong.
                matches!(compare(language.automaton(), &hypothesis.minimise()), Ok(None))
            };
            let correct = on.call.ticket.work(Load::Heavy, judge).await;
            let status = if correct { RunStatus::Solved } else { RunStatus::Failed };
            on.charge(judgement, Counts::default(), status, v1::FinishResponse { correct, run: None }).await?
        }
    };
    on.call.service.hypotheses.take(on.run.id);
    Ok(v1::FinishResponse { run: on.describe(), ..response })
}
