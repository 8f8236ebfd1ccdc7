//! A binary heap whose order is passed to each call, since comparing trees needs their store.

use smallvec::SmallVec;

/// Most heaps never hold a second value.
#[derive(Clone, Debug)]
pub(crate) struct Heap<T>(SmallVec<[T; 1]>);

impl<T> Heap<T> {
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    pub fn least(&self) -> Option<&T> {
        self.0.first()
    }

    /// Adds a value, and says whether it is the least now.
    pub fn push(&mut self, value: T, less: impl Fn(&T, &T) -> bool) -> bool {
        let mut at = self.0.len();
        self.0.push(value);
        let values = self.0.as_mut_slice();
        while at > 0 && less(&values[at], &values[(at - 1) / 2]) {
            values.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
        at == 0
    }

    /// Drops the least value, which must exist.
    pub fn pop(&mut self, less: impl Fn(&T, &T) -> bool) {
        self.0.swap_remove(0);
        let values = self.0.as_mut_slice();
        let mut at = 0;
        while let Some(left) = values.get(2 * at + 1) {
            let child =
                2 * at + 1 + usize::from(values.get(2 * at + 2).is_some_and(|right| less(right, left)));
            if !less(&values[child], &values[at]) {
                break;
            }
            values.swap(at, child);
            at = child;
        }
    }
}
