//! How the learners that fill tables ask their membership queries.

use arboracle_automata::{Forest, Query};

use crate::{LearnError, Oracle};

/// The most queries in one call to the oracle, which bounds the memory that a call takes.
const BATCH: usize = 1 << 18;

/// The most cells of a full table.
const CELL_LIMIT: u64 = 20_000_000;

/// One answer for each query.
pub async fn ask(oracle: &impl Oracle, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, LearnError> {
    let mut answers = Vec::with_capacity(queries.len());
    for batch in queries.chunks(BATCH) {
        // The box keeps a learner's futures small, whatever layers the oracle has.
        answers.extend(Box::pin(oracle.member(forest, batch)).await?);
    }
    if answers.len() != queries.len() {
        return Err(LearnError::Contradiction("a batch got more or fewer answers than it has queries"));
    }
    Ok(answers)
}

/// Refuses a full table that would be too large.
pub fn check_cells(cells: usize) -> Result<(), LearnError> {
    LearnError::check_size("cells in a full table", cells as u64, CELL_LIMIT)
}
