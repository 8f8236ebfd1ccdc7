//! Chooses among the kinds of test, and judges the answers. It asks nothing itself.

use arboracle_automata::{Alphabet, Batch, Dfta, Forest, Query, State, Tree};
use hashbrown::HashSet;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::atlas::Atlas;
use super::gaps::{Gaps, Scored};
use super::leaps;
use super::small::SmallTrees;
use super::tuning::{
    BATCH_GROWTH, LARGEST_BATCH, LEAP_PRIOR, LEAST_BATCH, LEAST_PROPOSALS, MEMORY, PROPOSALS_PER_TEST,
    RENEWAL, SMALL_PRIOR, WALK_PRIOR,
};
use super::walks::Walks;

pub struct Tester {
    random: ChaCha8Rng,
    gaps: Gaps,
    walks: Walks,
    small: SmallTrees,
    /// By [`Blind`] kind.
    records: [Record; 3],
    /// The rules that the hypothesis had at the last draw.
    rules: usize,
    /// The last draw.
    drawn: Vec<(Test, Query)>,
    asked: HashSet<Query>,
    /// All tests so far, with their answers.
    answers: Vec<(Query, bool)>,
    /// How many there were at the last recheck.
    rechecked: usize,
    /// The tests since one last failed.
    passed: usize,
}

/// The kinds of test whose chance is judged from their recent record alone.
#[derive(Clone, Copy)]
enum Blind {
    Walk,
    Small,
    Leap,
}

enum Test {
    Gap(Box<Scored>),
    Blind(Blind),
}

/// Recent tests, and the errors that they found.
#[derive(Clone, Copy, Default)]
struct Record {
    tests: f64,
    errors: f64,
}

impl Tester {
    pub fn new(alphabet: &Alphabet, seed: u64) -> Self {
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            gaps: Gaps::new(alphabet),
            walks: Walks::default(),
            small: SmallTrees::new(alphabet, seed),
            records: Default::default(),
            rules: 0,
            drawn: Vec::new(),
            asked: HashSet::new(),
            answers: Vec::new(),
            rechecked: 0,
            passed: 0,
        }
    }

    /// A batch of at most `most` new tests, each with more than `least_chance` to find an error.
    pub fn draw(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &mut Atlas,
        least_chance: f64,
        most: usize,
    ) -> Vec<Query> {
        atlas.refresh(forest, hypothesis);
        // Earlier tests say less about a hypothesis that has grown since.
        let known = std::mem::replace(&mut self.rules, atlas.rules().len());
        let kept = libm::pow(((known + 1) as f64 / (self.rules + 1) as f64).min(1.0), RENEWAL);
        for blind in [Blind::Walk, Blind::Leap] {
            self.records[blind as usize].tests *= kept;
        }
        let size = (self.answers.len() / BATCH_GROWTH + self.passed / 4)
            .min(self.passed / 4 + self.rules / 16)
            .clamp(LEAST_BATCH, LARGEST_BATCH)
            .min(most);
        let proposals = (size * PROPOSALS_PER_TEST).max(LEAST_PROPOSALS);
        self.gaps.rank(hypothesis, atlas, proposals, &mut self.random);

        let (mut taken, mut repeats) = (HashSet::new(), [0usize; 3]);
        self.drawn.clear();
        while self.drawn.len() < size {
            let kinds = [Blind::Walk, Blind::Small, Blind::Leap].into_iter();
            let kinds = kinds.filter(|&kind| repeats[kind as usize] < 4 * size);
            let chances = kinds
                .map(|kind| (self.chance(kind), Some(kind)))
                .chain(self.gaps.best_chance().map(|c| (c, None)));
            let Some((_, kind)) =
                chances.filter(|best| best.0 > least_chance).max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            let random = &mut self.random;
            let Some(kind) = kind else {
                match self.gaps.take(forest, hypothesis, atlas, &mut taken, random) {
                    Some((gap, query)) if self.asked.insert(query) => {
                        self.drawn.push((Test::Gap(Box::new(gap)), query))
                    }
                    _ => {}
                }
                continue;
            };
            let query = match kind {
                Blind::Walk => self.walks.next(forest, hypothesis, atlas, random),
                Blind::Small => self.small.next(forest).map(Query::from),
                Blind::Leap => leaps::next(forest, hypothesis, atlas, random),
            };
            match query.filter(|&query| self.asked.insert(query)) {
                Some(query) => {
                    self.records[kind as usize].tests += 1.0;
                    self.drawn.push((Test::Blind(kind), query));
                }
                None => repeats[kind as usize] += 1,
            }
        }
        self.drawn.iter().map(|&(_, query)| query).collect()
    }

    /// Takes in the answers to the last draw, and gives the trees that the hypothesis gets wrong, with their labels.
    pub fn judge(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &Atlas,
        answers: &[bool],
    ) -> Vec<(Tree, bool)> {
        let (tests, queries): (Vec<Test>, Vec<Query>) = self.drawn.drain(..).unzip();
        let mut failed = Vec::new();
        for (((test, &query), &member), accepted) in
            tests.into_iter().zip(&queries).zip(answers).zip(verdicts(forest, hypothesis, &queries))
        {
            let is_error = member != accepted;
            match test {
                Test::Gap(gap) => self.gaps.learn(hypothesis, atlas, &gap, is_error),
                Test::Blind(kind) => {
                    if let Blind::Walk = kind {
                        self.walks.learn(is_error);
                    }
                    let record = &mut self.records[kind as usize];
                    if is_error {
                        *record =
                            Record { tests: record.tests * MEMORY, errors: (record.errors + 1.0) * MEMORY };
                    }
                }
            }
            self.answers.push((query, member));
            failed.extend(is_error.then(|| (forest.plug(query.context, query.tree), member)));
        }
        self.passed = if failed.is_empty() { self.passed + answers.len() } else { 0 };
        if failed.is_empty() && self.answers.len() > self.rechecked + self.rechecked / 4 {
            return self.recheck(forest, hypothesis);
        }
        failed
    }

    /// The earlier tests that the hypothesis gets wrong by now.
    pub fn recheck(&mut self, forest: &mut Forest, hypothesis: &Dfta) -> Vec<(Tree, bool)> {
        self.rechecked = self.answers.len();
        let queries: Vec<Query> = self.answers.iter().map(|&(query, _)| query).collect();
        let verdicts = self.answers.iter().zip(verdicts(forest, hypothesis, &queries));
        let wrong = verdicts.filter(|&(&(_, member), accepted)| member != accepted);
        wrong.map(|(&(query, member), _)| (forest.plug(query.context, query.tree), member)).collect()
    }

    fn chance(&self, kind: Blind) -> f64 {
        let Record { tests, errors } = self.records[kind as usize];
        let prior = [WALK_PRIOR, SMALL_PRIOR, LEAP_PRIOR][kind as usize];
        prior * (errors + 1.0) / (tests + 4.0)
    }
}

/// Whether the hypothesis accepts each query.
fn verdicts(forest: &Forest, hypothesis: &Dfta, queries: &[Query]) -> Vec<bool> {
    let (batch, alphabet) = (Batch::pack(forest, queries), hypothesis.alphabet());
    let (mut states, mut buffer): (Vec<Option<State>>, _) = Default::default();
    for (symbol, children) in batch.nodes(alphabet) {
        states.push(hypothesis.step_over(
            symbol,
            children.iter().map(|&child| states[child as usize]),
            &mut buffer,
        ));
    }
    let mut verdicts = Vec::new();
    for column in &batch.columns {
        for &tree in &column.trees {
            let state =
                column.frames(alphabet).fold(states[tree as usize], |inner, (symbol, hole, siblings)| {
                    let (left, right) = siblings.split_at(hole);
                    let state = |&node: &u32| states[node as usize];
                    hypothesis.step_over(
                        symbol,
                        left.iter().map(state).chain([inner]).chain(right.iter().map(state)),
                        &mut buffer,
                    )
                });
            verdicts.push(hypothesis.is_accepting(state));
        }
    }
    verdicts
}
