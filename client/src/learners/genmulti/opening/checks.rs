//! Membership queries that are members if two states are one, and in a sparse target probably not otherwise.

use std::cmp::Reverse;

use arboracle_automata::{Forest, Query, State};

use super::quotient::Quotient;
use super::suspects::Suspect;
use super::tuning::{
    MOST_CHECKS, MOST_SIBLINGS, SIBLING_WEIGHT, SURE_ODDS, SURE_PER_RULE, SWAPS, WEIGHED_USES,
};
use super::width;
use crate::oracle::testing::Part;

/// The checks that a pair must pass before it is merged, or `None` if the members do not offer enough of them yet.
pub fn choose(quotient: &mut Quotient, forest: &mut Forest, suspect: Suspect) -> Option<Vec<Query>> {
    let Suspect { states: [one, other], mut odds } = suspect;
    let sure = SURE_ODDS.max(SURE_PER_RULE * quotient.automaton.rule_count() as f64);
    if odds > sure {
        return Some(Vec::new());
    }
    quotient.atlas.refresh(forest, &quotient.automaton, 0);
    let mut offered = in_places_of(quotient, forest, one, other);
    offered.extend(in_places_of(quotient, forest, other, one));
    // In a sparse automaton, each sibling near the hole lets fewer states through.
    let siblings = |query: &Query| {
        let near = forest.frames(query.context).take(2);
        near.map(|frame| frame.siblings.len()).sum::<usize>().min(MOST_SIBLINGS)
    };
    let size = |query: &Query| forest.context_size(query.context).saturating_add(forest.size(query.tree));
    offered.sort_by_key(|query| (Reverse(siblings(query)), size(query)));
    let last = offered.iter().take(MOST_CHECKS).position(|query| {
        odds *= 2.0 * libm::pow(SIBLING_WEIGHT, siblings(query) as f64);
        odds > sure
    })?;
    offered.truncate(last + 1);
    Some(offered)
}

/// Subtrees from all over the first member, each in the place of a wide node's child near its root.
pub fn swaps(quotient: &mut Quotient, forest: &mut Forest) -> Vec<Query> {
    let Quotient { automaton, atlas, .. } = quotient;
    atlas.refresh(forest, automaton, 0);
    // Children have their rules before their parents, so the root comes last.
    let wide = Vec::from_iter(automaton.rules().filter(|rule| width(rule.children.len()) > 0));
    let hosts = wide.iter().rev().flat_map(|rule| rule.children).copied();
    let guests = (0..SWAPS).map(|number| State::at(number * (automaton.state_count() - 1) / SWAPS));
    let pairs = hosts.zip(guests).filter(|(host, guest)| host != guest);
    pairs
        .filter_map(|(host, guest)| Some(Query { context: atlas.context(host)?, tree: atlas.tree(guest)? }))
        .collect()
}

/// The guest's tree in contexts that accept the host, by way of rules that the guest has not been seen in.
fn in_places_of(quotient: &Quotient, forest: &mut Forest, host: State, guest: State) -> Vec<Query> {
    let Quotient { automaton, atlas, .. } = quotient;
    let uses = atlas.uses(Part::Child(host)).iter().rev();
    let uses = uses.filter_map(|found| Some((automaton.rule(found.rule)?, found.position)));
    uses.take(WEIGHED_USES)
        .filter_map(|(rule, position)| {
            let mut children = rule.children.to_vec();
            children[position] = guest;
            if automaton.step(rule.symbol, &children).is_some() {
                return None;
            }
            Some(Query { context: atlas.context_through(forest, rule, position)?, tree: atlas.tree(guest)? })
        })
        .collect()
}
