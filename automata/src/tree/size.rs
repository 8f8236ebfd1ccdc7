//! Sizes of trees that are never unfolded.

use std::ops::Add;

/// A number of nodes. It is exact below [`HUGE`](Self::HUGE), where it saturates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size(u128);

impl Size {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    /// Too many nodes to count, but still a tree.
    pub const HUGE: Self = Self(u128::MAX - 1);
    /// No tree at all.
    pub const NEVER: Self = Self(u128::MAX);

    /// The size, or the largest `u32` if it is larger.
    pub fn clamped(self) -> u32 {
        self.0.try_into().unwrap_or(u32::MAX)
    }

    /// What is left of a tree when a part is cut out, as far as both sizes are exact.
    pub fn without(self, part: Self) -> Self {
        if self < Self::HUGE { Self(self.0 - part.0) } else { self }
    }
}

impl From<u32> for Size {
    fn from(nodes: u32) -> Self {
        Self(nodes.into())
    }
}

impl Add for Size {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0)).min(Self::HUGE).max(self).max(other)
    }
}
