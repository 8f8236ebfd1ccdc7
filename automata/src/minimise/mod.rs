//! Minimising, by Valmari and Lehtinen's refinement for partial automata, in time O(m log n).

mod partition;

use self::partition::Partition;
use crate::access::{Access, Measure};
use crate::edges::edges;
use crate::groups::Groups;
use crate::nfta::below_marked;
use crate::size::Size;
use crate::{Dfta, Rule, State};

impl Dfta {
    /// The smallest automaton for the same language, without a dead state.
    ///
    /// States are numbered in the order of their smallest trees, and rules ordered by symbol and children, so
    /// equal languages over equal alphabets give identical results.
    pub fn minimise(&self) -> Self {
        let access = Access::new(self, Measure::Nodes);
        let classes = self.classes(&access);
        let mut quotient = Self::new(self.alphabet().clone());
        // The first state of each class stands for it.
        let (mut numbers, mut standing) = (vec![None; self.state_count()], vec![None; self.state_count()]);
        for &state in &access.order {
            if let Some(class) = classes[state.index()].filter(|&class| numbers[class].is_none()) {
                numbers[class] = Some(quotient.add_state(self.is_accepting(state)));
                standing[state.index()] = numbers[class];
            }
        }
        let mut rules: Vec<_> = self
            .rules()
            .filter_map(|rule| {
                let target = numbers[classes[rule.destination.index()]?]?;
                let children: Option<Vec<State>> =
                    rule.children.iter().map(|c| standing[c.index()]).collect();
                Some((rule.symbol, children?, target))
            })
            .collect();
        rules.sort_unstable();
        for (symbol, children, target) in rules {
            quotient.set(symbol, &children, target);
        }
        // Beyond exact sizes, the order of the states may still depend on those that were merged away.
        let saturated = access.sizes.contains(&Size::HUGE);
        if saturated && quotient.state_count() < self.state_count() { quotient.minimise() } else { quotient }
    }

    /// For each state that some member passes through, a number that it shares with the equivalent states.
    pub(crate) fn classes(&self, access: &Access) -> Vec<Option<usize>> {
        let reached = |state: &State| access.position(*state).is_some();
        let fires = |rule: &Rule| rule.children.iter().all(reached);
        let accepting = self.states().map(|state| self.is_accepting(state) && reached(&state)).collect();
        let upward =
            self.rules().filter(fires).flat_map(|r| r.children.iter().map(move |&c| (c, r.destination)));
        let live = below_marked(accepting, upward);
        let (edges, letters) =
            edges(self.rules().filter(|rule| live[rule.destination.index()] && fires(rule)));

        let verdicts = self.states().map(|state| (usize::from(self.is_accepting(state)), state.0));
        let verdicts = Groups::new(2, verdicts.filter(|&(_, state)| live[state as usize]));
        let mut blocks = Partition::new(self.state_count(), (0..2).map(|verdict| &verdicts[verdict]));
        let by_letter = Groups::new(letters, edges.iter().map(|edge| edge.letter as usize).zip(0..));
        let mut cords = Partition::new(edges.len(), (0..letters).map(|letter| &by_letter[letter]));
        let incoming = Groups::new(self.state_count(), edges.iter().map(|edge| edge.target.index()).zip(0..));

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
        self.states().map(|state| live[state.index()].then(|| blocks.block_of(state.0) as usize)).collect()
    }
}
