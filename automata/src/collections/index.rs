//! Typed indices, so that a state is never taken for a symbol or a tree.

/// Declares a 32-bit index type.
///
/// ```
/// arboracle_automata::index_type! {
///     /// A row of a table.
///     pub Row
/// }
/// assert_eq!(Row::at(7).index(), 7);
/// ```
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        impl $name {
            /// The item at `index`.
            ///
            /// # Panics
            /// If `index` is 2³² or more. Stated limits keep every collection far below that.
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
