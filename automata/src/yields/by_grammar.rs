//! The shortest string yields in dimensions 2 and 3, from the automaton's grammar.
//!
//! Many trees may share a yield, so the search handles strings, perhaps with a gap, and no trees. It is best-first: a string takes
//! its turn by the length of the shortest sentence that holds it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use hashbrown::HashMap;

use super::listing::{Letters, Listing, MAX_LETTERS, STEP_WORK, Work};
use crate::automaton::Dfta;
use crate::collections::Groups;
use crate::grammar::{BinaryGrammar, Operation, Step};
use crate::tree::Alphabet;

/// Letters, and how many of them stand before the gap if there is one.
#[derive(Clone, Default)]
struct Text {
    letters: Vec<u32>,
    gap: Option<usize>,
}

/// A step, and for each input the position of a text among those found for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    step: usize,
    picks: [usize; 2],
}

struct Search<'a> {
    alphabet: &'a Alphabet,
    grammar: &'a BinaryGrammar,
    /// For each node, the fewest letters that a sentence has around it.
    around: Vec<u64>,
    /// For each node, its texts so far, the shorter first.
    found: Vec<Vec<Text>>,
    /// For each node, the candidates that need its next text.
    waiting: Vec<Vec<Candidate>>,
    queue: BinaryHeap<Reverse<(u64, Candidate)>>,
}

pub(super) fn shortest(dfta: &Dfta, count: usize) -> Listing<'_> {
    let (alphabet, grammar) = (&**dfta.alphabet(), &BinaryGrammar::new(dfta));
    let (letters, mut work) = (Letters::new(alphabet), Work::new(dfta, count));
    let (found, waiting) = (vec![Vec::new(); grammar.nodes], vec![Vec::new(); grammar.nodes]);
    let around = letters_around(alphabet, grammar);
    let mut search = Search { alphabet, grammar, around, found, waiting, queue: BinaryHeap::new() };
    (0..grammar.steps.len()).for_each(|step| search.offer(Candidate { step, picks: [0; 2] }));

    let starts: BTreeSet<usize> = grammar.starts.iter().copied().collect();
    let (mut best, mut rivals) =
        (BTreeSet::<(u64, Vec<u32>)>::new(), HashMap::<_, BTreeSet<Vec<u32>>>::new());
    while let Some(Reverse((length, candidate))) = search.queue.pop() {
        if best.len() == count && best.last().is_none_or(|&(last, _)| length > last) {
            break;
        } else if length > MAX_LETTERS || work.is_spent() {
            return letters.listing(best, false);
        }
        let (node, text) = (grammar.steps[candidate.step].result, search.take(candidate, &letters));
        work.spend(STEP_WORK + text.letters.len() as u64);
        // Texts of one length with the gap in one place keep their order in every sentence, so only the first few matter.
        let rivals = rivals.entry((node, text.letters.len(), text.gap)).or_default();
        if !rivals.insert(text.letters.clone())
            || rivals.len() > count && rivals.pop_last().as_ref() == Some(&text.letters)
        {
            continue;
        }
        if starts.contains(&node) && best.insert((length, text.letters.clone())) && best.len() > count {
            best.pop_last();
        }
        search.found[node].push(text);
        std::mem::take(&mut search.waiting[node]).into_iter().for_each(|candidate| search.offer(candidate));
    }
    letters.listing(best, true)
}

impl Search<'_> {
    /// Queues a candidate, as soon as the texts that it picks are found.
    fn offer(&mut self, candidate: Candidate) {
        let step = &self.grammar.steps[candidate.step];
        let mut length = self.around[step.result];
        if length == u64::MAX {
            return;
        }
        for (&input, pick) in step.inputs.iter().zip(candidate.picks) {
            let Some(text) = self.found[input].get(pick) else { return self.waiting[input].push(candidate) };
            length += text.letters.len() as u64;
        }
        self.queue.push(Reverse((length + own_letters(self.alphabet, step), candidate)));
    }

    /// Gives a candidate's text, and offers the candidates that follow it.
    fn take(
        &mut self,
        Candidate { step: id, picks: [first, second] }: Candidate,
        letters: &Letters<'_>,
    ) -> Text {
        let step = &self.grammar.steps[id];
        if step.inputs.len() == 2 {
            self.offer(Candidate { step: id, picks: [first, second + 1] });
        }
        if !step.inputs.is_empty() && second == 0 {
            self.offer(Candidate { step: id, picks: [first + 1, 0] });
        }
        let input = |side: usize| &self.found[step.inputs[side]][[first, second][side]];
        let (outer, inner, at) = match step.operation {
            Operation::Leaf(symbol) => {
                return Text { letters: Vec::from_iter(letters.of(symbol)), gap: None };
            }
            Operation::Gap => return Text { letters: Vec::new(), gap: Some(0) },
            Operation::Copy => return input(0).clone(),
            Operation::Concatenate => (input(0), input(1), input(0).letters.len()),
            Operation::Wrap => (input(0), input(1), input(0).gap.expect("only texts with a gap are wrapped")),
        };
        let kept_gap = outer.gap.filter(|_| step.operation == Operation::Concatenate);
        let letters = [&outer.letters[..at], &inner.letters, &outer.letters[at..]].concat();
        Text { letters, gap: kept_gap.or(inner.gap.map(|gap| at + gap)) }
    }
}

fn own_letters(alphabet: &Alphabet, step: &Step) -> u64 {
    matches!(step.operation, Operation::Leaf(symbol) if !alphabet.label(symbol).is_empty_leaf()).into()
}

/// For each node, the fewest letters around it in a sentence, capped just above the longest yield that is listed.
/// It is `u64::MAX` for a node that is in no sentence.
fn letters_around(alphabet: &Alphabet, grammar: &BinaryGrammar) -> Vec<u64> {
    let (steps, uses) = (&grammar.steps, grammar.uses());
    let sum =
        |step: &Step, inside: &[u64]| step.inputs.iter().fold(0, |sum, &n| inside[n].saturating_add(sum));
    let leaves = steps.iter().filter(|step| step.inputs.is_empty());
    let inside = least(
        grammar.nodes,
        leaves.map(|step| (own_letters(alphabet, step), step.result)),
        |node, inside| {
            uses[node].iter().map(|&(id, _)| (sum(&steps[id], inside), steps[id].result)).collect()
        },
    );
    let producers = Groups::new(grammar.nodes, steps.iter().map(|step| (step.result, step)));
    least(grammar.nodes, grammar.starts.iter().map(|&start| (0, start)), |node, around| {
        let useful = producers[node].iter().filter(|step| sum(step, &inside) != u64::MAX);
        let inputs = useful.flat_map(|step| step.inputs.iter().map(move |&input| (step, input)));
        inputs.map(|(step, input)| (around[node] + sum(step, &inside) - inside[input], input)).collect()
    })
}

/// Dijkstra's algorithm, where `next` gives the offers that follow once a node's distance is known.
fn least(
    nodes: usize,
    sources: impl Iterator<Item = (u64, usize)>,
    next: impl Fn(usize, &[u64]) -> Vec<(u64, usize)>,
) -> Vec<u64> {
    let (mut distances, mut queue) = (vec![u64::MAX; nodes], BinaryHeap::from_iter(sources.map(Reverse)));
    while let Some(Reverse((distance, node))) = queue.pop() {
        if distances[node] == u64::MAX && distance != u64::MAX {
            distances[node] = distance.min(MAX_LETTERS + 1);
            queue.extend(next(node, &distances).into_iter().map(Reverse));
        }
    }
    distances
}
