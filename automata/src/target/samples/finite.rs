//! The samples that have an end.

use hashbrown::HashSet;

use super::builder::{MAX_TREES, SampleBuilder, SampleError, least_outside};
use super::separators::Separators;
use crate::automaton::{Measure, State};
use crate::limit::check_limit;
use crate::target::reference::Reference;
use crate::target::witnesses::WitnessIndex;
use crate::tree::{Sample, Tree};

/// Members that together use every transition and reach every accepting state.
pub fn representative(target: &Reference) -> Result<Sample, SampleError> {
    let (dfta, index) = (target.dfta(), target.witness_index());
    let mut builder = SampleBuilder::new(dfta, index);
    let (mut covered, mut seen) = (vec![false; dfta.lhs_count()], HashSet::new());
    let (mut ended, mut states) = (vec![false; dfta.state_count()], Vec::new());
    // Larger trees go first, since they cover the rules of smaller ones.
    let mut rules: Vec<_> = dfta.rules().collect();
    rules.sort_by_cached_key(|rule| index.least.size_over(rule.children, Measure::Nodes));
    for rule in rules.into_iter().rev() {
        if covered[rule.id.index()]
            && (ended[rule.destination.index()] || !dfta.is_accepting(rule.destination))
        {
            continue;
        }
        let (context, tree) =
            (builder.witnesses.least_context(rule.destination), builder.witnesses.rule_tree(rule.id));
        let member = builder.add(context, tree, true)?;
        let forest = &builder.witnesses.forest;
        dfta.run_on(forest, &mut states);
        let state = |tree: &Tree| states[tree.index()].expect("every part of a member has a state");
        ended[state(&member).index()] = true;
        let mut stack = vec![member];
        while let Some(tree) = stack.pop() {
            let children: Vec<State> = forest.children(tree).iter().map(state).collect();
            covered[dfta.find_lhs(forest.symbol(tree), &children).expect("it has a state").index()] = true;
            stack.extend(forest.children(tree).iter().filter(|&&child| seen.insert(child)));
        }
    }
    Ok(builder.finish())
}

/// Non-members that tell every two states apart, the dead one included.
///
/// For each two states, some example is a tree of one of them in a context that accepts the other.
pub fn separative(target: &Reference) -> Result<Sample, SampleError> {
    let dfta = target.dfta();
    let mut builder = SampleBuilder::new(dfta, target.witness_index());
    let dead =
        least_outside(dfta, |_| true)?.map(|dead| builder.witnesses.forest.import(&dead.forest, dead.tree));
    let separators = Separators::new(dfta, &mut builder.witnesses)?;
    for state in dfta.states().map(Some).chain([None]) {
        let Some(tree) = state.map(|state| builder.witnesses.least_tree(state)).or(dead) else { continue };
        for &(context, _) in separators.of(state).iter().filter(|(_, accepts)| !accepts) {
            builder.add(context, tree, false)?;
        }
    }
    Ok(builder.finish())
}

/// Members and non-members that meet conditions (a) and (b) in section 3.6 of Kasprzik's "Polynomial learning
/// of regular multi-dimensional tree languages in different settings" (technical report 10-1, 2010).
///
/// Trees are ordered by depth, then by root symbol, then by their children from the left.
pub fn characteristic(target: &Reference) -> Result<Sample, SampleError> {
    let dfta = target.dfta();
    let index = WitnessIndex::new(dfta, Measure::Depth);
    let mut builder = SampleBuilder::new(dfta, &index);
    let separators = Separators::new(dfta, &mut builder.witnesses)?;
    check_limit(
        dfta.rules().map(|rule| separators.of(Some(rule.destination)).len()).sum(),
        MAX_TREES,
        "trees",
    )?;
    // Every state has a separator that accepts it, since it is told from the dead state. So the members use every
    // rule, which is condition (a).
    for rule in dfta.rules() {
        let tree = builder.witnesses.rule_tree(rule.id);
        for &(context, accepts) in separators.of(Some(rule.destination)) {
            builder.add(context, tree, accepts)?;
        }
    }
    Ok(builder.finish())
}
