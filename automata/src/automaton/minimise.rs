//! Minimising, by Valmari and Lehtinen's refinement for partial automata, in time O(m log n).

use super::dfta::{Dfta, Rule};
use super::edges::edges;
use super::index::State;
use super::least_trees::{LeastTrees, Measure};
use super::nfta::mark_sources;
use crate::collections::{Groups, Partition};
use crate::tree::Size;

impl Dfta {
    /// The smallest automaton for the same language, without a dead state.
    ///
    /// States are numbered in the order of their smallest trees, and rules ordered by symbol and children, so
    /// equal languages over equal alphabets give identical results.
    pub fn minimise(&self) -> Self {
        self.minimise_with_map().0
    }

    /// The minimal automaton and, for each state of this one, the state that it became.
    pub(crate) fn minimise_with_map(&self) -> (Self, Vec<Option<State>>) {
        let least = LeastTrees::new(self, Measure::Nodes);
        let classes = self.classes(&least);
        let mut quotient = Self::new(self.alphabet().clone());
        // Each class keeps the rules over its first state.
        let (mut numbers, mut representatives) =
            (vec![None; self.state_count()], vec![None; self.state_count()]);
        for &state in &least.order {
            if let Some(class) = classes[state.index()].filter(|&class| numbers[class].is_none()) {
                numbers[class] = Some(quotient.add_state(self.is_accepting(state)));
                representatives[state.index()] = numbers[class];
            }
        }
        let merged = |Rule { symbol, children, destination, .. }: Rule| {
            let destination = numbers[classes[destination.index()]?]?;
            let children: Option<Vec<State>> = children.iter().map(|c| representatives[c.index()]).collect();
            Some((symbol, children?, destination))
        };
        let mut rules: Vec<_> = self.rules().filter_map(merged).collect();
        rules.sort_unstable();
        for (symbol, children, destination) in rules {
            quotient.set(symbol, &children, destination);
        }
        let map = classes.iter().map(|&class| numbers[class?]);
        // Beyond exact sizes, the order of the states may still depend on those that were merged away.
        let saturated = least.sizes.contains(&Size::HUGE);
        if saturated && quotient.state_count() < self.state_count() {
            let (again, second_map) = quotient.minimise_with_map();
            return (again, map.map(|state| second_map[state?.index()]).collect());
        }
        (quotient, map.collect())
    }

    /// For each state that some member passes through, a number that it shares with the equivalent states.
    pub(crate) fn classes(&self, least: &LeastTrees) -> Vec<Option<usize>> {
        let reached = |state: &State| least.position(*state).is_some();
        let fires = |rule: &Rule| rule.children.iter().all(reached);
        let accepting = self.states().map(|state| self.is_accepting(state) && reached(&state)).collect();
        let upward =
            self.rules().filter(fires).flat_map(|r| r.children.iter().map(move |&c| (c, r.destination)));
        let live = mark_sources(accepting, upward);
        let (edges, letters) =
            edges(self.rules().filter(|rule| live[rule.destination.index()] && fires(rule)));

        let verdicts = self.states().map(|state| (usize::from(self.is_accepting(state)), state.0));
        let verdicts = Groups::new(2, verdicts.filter(|&(_, state)| live[state as usize]));
        let mut blocks = Partition::new(self.state_count(), (0..2).map(|verdict| &verdicts[verdict]));
        let by_letter = Groups::new(letters, edges.iter().map(|edge| edge.letter as usize).zip(0..));
        let mut cords = Partition::new(edges.len(), (0..letters).map(|letter| &by_letter[letter]));
        let incoming =
            Groups::new(self.state_count(), edges.iter().map(|edge| edge.destination.index()).zip(0..));

        // A cord is a set of edges with one letter, into one block.
        let (mut cord, mut block) = (0, 1);
        while cord < cords.len() {
            blocks.split(cords.block(cord).iter().map(|&edge| edges[edge as usize].source.0));
            cord += 1;
            while block < blocks.len() {
                cords.split(blocks.block(block).iter().flat_map(|&state| &incoming[state as usize]).copied());
                block += 1;
            }
        }
        self.states().map(|state| live[state.index()].then(|| blocks.block_of(state.0))).collect()
    }
}
