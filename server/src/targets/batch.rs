//! Reading and checking a batch of membership queries.

use arboracle_automata::{Alphabet, Batch, Forest, Query, format};
use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::ledger::RequestHash;
use crate::ledger::secret::HashNumbers;
use crate::limits::{BATCH_TREES, BATCH_WORK, check_limit};

/// The checked batch, from either form.
pub fn read(request: v1::MembershipRequest, alphabet: &Alphabet) -> Result<Batch, Status> {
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

/// The steps that the columns take at most.
pub fn column_work(batch: &Batch) -> usize {
    let work = batch.columns.iter().map(|column| column.frames.len().saturating_mul(column.trees.len()));
    work.fold(0, usize::saturating_add)
}

/// Finishes the hash that identifies the request.
pub fn identity(batch: &Batch, mut hasher: blake3::Hasher) -> RequestHash {
    hasher.list(&batch.symbols).list(&batch.children);
    for column in &batch.columns {
        hasher.list(&column.frames).list(&column.trees);
    }
    hasher.finalize().into()
}
