//! The default learner's constants. They change what it costs, and never what it learns.
//!
//! Those that weigh queries were chosen on some real targets and checked on others, as docs/performance.md describes.

/// Experts are trusted less beside a strong analogy, so trust is learned apart for each range between these odds.
pub const LEVELS: [f64; 4] = [0.1, 0.9, 2.5, 7.0];

// What errors cost

/// An error counts as the price of an EQ to this power, since tests find most errors for less than a dear EQ.
pub const PRICE_POWER: f64 = 0.6;
/// The queries that a search is taken to need before there has been one.
pub const FIRST_SEARCH: u64 = 2;
/// A wrong destination costs this many errors, since it misleads other guesses until it is found.
pub const ERROR_SCALE: f64 = 1.45;
/// A missed state costs each row only this share of an error, since one counterexample reveals it for all.
pub const MISSED_SCALE: f64 = 0.22;
/// A twin costs this many queries to suspect and to check.
pub const TWIN_BASE: f64 = 7.0;
/// It also costs this share of an error, as the counterexample that gives it away often shows others.
pub const TWIN_SCALE: f64 = 0.18;
/// And it costs this much for each rule that is learned again for it.
pub const TWIN_USES: f64 = 0.8;
/// No guess counts as surer than this, however good the evidence looks.
pub const LEAST_DOUBT: f64 = 0.075;

// Finding errors

/// The most kept examples that are taken up at once. They share their requests, and this bounds their memory.
pub const SIDE_BY_SIDE: usize = 1024;
/// Cells are kept as examples if an error costs this much. Below it, an EQ is cheaper than searching a mispredicted cell.
pub const KEEP_CELLS_FROM: f64 = 2.0;
/// The errors that a counterexample shows unless it is the smallest. A test must be likely enough to match that for its price.
pub const ERRORS_PER_EQ: f64 = 2.5;
/// Tests start with an allowance of this share of an EQ's price. So they waste little where they find nothing.
pub const FIRST_ALLOWANCE: f64 = 0.15;
/// Each EQ adds this share of its price to the allowance.
pub const EQ_ALLOWANCE: f64 = 0.1;
/// Each error that a test finds adds this share, which is about what it saves.
pub const ERROR_ALLOWANCE: f64 = 0.3;
/// However dear an EQ is, no test is run on a smaller chance than this, so that testing ends.
pub const LEAST_TEST_CHANCE: f64 = 0.0005;

// The prior

/// The most destinations that one tally remembers. The oldest are the least likely to come up again.
pub const TALLY_LENGTH: usize = 24;
/// The trust in an expert that has not been heard yet: about what an average one earns.
pub const FIRST_TRUST: f64 = 0.22;
/// What the share of new states keeps of its past with each row. New states are common at first and rare later.
pub const NOVELTY_MEMORY: f64 = 0.93;

// Analogy

/// The latest rows that are compared to judge how alike two parts are. More would cost time and change little.
pub const COMPARED_ROWS: usize = 12;
/// The most states that are kept as alike to one state, which bounds the swaps of a row.
pub const ALIKE_STATES: usize = 8;
/// A symbol is compared with so many on each side in the alphabet, or large alphabets would take quadratic time.
pub const NEARBY_SYMBOLS: usize = 40;
/// The most rows that vote on one row's destination.
pub const VOTERS: usize = 16;
/// No row is added by analogy on a smaller chance than this. Tests are the cheaper way to try the less likely ones.
pub const LEAST_CHANCE: f64 = 0.11;
/// What a symbol's model gains when the two agree. It loses 1 when they do not, so one agreement in five keeps it.
pub const MODEL_GAIN: u8 = 4;
/// The most credit of a model, so that one which stops agreeing is soon replaced.
pub const MOST_MODEL_CREDIT: u8 = 16;

// Density

/// A letter's rows are added unasked if at least this share of them is live.
pub const LEAST_DENSITY: f64 = 0.77;
/// The density of all symbols together counts like this many tuples of each one, which steadies early estimates.
pub const POOLING: f64 = 8.0;
/// However few dead rows have been seen, the next may be one. Otherwise the end of a long chain would try every state.
pub const DENSEST: f64 = 0.95;

// Evidence from places

/// A slot that more states than this have stood in says too little to repay following them all.
pub const MOST_HOLDERS: usize = 256;
/// The most steps of a place that are followed. By then the evidence is at its limit.
pub const FOLLOWED_STEPS: usize = 64;
/// No place supports a state more than this, since a new state is often much like an old one.
pub const MOST_SUPPORT: f64 = 50.0;
/// The least support for a state that is known to have a 1 in the place.
pub const KNOWN_SUPPORT: f64 = 14.0;
/// What is left of the support for a state that goes through the whole place and is rejected.
pub const REJECT_SUPPORT: f64 = 0.05;
/// How fast the shares of new steps and new slots follow the latest places.
pub const EVIDENCE_RATE: f64 = 0.05;
/// Those shares stay above this, so that no state is ever ruled out by a place alone.
pub const LEAST_NOVELTY: f64 = 0.2;

// Predicted cells

/// The most steps that a prediction takes, so that a long chain does not take quadratic time.
pub const PREDICTED_STEPS: usize = 256;
/// Predictions are made again once one in so many rules has changed.
pub const FORECAST_LIFE: usize = 32;
/// The states from which a column's share of 1s is estimated.
pub const SHARE_SAMPLE: usize = 24;
/// They lie among so many of the latest states, which keeps the sets of a column small.
pub const SHARE_RANGE: usize = 1024;
/// That share stays this far from 0 and 1, since a new state is often much like an old one.
pub const LEAST_SHARE: f64 = 0.05;
/// The chance that a prediction which speaks against a state is wrong.
pub const MISPREDICTION: f64 = 0.15;
/// What a state's chance gains when a cell overrules such a prediction: more than it lost, as that rarely happens by chance.
pub const OVERRULED: f64 = 30.0;
/// A state with more predictions against it is dropped from a belief, to save time.
pub const MOST_OBJECTIONS: u8 = 3;

// Beliefs

/// The most candidates that all waiting rows hold together, which bounds their memory.
pub const MOST_CANDIDATES: usize = 2_000_000;
/// After so many new states in a row, only the states that experts or places name are candidates.
pub const LONG_RUN: usize = 256;
/// The most candidates that are listed with their own chance, so that weighing a question takes constant time.
pub const LISTED: usize = 8;
/// The candidates that stand in for all those that are not listed.
pub const STAND_INS: usize = 16;
/// Unlisted candidates with less chance than this together need no stand-ins.
pub const LEAST_REST: f64 = 0.05;

// Choosing a question

/// The smallest columns with a 0, and with a 1, that a state keeps as discriminators. Each is weighed for every question.
pub const DISCRIMINATORS: usize = 8;
/// The latest columns that it keeps because they told it from another, whatever their size.
pub const SEPARATORS: usize = 8;
/// The likeliest candidates, whose discriminators are the questions that get weighed.
pub const LEADERS: usize = 2;
/// What a predicted cell is worth beside a known one. A state that only a prediction speaks against may be right.
pub const PREDICTED_WORTH: f64 = 0.5;
/// The share of a new state's answer that is noise. The rest tells it from later ones.
pub const NEW_NOISE: f64 = 0.2;
/// A column of twice the size must tell this much more. A real program pays for each node.
pub const SIZE_WEIGHT: f64 = 0.09;
/// A question that tells this many bits is asked without a look at larger ones, since none tells more than one.
pub const GOOD_ENOUGH: f64 = 0.9;
/// Questions of a scan share a request while their chance of a 1 stays below this. After a 1, the others were wasted.
pub const SCAN_HIT: f64 = 0.12;
/// The chance of a 1 that no candidate explains.
pub const SCAN_SURPRISE: f64 = 0.02;

// Proofs and twins

/// A new state is proved if that takes less than this share of what a twin would cost.
pub const PROOF_WORTH: f64 = 0.62;
/// The first so many states are always asked whether they accept, which shows how well one answer divides the states.
pub const FIRST_VERDICTS: usize = 8;
/// So many accepting states, or rejecting ones, may be exceptions that say nothing about the others.
pub const EXCEPTIONS: usize = 2;
/// A proof's cost falls by the factor e to this power, times the share of states with the rarer verdict.
pub const BALANCE_WEIGHT: f64 = 8.0;
/// Where most rows lead to old states, twins breed more twins. That raises their cost up to this factor.
pub const MOST_OLD_ODDS: f64 = 3.0;
/// In a proof, a cell of the row must be expected to rule out more states than this. A RED cell rules out one for sure.
pub const LEAST_SORTING: f64 = 1.9;
/// How much likelier a twin is to be met in the other's use than a place's support alone says.
pub const TWIN_ODDS: f64 = 20.0;
/// A wrong merge costs this many errors, since all that was built on the state is learned again.
pub const MERGE_LOSS: f64 = 3.0;
/// One cell in which two states agree counts as if no less than this share of all pairs would.
pub const LEAST_CHECK: f64 = 0.15;
/// Twins are common if more than one in so many guesses has been found to be one. That is about twice the share
/// in targets whose states are dear to prove.
pub const COMMON_TWINS: usize = 6;
/// While they are, the guesses may outnumber the proved states by only this many.
pub const SPARE_GUESSES: usize = 480;
