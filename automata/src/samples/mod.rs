//! The samples that a teacher hands out. Each depends on the language alone, so it can be paged.

mod random;
mod separators;

use std::sync::Arc;

use hashbrown::HashSet;

pub use self::random::{Labels, random};
use self::separators::Separators;
use crate::access::Measure;
use crate::grower::{Grower, Routes};
use crate::{Alphabet, Context, Counterexample, Dfta, Reference, Sample, State, Tree, WorkLimit, compare};

const MAX_TREES: usize = 1_000_000;
const MAX_NODES: usize = 5_000_000;

/// Why there is no sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum SampleError {
    #[error("the sample would pass the limit of {limit} {what}")]
    TooLarge { what: &'static str, limit: usize },
    #[error("the language has no tree with the label asked for")]
    NoSuchTree,
    #[error("the search for a non-member passed its work limit")]
    Work(#[from] WorkLimit),
}

/// Members that together use every transition and reach every accepting state.
pub fn representative(target: &Reference) -> Result<Sample, SampleError> {
    let (dfta, routes) = (target.dfta(), target.routes());
    let mut draft = Draft::new(dfta, routes);
    let (mut covered, mut seen) = (vec![false; dfta.lhs_count()], HashSet::new());
    let (mut ended, mut states) = (vec![false; dfta.state_count()], Vec::new());
    // Larger trees go first, since they cover the rules of smaller ones.
    let mut rules: Vec<_> = dfta.rules().collect();
    rules.sort_by_cached_key(|rule| routes.access.size_over(rule.children, Measure::Nodes));
    for rule in rules.into_iter().rev() {
        if covered[rule.id.index()]
            && (ended[rule.destination.index()] || !dfta.is_accepting(rule.destination))
        {
            continue;
        }
        let (context, tree) = (draft.grower.least_context(rule.destination), draft.grower.rule_tree(rule.id));
        let member = draft.add(context, tree, true)?;
        let forest = &draft.grower.forest;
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
    Ok(draft.finish())
}

/// Non-members that tell every two states apart, the dead one included.
///
/// For each two states, some example is a tree of one of them in a context that accepts the other.
pub fn separative(target: &Reference) -> Result<Sample, SampleError> {
    let dfta = target.dfta();
    let mut draft = Draft::new(dfta, target.routes());
    let dead = least_outside(dfta, |_| true)?.map(|dead| draft.grower.forest.import(&dead.forest, dead.tree));
    let separators = Separators::new(dfta, &mut draft.grower)?;
    for state in dfta.states().map(Some).chain([None]) {
        let Some(tree) = state.map(|state| draft.grower.least_tree(state)).or(dead) else { continue };
        for &(context, _) in separators.of(state).iter().filter(|(_, accepts)| !accepts) {
            draft.add(context, tree, false)?;
        }
    }
    Ok(draft.finish())
}

/// Members and non-members that meet conditions (a) and (b) in section 3.6 of Kasprzik's report 10-1.
///
/// Trees are ordered by depth, then by root symbol, then by their children from the left.
pub fn characteristic(target: &Reference) -> Result<Sample, SampleError> {
    let dfta = target.dfta();
    let routes = Routes::new(dfta, Measure::Depth);
    let mut draft = Draft::new(dfta, &routes);
    let separators = Separators::new(dfta, &mut draft.grower)?;
    check(dfta.rules().map(|rule| separators.of(Some(rule.destination)).len()).sum(), MAX_TREES, "trees")?;
    // A state's separators start with the bare hole, and one accepts it, or it would be dead. That gives (a).
    for rule in dfta.rules() {
        let tree = draft.grower.rule_tree(rule.id);
        for &(context, accepts) in separators.of(Some(rule.destination)) {
            draft.add(context, tree, accepts)?;
        }
    }
    Ok(draft.finish())
}

/// The automaton that accepts every tree.
fn everything(alphabet: &Arc<Alphabet>) -> Dfta {
    let mut dfta = Dfta::new(alphabet.clone());
    let state = dfta.add_state(true);
    for symbol in alphabet.symbols() {
        dfta.set(symbol, &vec![state; alphabet.rank(symbol)], state);
    }
    dfta
}

/// The smallest tree that reaches none of the chosen states.
fn least_outside(dfta: &Dfta, chosen: impl Fn(State) -> bool) -> Result<Option<Counterexample>, SampleError> {
    let mut inside = dfta.clone();
    dfta.states().for_each(|state| inside.set_accepting(state, chosen(state)));
    Ok(compare(&inside, &everything(dfta.alphabet()))?)
}

/// A sample in the making.
struct Draft<'a> {
    grower: Grower<'a>,
    examples: Vec<(Tree, bool)>,
}

impl<'a> Draft<'a> {
    fn new(dfta: &'a Dfta, routes: &'a Routes) -> Self {
        Self { grower: Grower::new(dfta, routes), examples: Vec::new() }
    }

    fn add(&mut self, context: Context, tree: Tree, member: bool) -> Result<Tree, SampleError> {
        let example = self.grower.forest.plug(context, tree);
        self.examples.push((example, member));
        check(self.examples.len(), MAX_TREES, "trees")?;
        check(self.grower.forest.len(), MAX_NODES, "distinct subtrees")?;
        Ok(example)
    }

    /// The distinct examples, the smallest first.
    fn finish(mut self) -> Sample {
        let forest = self.grower.forest;
        self.examples.sort_unstable_by_key(|&(tree, _)| (forest.size(tree), tree));
        self.examples.dedup();
        Sample { forest, examples: self.examples }
    }
}

fn check(amount: usize, limit: usize, what: &'static str) -> Result<(), SampleError> {
    if amount <= limit { Ok(()) } else { Err(SampleError::TooLarge { what, limit }) }
}
