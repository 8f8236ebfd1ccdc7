//! What each kind of wrong guess is expected to cost, in membership queries.

use crate::learners::genmulti::guessing::tuning::{
    ERROR_SCALE, MISSED_SCALE, TWIN_BASE, TWIN_SCALE, TWIN_USES,
};

#[derive(Clone, Copy)]
pub struct Losses {
    /// A wrong destination.
    pub error: f64,
    /// An old state in place of a new one.
    pub missed_state: f64,
    /// A new state in place of an old one.
    pub twin: f64,
}

impl Losses {
    /// The losses if finding an error costs so much, and an average state is a child in so many rules.
    pub fn new(error_cost: f64, uses: f64) -> Self {
        Self {
            error: 1.0 + (error_cost - 1.0) * ERROR_SCALE,
            missed_state: 1.0 + (error_cost - 1.0) * MISSED_SCALE,
            twin: TWIN_BASE + TWIN_SCALE * error_cost + TWIN_USES * uses,
        }
    }
}
