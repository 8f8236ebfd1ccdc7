//! Chooses among the kinds of test, and judges the answers. It asks nothing itself.

use arboracle_automata::{Batch, Dfta, Forest, Query, State, Tree};
use hashbrown::HashSet;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::atlas::Atlas;
use super::gaps::{Gaps, Scored};
use super::leaps::Leap;
use super::small::SmallTrees;
use super::tuning::{
    ERROR_WEIGHT, FIRST_TESTS, GAP_PRIOR, LARGEST_BATCH, LEAP_PRIOR, LEAST_BATCH, LEAST_PROPOSALS,
    LEAST_RANKED, MEMBER_PRIOR, MEMORY, MOST_PROPOSALS, RESHAPE_PRIOR, RIVAL_PRIOR, SMALL_PRIOR,
};
use super::walks::Walks;

pub struct Tester {
    random: ChaCha8Rng,
    gaps: Gaps,
    walks: Walks,
    small: SmallTrees,
    /// By kind.
    records: [Record; KINDS.len()],
    /// The rules that the hypothesis had at the last draw.
    rules: usize,
    /// The last draw.
    drawn: Vec<Test>,
    asked: HashSet<Query>,
    /// All tests so far, with their answers.
    answers: Vec<(Query, bool)>,
    /// How many there were at the last recheck.
    rechecked: usize,
    /// The tests since one last failed.
    passed: usize,
    /// The gaps in the last draw.
    gaps_drawn: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Gap,
    Member,
    Rival,
    Small,
    LeapAnywhere,
    LeapInRule,
    Resized,
    Uniform,
    Rotated,
}

const KINDS: [Kind; 9] = [
    Kind::Gap,
    Kind::Member,
    Kind::Rival,
    Kind::Small,
    Kind::LeapAnywhere,
    Kind::LeapInRule,
    Kind::Resized,
    Kind::Uniform,
    Kind::Rotated,
];

struct Test {
    kind: Kind,
    query: Query,
    gap: Option<Box<Scored>>,
}

/// A kind's recent tests, and the errors that they found.
#[derive(Clone, Copy, Default)]
struct Record {
    tests: f64,
    errors: f64,
}

impl Tester {
    pub fn new(seed: u64) -> Self {
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            gaps: Gaps::new(),
            walks: Walks::default(),
            small: SmallTrees::new(seed),
            records: Default::default(),
            rules: 0,
            drawn: Vec::new(),
            asked: HashSet::new(),
            answers: Vec::new(),
            rechecked: 0,
            passed: 0,
            gaps_drawn: 0,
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
        atlas.refresh(forest, hypothesis, self.passed);
        // Earlier tests say less about a hypothesis that has grown since.
        let known = std::mem::replace(&mut self.rules, atlas.rules().len());
        let kept = libm::pow(((known + 1) as f64 / (self.rules + 1) as f64).min(1.0), 2.0);
        for kind in KINDS.into_iter().filter(|&kind| kind != Kind::Small) {
            self.records[kind as usize].tests *= kept;
        }
        // A batch grows while tests pass, and with a hypothesis that has room for many errors at once.
        let size = self.passed / 4 + (self.answers.len() / 64).min(self.rules / 16);
        let size = size.clamp(LEAST_BATCH, LARGEST_BATCH).min(most);
        // Rare errors repay a longer look for good gaps.
        let effort = (self.passed / 4).clamp(LEAST_PROPOSALS, MOST_PROPOSALS);
        let proposals = (self.gaps_drawn.min(size) + size / 8).max(LEAST_RANKED) * effort;
        self.gaps.rank(hypothesis, atlas, proposals, &mut self.random);

        let (mut taken, mut repeats) = (HashSet::new(), [0usize; KINDS.len()]);
        self.drawn.clear();
        while self.drawn.len() < size {
            // A kind that keeps repeating itself has run out of tests.
            let kinds = KINDS.into_iter().filter(|&kind| repeats[kind as usize] < 16 * size);
            let chances =
                kinds.map(|kind| (self.chance(kind), kind)).filter(|&(chance, _)| chance > least_chance);
            let Some((_, kind)) = chances.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let (random, mut gap) = (&mut self.random, None);
            let query = match kind {
                Kind::Gap => self.gaps.take(forest, hypothesis, atlas, &mut taken).map(|(scored, query)| {
                    gap = Some(Box::new(scored));
                    query
                }),
                Kind::Member => self.walks.member(forest, hypothesis, atlas, random),
                Kind::Rival => self.walks.rival(forest, hypothesis, atlas, random),
                Kind::Small => self.small.next(forest, atlas).map(Query::from),
                Kind::LeapAnywhere => Leap { forest, hypothesis, atlas, random }.anywhere(),
                Kind::LeapInRule => Leap { forest, hypothesis, atlas, random }.in_rule(),
                Kind::Resized => Leap { forest, hypothesis, atlas, random }.resized(),
                Kind::Uniform => Leap { forest, hypothesis, atlas, random }.uniform(),
                Kind::Rotated => Leap { forest, hypothesis, atlas, random }.rotated(),
            };
            match query.filter(|&query| self.asked.insert(query)) {
                Some(query) => {
                    self.records[kind as usize].tests += 1.0;
                    self.drawn.push(Test { kind, query, gap });
                }
                None => repeats[kind as usize] += 1,
            }
        }
        self.gaps_drawn = self.drawn.iter().filter(|test| test.kind == Kind::Gap).count();
        self.drawn.iter().map(|test| test.query).collect()
    }

    /// Takes in the answers to the last draw, and gives the trees that the hypothesis gets wrong, with their labels.
    pub fn judge(
        &mut self,
        forest: &mut Forest,
        hypothesis: &Dfta,
        atlas: &Atlas,
        answers: &[bool],
    ) -> Vec<(Tree, bool)> {
        let tests = std::mem::take(&mut self.drawn);
        let verdicts = verdicts(forest, hypothesis, &Vec::from_iter(tests.iter().map(|test| test.query)));
        let mut failed = Vec::new();
        for ((Test { kind, query, gap }, &member), accepted) in tests.into_iter().zip(answers).zip(verdicts) {
            let is_error = member != accepted;
            if let Some(gap) = gap {
                self.gaps.learn(hypothesis, atlas, &gap, is_error);
            } else if kind == Kind::Member {
                self.walks.learn(is_error);
            }
            let record = &mut self.records[kind as usize];
            if is_error {
                *record = Record { tests: record.tests * MEMORY, errors: (record.errors + 1.0) * MEMORY };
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

    /// Takes in that the teacher has found a wrong destination which the walks missed, so there are probably more.
    pub fn note_missed(&mut self) {
        for kind in [Kind::Member, Kind::Rival] {
            self.records[kind as usize].tests *= MEMORY;
        }
    }

    /// The earlier tests that the hypothesis gets wrong by now.
    pub fn recheck(&mut self, forest: &mut Forest, hypothesis: &Dfta) -> Vec<(Tree, bool)> {
        self.rechecked = self.answers.len();
        let queries: Vec<Query> = self.answers.iter().map(|&(query, _)| query).collect();
        let verdicts = self.answers.iter().zip(verdicts(forest, hypothesis, &queries));
        let wrong = verdicts.filter(|&(&(_, member), accepted)| member != accepted);
        wrong.map(|(&(query, member), _)| (forest.plug(query.context, query.tree), member)).collect()
    }

    fn chance(&self, kind: Kind) -> f64 {
        let Record { tests, errors } = self.records[kind as usize];
        let prior = match kind {
            Kind::Gap => GAP_PRIOR,
            Kind::Member => MEMBER_PRIOR,
            Kind::Rival => RIVAL_PRIOR,
            Kind::Small => SMALL_PRIOR,
            Kind::LeapAnywhere | Kind::LeapInRule => LEAP_PRIOR,
            Kind::Resized | Kind::Uniform | Kind::Rotated => RESHAPE_PRIOR,
        };
        let chance = (errors * ERROR_WEIGHT + prior) / (tests + FIRST_TESTS);
        match kind {
            Kind::Gap => self.gaps.best_chance().map_or(0.0, |best| best.max(chance)),
            _ => chance,
        }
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
