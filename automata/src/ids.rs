//! Typed indices, so that a state is never taken for a symbol or a tree.

/// Declares a 32-bit index type.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        impl $name {
            /// The item at `index`. Stated limits keep every collection far below 2³² items.
            #[inline]
            $visibility fn at(index: usize) -> Self {
                Self(u32::try_from(index).expect("a collection holds fewer than 2^32 items"))
            }

            /// The position of this item in its collection.
            #[inline]
            $visibility fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type! {
    /// A symbol of an [`Alphabet`](crate::Alphabet). Symbols are ordered by their numbers.
    pub Symbol
}

index_type! {
    /// A state of an automaton.
    pub State
}

index_type! {
    /// A left-hand side that a [`Dfta`](crate::Dfta) has met. It keeps its number when its target changes.
    pub RuleId
}

index_type! {
    /// A tree in a [`Forest`](crate::Forest), or a node of a [`Batch`](crate::Batch).
    pub Tree
}

index_type! {
    /// A tree with one hole, in a [`Forest`](crate::Forest).
    pub Context
}
