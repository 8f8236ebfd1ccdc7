//! What a place says about the state in its hole. If the hypothesis can go on from some state along the place, by steps
//! that few states have, then that state is probably the one.

use arboracle_automata::{Context, Rule, RuleId, State, Symbol};
use smallvec::SmallVec;

use crate::learners::genmulti::guessing::tuning::{
    EVIDENCE_RATE, FOLLOWED_STEPS, LEAST_NOVELTY, MOST_SUPPORT, REJECT_SUPPORT,
};
use crate::learners::genmulti::table::Table;
use crate::oracle::testing::Atlas;

/// How often a place has lately taken an old state along a step that the hypothesis lacked.
pub struct Evidence {
    /// The chance that the first step is new.
    new_step: f64,
    /// The chance that a new step has the state in a slot where it has not been.
    new_slot: f64,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { new_step: 0.5, new_slot: 0.5 }
    }
}

impl Evidence {
    /// Takes in the state that was found to stand in a place.
    pub fn learn(&mut self, table: &Table, atlas: &Atlas, state: State, place: Context) {
        let Some((frame, _)) = table.forest.innermost(place) else { return };
        let pattern: SmallVec<[Option<State>; 8]> =
            frame.around(Some(state), |sibling| table.state_of(sibling)).collect();
        let rules = atlas.slot_rules(frame.symbol, frame.hole, state);
        let is_new = step(table, frame.symbol, &pattern, rules).is_none();
        self.new_step =
            (self.new_step + (f64::from(is_new) - self.new_step) * EVIDENCE_RATE).clamp(LEAST_NOVELTY, 1.0);
        if is_new {
            self.new_slot = (self.new_slot + (f64::from(rules.is_empty()) - self.new_slot) * EVIDENCE_RATE)
                .clamp(LEAST_NOVELTY, 1.0);
        }
    }

    /// The support of a state that has never been in the slot of a place's hole.
    pub fn unsupported(&self) -> f64 {
        self.new_step * self.new_slot
    }

    /// How much likelier a place is around each of some states than around one that is unknown so far.
    pub fn support(
        &self,
        table: &Table,
        atlas: &Atlas,
        states: impl Iterator<Item = State>,
        place: Context,
    ) -> Vec<(State, f64)> {
        let count = table.state_count() as f64;
        let mut runs: Vec<(State, State)> = states.map(|state| (state, state)).collect();
        let (mut supports, mut frames) = (Vec::new(), table.forest.frames(place).peekable());
        // The share of all states that gets as far as the runs have.
        let mut share = 1.0;
        for frame in frames.by_ref().take(FOLLOWED_STEPS) {
            let mut pattern: SmallVec<[Option<State>; 8]> =
                frame.around(None, |sibling| table.state_of(sibling)).collect();
            let holders = atlas.slot_states(frame.symbol, frame.hole).len() as f64;
            let before = runs.len() as f64;
            runs.retain_mut(|(start, state)| {
                pattern[frame.hole] = Some(*state);
                let rules = atlas.slot_rules(frame.symbol, frame.hole, *state);
                let Some(destination) = step(table, frame.symbol, &pattern, rules) else {
                    let in_slot = if rules.is_empty() {
                        0.0
                    } else {
                        (1.0 - self.new_slot) * (count / holders).max(1.0)
                    };
                    supports.push((*start, self.new_step * (self.new_slot + in_slot) / share));
                    return false;
                };
                *state = destination;
                true
            });
            if runs.is_empty() {
                break;
            }
            // A lone run that goes on is still evidence, as far as its steps are rare.
            share = if runs.len() as f64 == before && before == 1.0 {
                share * (holders / count).min(1.0)
            } else {
                runs.len() as f64 / count
            };
        }
        if frames.peek().is_none() {
            let rejects = |&mut (_, state): &mut (State, State)| !table.hypothesis().is_accepting(state);
            supports.extend(runs.extract_if(.., rejects).map(|(start, _)| (start, REJECT_SUPPORT / share)));
            share = share.min(runs.len() as f64 / count);
        }
        supports.extend(runs.into_iter().map(|(start, _)| (start, 1.0 / share)));
        supports.iter_mut().for_each(|(_, support)| *support = support.min(MOST_SUPPORT));
        supports
    }
}

/// The destination of a rule whose children fit a pattern, in which a sibling without a state fits any.
fn step(table: &Table, symbol: Symbol, pattern: &[Option<State>], rules: &[RuleId]) -> Option<State> {
    if let Some(children) = pattern.iter().copied().collect::<Option<SmallVec<[State; 8]>>>() {
        return table.hypothesis().step(symbol, &children);
    }
    let mut rules = rules.iter().rev().take(32).filter_map(|&id| table.hypothesis().rule(id));
    let fits = |rule: &Rule| {
        pattern.iter().zip(rule.children).all(|(wanted, child)| wanted.is_none_or(|wanted| wanted == *child))
    };
    rules.find(fits).map(|rule| rule.destination)
}
