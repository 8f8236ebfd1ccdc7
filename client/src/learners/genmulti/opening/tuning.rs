//! The opening's constants. They were chosen on generated sparse automata, and checked on real ones.

// When it runs

/// It asks two or three times as many EQs as the table does, which repays itself only up to this price.
pub const MOST_PRICE: u64 = 10;
/// The rules of the first member must have this width together. With less, the opening would often fail, and on a small
/// target that would be much of the cost.
pub const LEAST_WIDTH: usize = 28;
/// So many subtrees of the first member are swapped, to see whether the target is sparse.
pub const SWAPS: usize = 20;
/// In a sparse target, no more of the results than this are members.
pub const CHANCE_MEMBERS: usize = 2;
/// It starts with the allowance of one transition for so many rules of the first member, since large targets start slowly.
pub const RULES_PER_ADVANCE: usize = 16;
/// The MQs that the table takes to find where a transition leads, beside an EQ.
pub const TABLE_QUERIES: u64 = 5;
/// It ends once the hypothesis has so many times the rules of the first member, since merges are not keeping up then.
pub const MOST_GROWTH: usize = 32;
/// It ends once all rules that it has ever had hold so many children. That bounds its memory and its allowance.
pub const MOST_CHILDREN: usize = 1 << 21;
/// The most counterexamples that it leaves to the table. The later ones are much alike, and cost the table time for nothing.
pub const KEPT_EXAMPLES: usize = 16;

// Suspects

/// The latest rules that are compared with a changed one, for each state that they share with it.
pub const COMPARED_RULES: usize = 32;
/// A pair with lower odds waits for more members, which are cheaper than checks that mostly fail.
pub const LEAST_ODDS: f64 = 1.5;
/// A pair is merged at these odds. They are high since one wrong merge ends the opening, and since rules are not independent.
pub const SURE_ODDS: f64 = 10_000.0;
/// A large hypothesis needs these odds for each of its rules, since it has more merges ahead that must all be right.
pub const SURE_PER_RULE: f64 = 5.0;

// Checks

/// The latest uses of each state that are weighed as checks.
pub const WEIGHED_USES: usize = 16;
/// The most checks of one pair.
pub const MOST_CHECKS: usize = 4;
/// A check that passes doubles the odds, and multiplies them by this for each sibling of the hole and of its parent.
pub const SIBLING_WEIGHT: f64 = 10.0;
/// No more siblings than this count.
pub const MOST_SIBLINGS: usize = 4;
