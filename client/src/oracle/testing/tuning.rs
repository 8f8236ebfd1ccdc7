//! The tester's constants. They change how soon it finds an error, and never what counts as one.

// When to stop

/// The default streak is this many tests, which pass all the smallest trees of a usual alphabet,
pub const LEAST_STREAK: u64 = 8000;
/// and this many more for each rule. It is never less than the tests before it, as a hard target hides its errors longer.
pub const STREAK_PER_RULE: u64 = 48;
/// A streak also ends after this many draws for each of its tests, in case the cache knows nearly all of them.
pub const DRAWS_PER_TEST: u64 = 20;
/// The price that the learner is told for an EQ is what errors have lately taken to find, but no less than this,
pub const LEAST_PRICE: u64 = 8;
/// and no more than this. The last errors are far dearer, and no care in guessing would have prevented them.
pub const MOST_PRICE: u64 = 100;

// Batches

/// The fewest tests in a batch. While errors are common, more would often find the same one twice.
pub const LEAST_BATCH: usize = 4;
/// The most tests in a batch: enough to keep several processes busy.
pub const LARGEST_BATCH: usize = 256;
/// Walks stop growing at this many nodes, and small trees end there. A real program pays for each node.
pub const MOST_NODES: u64 = 200;
/// All witnesses are computed anew after one change or test for so many rules.
pub const REFRESH: usize = 16;

// Choosing the kind of test. While nothing is found, each kind's share of the tests follows its prior.

/// Gaps find most errors of sparse targets.
pub const GAP_PRIOR: f64 = 0.55;
/// Members find most errors of dense ones.
pub const MEMBER_PRIOR: f64 = 0.55;
/// Rivals find most of the last errors.
pub const RIVAL_PRIOR: f64 = 0.55;
/// Small trees find the oddities of real programs.
pub const SMALL_PRIOR: f64 = 0.28;
/// For leaps, which are random in nearly everything.
pub const LEAP_PRIOR: f64 = 0.14;
/// For each way to reshape known rules. Those run out sooner.
pub const RESHAPE_PRIOR: f64 = 0.09;
/// A prior counts as that many errors in this many tests.
pub const FIRST_TESTS: f64 = 4.0;
/// What an error counts for beside a prior. It is less than 1, since the errors of one kind get used up.
pub const ERROR_WEIGHT: f64 = 0.25;
/// What a kind's record keeps of its past with each error that it finds.
pub const MEMORY: f64 = 0.7;

// Gaps

/// The gaps that are drawn for each one that is tested, while errors are common.
pub const LEAST_PROPOSALS: usize = 50;
/// The same once they are rare. More find rarer ones, and take more time.
pub const MOST_PROPOSALS: usize = 100;
/// Gaps are drawn for at least so many tests, so that a good one is not overlooked before an EQ.
pub const LEAST_RANKED: usize = 5;
/// The fewest untested gaps that are kept for the next batch.
pub const POOL: usize = 128;
/// The share of drawn gaps that are varied.
pub const VARIED: f64 = 0.3;
/// The occupants of a surrounding against which a failed test counts. It bounds the work for each test.
pub const NEIGHBOURS: usize = 8;
/// The variance of each first weight of the regression: they differ by about 0.3 between targets.
pub const UNCERTAINTY: f64 = 0.1;
/// The variance that a weight gains with each test, as the gaps that are left differ from the first ones.
pub const DRIFT: f64 = 0.00001;

// Walks

/// The most steps in a walk. A longer one tends to forget its early errors.
pub const LONGEST_WALK: usize = 64;
/// Walks grow by this factor with each that passes,
pub const WALK_GROWTH: f64 = 1.1;
/// and shrink by this with each that fails. They settle where about one in five fails.
pub const WALK_SHRINKAGE: f64 = 0.7;
/// A walk starts from the least tested of so many random rules.
pub const STARTS: usize = 8;
/// The chance that a walk takes one more step before it is told from a rival. Errors seldom hide far from their rule.
pub const RIVAL_STEP: f64 = 0.4;
/// The chance that a step is one of the rival's. Members already test those of the state itself.
pub const RIVAL_LEADS: f64 = 0.7;
/// The steps that are tried in search of one that tells two states apart.
pub const RIVAL_TRIES: usize = 8;
