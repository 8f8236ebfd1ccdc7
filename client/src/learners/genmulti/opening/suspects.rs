//! Which two states are probably one? If two rules of a symbol agree in states that few rules have, then they are
//! probably one rule, and the states in which they differ are the same too.

use std::collections::BinaryHeap;

use arboracle_automata::{Rule, RuleId, State};
use hashbrown::HashMap;

use super::quotient::Quotient;
use super::tuning::{COMPARED_RULES, LEAST_ODDS};

#[derive(Default)]
pub struct Suspects {
    /// Pairs of rules, by the odds that they had when they were found. Positive floats are ordered as their bits are.
    pairs: BinaryHeap<(u64, [RuleId; 2])>,
    /// By state: the states that an answer has told from it.
    apart: HashMap<State, Vec<State>>,
}

/// Two states, and the odds that they are one.
#[derive(Clone, Copy)]
pub struct Suspect {
    pub states: [State; 2],
    pub odds: f64,
}

impl Suspects {
    /// The likeliest pair of states that no answer has told apart.
    pub fn next(&mut self, quotient: &mut Quotient) -> Option<Suspect> {
        let mut changed = std::mem::take(&mut quotient.changed);
        changed.sort_unstable();
        changed.dedup();
        changed.into_iter().for_each(|rule| self.pair_up(quotient, rule));
        while let Some((_, rules)) = self.pairs.pop() {
            // Merges have changed the odds since.
            let Some(suspect) = self.compare(quotient, rules) else { continue };
            let odds = suspect.odds.to_bits();
            if self.pairs.peek().is_none_or(|&(next, _)| odds >= next) {
                return Some(suspect);
            }
            self.pairs.push((odds, rules));
        }
        None
    }

    pub fn note_apart(&mut self, [one, other]: [State; 2]) {
        self.apart.entry(one).or_default().push(other);
        self.apart.entry(other).or_default().push(one);
    }

    fn pair_up(&mut self, quotient: &Quotient, id: RuleId) {
        let (Some(rule), atlas) = (quotient.automaton.rule(id), &quotient.atlas) else { return };
        let slots =
            rule.children.iter().enumerate().map(|(at, &child)| atlas.slot_rules(rule.symbol, at, child));
        let lists = slots.chain([atlas.producers(rule.destination)]);
        let mut others: Vec<RuleId> =
            lists.flat_map(|list| list.iter().rev().take(COMPARED_RULES)).copied().collect();
        others.sort_unstable();
        others.dedup();
        for other in others {
            if let Some(suspect) = self.compare(quotient, [id, other]) {
                self.pairs.push((suspect.odds.to_bits(), [id, other]));
            }
        }
    }

    /// States in which two rules differ, if the rules are likely enough to be one.
    fn compare(&self, quotient: &Quotient, rules: [RuleId; 2]) -> Option<Suspect> {
        let [one, other] = [quotient.automaton.rule(rules[0])?, quotient.automaton.rule(rules[1])?];
        if one.symbol != other.symbol {
            return None;
        }
        let (mut odds, mut differing) = (1.0 / f64::from(quotient.rule_count(one.symbol)), None);
        for (a, b) in states(one).zip(states(other)) {
            if a == b {
                odds /= quotient.share(a);
            } else if self.are_apart(quotient, a, b) {
                return None;
            } else {
                // A new state has the degree 2. The more rules a state has, the likelier it would have been merged by now.
                let degree = f64::from(quotient.degree(a).min(quotient.degree(b)));
                odds *= (4.0 / (degree * degree)).min(1.0);
                differing.get_or_insert([a, b]);
            }
        }
        (odds > LEAST_ODDS).then_some(Suspect { states: differing?, odds })
    }

    fn are_apart(&self, quotient: &Quotient, one: State, other: State) -> bool {
        let lists = |a: State, b: State| {
            self.apart.get(&a).is_some_and(|list| list.iter().any(|&state| quotient.heir(state) == b))
        };
        lists(one, other) || lists(other, one)
    }
}

fn states(rule: Rule<'_>) -> impl Iterator<Item = State> {
    rule.children.iter().copied().chain([rule.destination])
}
