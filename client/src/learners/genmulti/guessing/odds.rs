//! The chances of a row's remaining candidates, in few enough entries to weigh many questions quickly.

use arboracle_automata::State;
use fixedbitset::FixedBitSet;

use super::prior::Guess;
use super::tuning::{LEADERS, LISTED, STAND_INS};

/// Chances that sum to 1.
pub struct Odds {
    dead: f64,
    /// The likeliest states in order, then stand-ins that share the chance of the rest.
    pub states: Vec<(State, f64)>,
    listed: usize,
}

impl Odds {
    /// The chances of a guess, given that the row leads to one of the candidates or, unless it is `live`, nowhere.
    pub fn new(guess: &Guess, candidates: &FixedBitSet, live: bool) -> Self {
        let count = candidates.count_ones(..);
        let mut states = guess.named.clone();
        states.retain(|entry| candidates.contains(entry.0.index()));
        let dead = if live { 0.0 } else { guess.dead };
        let total = dead + guess.each * count as f64 + states.iter().map(|entry| entry.1).sum::<f64>();
        states.sort_by(|a, b| b.1.total_cmp(&a.1));
        states.truncate(LISTED);

        let is_new = |states: &[(State, f64)], state: State| states.iter().all(|entry| entry.0 != state);
        let newest = candidates.ones().rev().map(State::at).filter(|&state| is_new(&states, state));
        let newest: Vec<(State, f64)> =
            newest.take(LEADERS.saturating_sub(states.len())).map(|state| (state, 0.0)).collect();
        states.extend(newest);
        states.iter_mut().for_each(|entry| entry.1 = (entry.1 + guess.each) / total);

        let (listed, dead) = (states.len(), dead / total);
        let others = candidates.ones().step_by(count.div_ceil(STAND_INS).max(1)).map(State::at);
        let others: Vec<State> = others.filter(|&state| is_new(&states, state)).collect();
        let rest = (1.0 - dead - states.iter().map(|entry| entry.1).sum::<f64>()).max(0.0);
        states.extend(others.iter().map(|&state| (state, rest / others.len() as f64)));
        Self { dead, states, listed }
    }

    /// The likeliest destination, and its chance.
    pub fn favourite(&self) -> (Option<State>, f64) {
        match self.states.first() {
            Some(&(state, chance)) if chance >= self.dead => (Some(state), chance),
            _ => (None, self.dead),
        }
    }

    /// The few likeliest states.
    pub fn leaders(&self) -> impl Iterator<Item = State> + '_ {
        self.states[..self.listed.min(LEADERS)].iter().map(|entry| entry.0)
    }

    /// The chance that the destination is a state that passes a test.
    pub fn chance(&self, test: impl Fn(State) -> bool) -> f64 {
        self.states.iter().filter(|entry| test(entry.0)).map(|entry| entry.1).sum()
    }
}
