//! Membership queries.

use arboracle_automata::{Alphabet, Batch, Forest, Query, format};
use arboracle_proto::v1::{self, Counts, EntryKind, RunStatus, Source};
use arboracle_proto::{Reason, bits};
use tonic::Status;

use super::check_limit;
use crate::config::{BATCH_TREES, BATCH_WORK};
use crate::ledger::RequestHash;
use crate::quota::Load;
use crate::runs::Order;
use crate::secret::HashNumbers;
use crate::service::Call;

/// The steps of evaluation that take well under a millisecond.
const LIGHT_STEPS: usize = 1 << 15;

pub(super) async fn answer(
    call: Call,
    request: v1::MembershipRequest,
) -> Result<v1::MembershipResponse, Status> {
    let mut on = call.on_own_run(&request.run).await?;
    on.target.check_allows(Source::Mq)?;
    let as_text = !request.terms.is_empty();
    let (alphabet, hasher) = (on.target.alphabet.clone(), on.hasher(EntryKind::Membership));
    let read = move || read(request, &alphabet).map(|batch| (identity(&batch, hasher), batch));
    let (request, batch) = on.call.ticket.work(on.call.size, read).await?;

    let trees = batch.len();
    let order = Order { request, kind: EntryKind::Membership, cost: trees as u64 };
    let mut response = match on.check(order).await? {
        Some(stored) => stored,
        None => {
            let language = on.language().await?;
            let steps = batch.symbols.len() + batch.children.len() + trees + column_work(&batch);
            let load = Load::heavy_if(steps > LIGHT_STEPS);
            let answers = on.call.ticket.work(load, move || language.reference.answer(&batch)).await;
            let counts = Counts { mq: order.cost, mq_nodes: answers.nodes, requests: 1, ..Counts::default() };
            let response =
                v1::MembershipResponse { members: bits::pack(&answers.members), ..Default::default() };
            on.charge(order, counts, RunStatus::Open, response).await?
        }
    };
    if as_text {
        response.answers = bits::unpack(&response.members, trees)?;
    }
    Ok(v1::MembershipResponse { counts: on.counts(), ..response })
}

/// The checked batch, from either form.
fn read(request: v1::MembershipRequest, alphabet: &Alphabet) -> Result<Batch, Status> {
    let batch = match (&request.terms[..], &request.roots[..], &request.columns[..]) {
        ([], ..) => request.into_batch(alphabet)?,
        (terms, [], []) => parse(terms, alphabet)?,
        _ => return Err(Reason::Malformed.status("a batch holds either `terms`, or `roots` and `columns`")),
    };
    if batch.is_empty() {
        return Err(Reason::Malformed.status("the batch asks about no tree"));
    }
    check_limit(batch.len(), BATCH_TREES, "trees")?;
    check_limit(column_work(&batch), BATCH_WORK, "frames times trees in its columns")?;
    Ok(batch)
}

fn parse(terms: &[String], alphabet: &Alphabet) -> Result<Batch, Status> {
    let mut forest = Forest::new();
    let query = |(number, term): (usize, &String)| {
        let tree = format::parse_term(term, alphabet, &mut forest);
        tree.map(Query::from).map_err(|error| Reason::Malformed.status(format!("term {number}: {error}")))
    };
    let queries: Vec<Query> = terms.iter().enumerate().map(query).collect::<Result<_, _>>()?;
    Ok(Batch::pack(&forest, &queries))
}

fn column_work(batch: &Batch) -> usize {
    let work = batch.columns.iter().map(|column| column.frames.len().saturating_mul(column.trees.len()));
    work.fold(0, usize::saturating_add)
}

fn identity(batch: &Batch, mut hasher: blake3::Hasher) -> RequestHash {
    hasher.list(&batch.symbols).list(&batch.children);
    for column in &batch.columns {
        hasher.list(&column.frames).list(&column.trees);
    }
    hasher.finalize().into()
}
