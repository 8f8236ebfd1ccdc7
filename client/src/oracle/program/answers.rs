//! What a program has answered, what that has cost, and which answers are checked again.

use std::path::Path;

use arboracle_automata::Query;
use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128;

use super::cache_file::CacheFile;
use super::{ProgramError, ProgramOptions};
use crate::{Counts, OracleError};

/// How many of the first accepted texts, and of the first rejected ones, are kept for asking again. The smallest
/// texts come first, and the model rests on them most.
const KEPT_TEXTS: usize = 25;
/// After this many new texts, the latest one and one kept text are asked again.
const SPOT_CHECK_INTERVAL: u64 = 100;

/// A text is known by its hash, so that memory does not grow with the length of the texts.
pub type TextHash = [u8; 16];

pub fn hash(text: &str) -> TextHash {
    xxh3_128(text.as_bytes()).to_le_bytes()
}

#[derive(Clone)]
pub struct Answer {
    pub text: String,
    pub accepted: bool,
}

#[derive(Default)]
pub struct Answers {
    /// The texts that this run has asked for, and paid for.
    pub paid: HashMap<TextHash, bool>,
    /// The texts in the cache file that this run has not asked for yet.
    stored: HashMap<TextHash, bool>,
    file: Option<CacheFile>,
    pub counts: Counts,
    pub cache_hits: u64,
    /// The texts that are kept for asking again.
    pub kept: Vec<Answer>,
    /// How many texts the program itself has answered in this run.
    fresh: u64,
}

impl Answers {
    /// Starts with the answers in the cache file, if there is one.
    pub fn load(executable: &Path, options: &ProgramOptions) -> Result<Self, ProgramError> {
        let mut answers = Self::default();
        if let Some(path) = &options.cache {
            answers.file = Some(CacheFile::open(path, executable, options, |answer| {
                answers.stored.insert(hash(&answer.text), answer.accepted);
                answers.keep_if_early(answer);
            })?);
        }
        Ok(answers)
    }

    /// The first query for each text that is not paid for yet, if the budget allows all of them.
    pub fn admit(
        &mut self,
        queries: &[Query],
        hashes: &[TextHash],
        budget: u64,
    ) -> Result<Vec<Query>, OracleError> {
        let mut seen = HashSet::new();
        let open = queries
            .iter()
            .zip(hashes)
            .filter(|&(_, hash)| !self.paid.contains_key(hash) && seen.insert(hash));
        let open: Vec<Query> = open.map(|(&query, _)| query).collect();
        if self.counts.mq + open.len() as u64 > budget {
            return Err(OracleError::OutOfBudget);
        }
        self.cache_hits += (queries.len() - open.len()) as u64;
        self.counts.requests += u64::from(!open.is_empty());
        Ok(open)
    }

    fn pay(&mut self, hash: TextHash, nodes: u64, accepted: bool) {
        self.paid.insert(hash, accepted);
        self.counts.mq += 1;
        self.counts.cost += 1;
        self.counts.mq_nodes += nodes;
    }

    pub fn pay_if_stored(&mut self, hash: TextHash, nodes: u64) -> bool {
        self.stored.remove(&hash).map(|accepted| self.pay(hash, nodes, accepted)).is_some()
    }

    /// Takes in an answer of the program, and returns the answers that are due to be checked again.
    pub fn record(
        &mut self,
        hash: TextHash,
        nodes: u64,
        answer: Answer,
    ) -> Result<Vec<Answer>, ProgramError> {
        if let Some(file) = &mut self.file {
            file.append(&answer)?;
        }
        self.pay(hash, nodes, answer.accepted);
        self.fresh += 1;
        let mut spot_checks = Vec::new();
        if self.fresh.is_multiple_of(SPOT_CHECK_INTERVAL) {
            let turn = (self.fresh / SPOT_CHECK_INTERVAL) as usize;
            spot_checks = vec![answer.clone(), self.kept[turn % self.kept.len()].clone()];
        }
        self.keep_if_early(answer);
        Ok(spot_checks)
    }

    fn keep_if_early(&mut self, answer: Answer) {
        if self.kept.iter().filter(|kept| kept.accepted == answer.accepted).count() < KEPT_TEXTS {
            self.kept.push(answer);
        }
    }
}
