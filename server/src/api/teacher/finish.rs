//! Judging a run that ends without an equivalence query.

use arboracle_automata::{Dfta, compare};
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, EntryKind, RunStatus};

use crate::ledger::Effect;
use crate::request::{Call, Load, PendingCharge, Reply, RunCall};
use crate::targets::hypothesis::CheckedHypothesis;

/// The closing is committed before the target is looked at, so nothing that happens during the judgement can inform a
/// second try. Both entries are tied to the hypothesis: after a crash between them, only the same one is judged.
pub(super) async fn answer(call: Call, request: v1::FinishRequest) -> Reply<v1::FinishResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    let wire =
        request.hypothesis.ok_or_else(|| Reason::Malformed.status("the request holds no hypothesis"))?;
    let (alphabet, secret) = (run_call.target.alphabet.clone(), run_call.call.service.secret);
    let draft = run_call
        .call
        .ticket
        .work(run_call.call.size, move || CheckedHypothesis::read(&wire, None, &alphabet, &secret))
        .await?;
    run_call.catch_up().await?;
    let [closing, judgement] = [EntryKind::Closing, EntryKind::Judgement].map(|kind| PendingCharge {
        request: run_call.hasher_since_reopening(kind).update(&draft.identity.digest).finalize().into(),
        kind,
        cost: 0,
    });

    if run_call.check::<()>(closing).await?.is_none() {
        run_call.charge(closing, Effect::free(RunStatus::Failed), ()).await?;
    }
    let response = match run_call.check(judgement).await? {
        Some(stored) => stored,
        None => {
            let language = run_call.language().await?;
            let credit_seed = run_call.target.listing.credit.then(|| secret.credit_seed(run_call.target.id));
            let judge = move || {
                let mut hypothesis = Dfta::new(language.automaton().alphabet().clone());
                hypothesis.apply(&draft.changes);
                // The work limit never stops a correct minimal hypothesis, so passing it means wrong.
                if let Ok(None) = compare(language.automaton(), &hypothesis.minimise()) {
                    return Effect::free(RunStatus::Solved);
                }
                Effect {
                    credit: credit_seed.map(|seed| language.credit(&hypothesis, seed)),
                    ..Effect::free(RunStatus::Failed)
                }
            };
            let effect = run_call.call.ticket.work(run_call.call.size.max(Load::Heavy), judge).await;
            let correct = effect.status == RunStatus::Solved;
            run_call.charge(judgement, effect, v1::FinishResponse { correct, run: None }).await?
        }
    };
    run_call.call.service.hypotheses.take(run_call.run.id);
    Ok(v1::FinishResponse { run: run_call.describe(), ..response })
}
