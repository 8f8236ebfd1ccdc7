//! Adding up charges.

use std::ops::{Add, AddAssign};

use crate::v1::Counts;

impl Counts {
    /// Where every count saturates: the largest value that a database's 64-bit integer holds.
    pub const MAX: u64 = i64::MAX as u64;
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |a: u64, b: u64| a.saturating_add(b).min(Self::MAX);
        Self {
            mq: sum(self.mq, other.mq),
            mq_nodes: sum(self.mq_nodes, other.mq_nodes),
            eq: sum(self.eq, other.eq),
            samples: sum(self.samples, other.samples),
            requests: sum(self.requests, other.requests),
            cost: sum(self.cost, other.cost),
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
