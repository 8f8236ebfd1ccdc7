//! Reading and checking a batch of membership queries.

use arboracle_automata::{Alphabet, Batch, Column, Forest, Query, format};
use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::ledger::RequestHash;
use crate::ledger::secret::HashNumbers;
use crate::limits::{BATCH_TREES, BATCH_WORK, TERM_BYTES, check_limit};

const SHARED_TEXT_BYTES: usize = 64 << 10;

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

/// Terms share their subtrees only within a stretch of text, whose table of nodes stays in the processor's cache.
/// So time and memory follow the number of bytes.
fn parse(terms: &[String], alphabet: &Alphabet) -> Result<Batch, Status> {
    check_limit(terms.len(), BATCH_TREES, "trees")?;
    check_limit(terms.iter().map(String::len).max().unwrap_or(0), TERM_BYTES, "bytes in one term")?;
    let (mut batch, mut roots) = (Batch::default(), Vec::new());
    let (mut forest, mut queries, mut bytes) = (Forest::new(), Vec::new(), 0);
    for (number, term) in terms.iter().enumerate() {
        let tree = format::parse_term(term, alphabet, &mut forest);
        queries.push(Query::from(
            tree.map_err(|error| Reason::Malformed.status(format!("term {number}: {error}")))?,
        ));
        bytes += term.len();
        if bytes >= SHARED_TEXT_BYTES || number + 1 == terms.len() {
            let (part, start) = (Batch::pack(&forest, &queries), batch.symbols.len() as u32);
            batch.symbols.extend(part.symbols);
            batch.children.extend(part.children.iter().map(|child| start + child));
            roots.extend(part.columns.iter().flat_map(|column| &column.trees).map(|root| start + root));
            (forest, queries, bytes) = Default::default();
        }
    }
    Ok(Batch { columns: vec![Column { frames: Vec::new(), trees: roots }], ..batch })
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
