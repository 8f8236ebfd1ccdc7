//! What is known about each tree, and which trees are being asked right now.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use arboracle_automata::{Alphabet, Dfta, Forest, Sample, Tree, format};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use tokio::sync::watch;

use super::fingerprint::{self, Fingerprint};
use crate::OracleError;

/// A fingerprint whose two lowest bits give way to the answer, so that a tree costs 16 bytes.
#[derive(Clone, Copy)]
struct Slot(u128);

impl Slot {
    fn new(tree: Fingerprint, answer: Option<bool>) -> Self {
        Self(tree.0 & !0b11 | answer.map_or(0, |member| 0b10 | u128::from(member)))
    }

    /// `None` while the question is in flight.
    fn answer(self) -> Option<bool> {
        (self.0 & 0b10 != 0).then_some(self.0 & 1 != 0)
    }

    fn hash(&self) -> u64 {
        (self.0 >> 64) as u64
    }
}

#[derive(Default)]
struct Slots(HashTable<Slot>);

impl Slots {
    fn entry(&mut self, tree: Fingerprint) -> Entry<'_, Slot> {
        self.0.entry(Slot(tree.0).hash(), |slot| slot.0 >> 2 == tree.0 >> 2, Slot::hash)
    }

    /// Stores an answer, unless the opposite one is known.
    fn record(&mut self, tree: Fingerprint, member: bool) -> bool {
        let answered = Slot::new(tree, Some(member));
        let slot = self.entry(tree).or_insert(answered).into_mut();
        let consistent = slot.answer() != Some(!member);
        if consistent {
            *slot = answered;
        }
        consistent
    }
}

/// The answers about one language.
#[derive(Default)]
pub struct Memory {
    slots: Mutex<Slots>,
    /// Wakes the waiting callers whenever pending queries end. It holds the error if the teacher was unreachable.
    completed: watch::Sender<Option<OracleError>>,
    hits: AtomicU64,
}

impl Memory {
    /// How many questions were answered without being passed on.
    pub fn hits(&self) -> u64 {
        self.hits.load(Ordering::Relaxed)
    }

    /// Answers each question. `ask` gets the positions of those that are neither known nor in flight.
    ///
    /// If the caller that took a question is refused or dropped, the next one that wants it asks again.
    pub async fn answer<F: Future<Output = Result<Vec<bool>, OracleError>>>(
        &self,
        trees: &[Fingerprint],
        mut ask: impl FnMut(&[usize]) -> F,
    ) -> Result<Vec<bool>, OracleError> {
        let mut answers = vec![false; trees.len()];
        let mut open: Vec<usize> = (0..trees.len()).collect();
        while !open.is_empty() {
            let mut completed = self.completed.subscribe();
            let mut pending = self.claim(trees, &mut open, &mut answers);
            if !pending.positions.is_empty() {
                let members = ask(&pending.positions).await.inspect_err(|error| pending.fail(error))?;
                pending.complete(&members, &mut answers)?;
            } else if !open.is_empty()
                && completed.changed().await.is_ok()
                && let Some(outage) = completed.borrow().clone()
            {
                return Err(outage);
            }
        }
        Ok(answers)
    }

    /// Fills in the known answers and claims the questions that nobody has asked. Those that another caller is asking
    /// stay in `open`.
    fn claim<'a>(
        &'a self,
        trees: &'a [Fingerprint],
        open: &mut Vec<usize>,
        answers: &mut [bool],
    ) -> PendingQueries<'a> {
        let mut slots = self.slots();
        let (wanted, mut positions) = (open.len(), Vec::new());
        open.retain(|&position| match slots.entry(trees[position]) {
            Entry::Occupied(slot) => slot.get().answer().map(|member| answers[position] = member).is_none(),
            Entry::Vacant(slot) => {
                slot.insert(Slot::new(trees[position], None));
                positions.push(position);
                false
            }
        });
        self.hits.fetch_add((wanted - open.len() - positions.len()) as u64, Ordering::Relaxed);
        PendingQueries { memory: self, trees, positions, outage: None }
    }

    /// Keeps the labels of counterexamples, after checking them against the hypothesis and what is known.
    pub fn learn_counterexamples(
        &self,
        hypothesis: &Dfta,
        forest: &Forest,
        examples: &[(Tree, bool)],
    ) -> Result<(), OracleError> {
        if let Some(&(tree, _)) =
            examples.iter().find(|&&(tree, member)| hypothesis.accepts(forest, tree) == member)
        {
            let tree = tree_name(hypothesis.alphabet(), forest, tree);
            return Err(OracleError::Inconsistent(format!(
                "the hypothesis gets its counterexample {tree} right"
            )));
        }
        self.learn(hypothesis.alphabet(), forest, examples)
    }

    /// Keeps a sample's labels, after checking them against what is known.
    pub fn learn_sample(&self, alphabet: &Alphabet, sample: &Sample) -> Result<(), OracleError> {
        self.learn(alphabet, &sample.forest, &sample.examples)
    }

    fn learn(
        &self,
        alphabet: &Alphabet,
        forest: &Forest,
        examples: &[(Tree, bool)],
    ) -> Result<(), OracleError> {
        let prints = fingerprint::of_forest(forest);
        let mut slots = self.slots();
        match examples.iter().find(|&&(tree, member)| !slots.record(prints[tree.index()], member)) {
            Some(&(tree, member)) => Err(contradiction(&tree_name(alphabet, forest, tree), member)),
            None => Ok(()),
        }
    }

    fn slots(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A tree as a message shows it.
pub fn tree_name(alphabet: &Alphabet, forest: &Forest, tree: Tree) -> String {
    const MAX_NODES: u64 = 200;
    let term = (forest.size(tree) <= MAX_NODES).then(|| format::write_term(alphabet, forest, tree).ok());
    term.flatten().map_or_else(|| format!("a tree of over {MAX_NODES} nodes"), |term| format!("`{term}`"))
}

fn contradiction(tree: &str, member: bool) -> OracleError {
    let (first, second) = if member { ("rejected", "accepted") } else { ("accepted", "rejected") };
    OracleError::Inconsistent(format!("it first {first} {tree}, then {second} it"))
}

/// The questions that one caller has claimed. Dropping it gives the unanswered ones back.
struct PendingQueries<'a> {
    memory: &'a Memory,
    trees: &'a [Fingerprint],
    positions: Vec<usize>,
    outage: Option<OracleError>,
}

impl PendingQueries<'_> {
    /// Only an outage is shared: a refusal may be about the other questions of this caller.
    fn fail(&mut self, error: &OracleError) {
        self.outage = matches!(error, OracleError::Unreachable { .. }).then(|| error.clone());
    }

    fn complete(mut self, members: &[bool], answers: &mut [bool]) -> Result<(), OracleError> {
        if members.len() != self.positions.len() {
            let (given, asked) = (members.len(), self.positions.len());
            return Err(OracleError::Inconsistent(format!("it gave {given} answers to {asked} queries")));
        }
        let mut slots = self.memory.slots();
        for (&position, &member) in self.positions.iter().zip(members) {
            if !slots.record(self.trees[position], member) {
                return Err(contradiction("a tree", member));
            }
            answers[position] = member;
        }
        self.positions.clear();
        self.memory.completed.send_replace(None);
        Ok(())
    }
}

impl Drop for PendingQueries<'_> {
    fn drop(&mut self) {
        if self.positions.is_empty() {
            return;
        }
        let mut slots = self.memory.slots();
        for &position in &self.positions {
            if let Entry::Occupied(slot) = slots.entry(self.trees[position])
                && slot.get().answer().is_none()
            {
                slot.remove();
            }
        }
        self.memory.completed.send_replace(self.outage.take());
    }
}
