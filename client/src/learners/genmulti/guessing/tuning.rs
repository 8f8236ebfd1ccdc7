//! The default learner's constants. They change what it costs, and never what it learns.

// Counterexamples

/// The most kept examples that are searched at once. They share their requests, and this bounds their memory.
pub const SIDE_BY_SIDE: usize = 1024;
/// Cells are kept as examples if an error costs this much. Below it, an EQ is cheaper than searching a mispredicted cell.
pub const KEEP_CELLS_FROM: f64 = 2.0;

// Choosing a question

/// The most columns with a 0, and with a 1, that a state keeps as discriminators. Each is weighed for every question.
pub const DISCRIMINATORS: usize = 16;
/// The likeliest candidates, whose discriminators are the questions that get weighed.
pub const LEADERS: usize = 4;
/// The most candidates that are listed with their own chance, so that weighing a question takes constant time.
pub const LISTED: usize = 16;
/// The candidates that stand in for all those that are not listed.
pub const STAND_INS: usize = 32;
/// What a predicted cell is worth beside a known one. A state that only a prediction speaks against may be right.
pub const PREDICTED_WORTH: f64 = 0.1;
/// A question that tells this many bits is asked without a look at the others, since none tells more than one.
pub const GOOD_ENOUGH: f64 = 0.95;

// The prior

/// The most destinations that one tally remembers. The oldest are the least likely to come up again.
pub const TALLY_LENGTH: usize = 24;
/// Experts are trusted less beside a strong analogy, so trust is learned apart for each range between these odds.
pub const LEVELS: [f64; 4] = [0.1, 0.9, 2.5, 7.0];
/// The trust in an expert that has not been heard yet: about what an average one earns.
pub const FIRST_TRUST: f64 = 0.3;

// Analogy

/// The latest rows that are compared to judge how alike two parts are. More would cost time and change little.
pub const COMPARED_ROWS: usize = 12;
/// The most states that are kept as alike to one state, which bounds the swaps of a row.
pub const ALIKE_STATES: usize = 8;
/// The most rows that vote on one row's destination.
pub const VOTERS: usize = 16;
/// However dear errors are, a row is not added on a smaller chance than this, or rows would grow like all tuples.
pub const LEAST_CHANCE: f64 = 0.05;

// Density

/// A symbol is probed if the errors that one probe is expected to prevent cost this many MQs.
pub const WORTH_PROBING: f64 = 0.75;
/// A symbol of rank 2 or more is probed only while it has at most this many tuples for each live transition.
pub const TUPLES_PER_TRANSITION: u64 = 64;
/// The density of all symbols together counts like this many tuples of each one, which steadies early estimates.
pub const POOLING: f64 = 4.0;
/// However few dead rows have been seen, the next may be one. Otherwise the end of a long chain would try every state.
pub const DENSEST: f64 = 0.97;
/// Dead rows get a new look, with the columns found since, whenever RED has grown by this factor.
pub const REVIEW_GROWTH: usize = 2;

// Walks

/// At a lower price, a counterexample from the teacher costs less than finding and searching one.
pub const LEAST_PRICE: u64 = 8;
/// However dear an equivalence query is, no more fruitless walks than this come before it.
pub const MOST_PATIENCE: u64 = 1000;
/// The most steps in a walk. A longer one tends to forget its early errors.
pub const LONGEST_WALK: usize = 128;
/// The fewest walks in a batch, so that a request is worth its round trip.
pub const LEAST_BATCH: usize = 12;
/// If a smaller share of the walks fails, they grow, since each step tests one more transition.
pub const FEW_FAILING: f64 = 0.2;
/// If a larger share fails, they shrink, since short ones are cheaper to search.
pub const MANY_FAILING: f64 = 0.35;
/// Dead rows are tested only where transitions are live at least this often. Elsewhere nearly all such tests pass.
pub const DENSE: f64 = 0.4;
