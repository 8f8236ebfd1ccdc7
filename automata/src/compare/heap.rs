//! A binary heap whose order is passed to each call, since comparing trees needs their store.

#[derive(Clone, Debug)]
pub(super) struct Heap<T>(Vec<T>);

impl<T> Heap<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn least(&self) -> Option<&T> {
        self.0.first()
    }

    /// Adds a value, and says whether it is the least now.
    pub fn push(&mut self, value: T, less: impl Fn(&T, &T) -> bool) -> bool {
        if self.0.capacity() == 0 {
            // Most heaps never hold a second value.
            self.0.reserve_exact(1);
        }
        let mut at = self.0.len();
        self.0.push(value);
        while at > 0 && less(&self.0[at], &self.0[(at - 1) / 2]) {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
        at == 0
    }

    /// Drops the least value, which must exist.
    pub fn pop(&mut self, less: impl Fn(&T, &T) -> bool) {
        self.0.swap_remove(0);
        let mut at = 0;
        while let Some(left) = self.0.get(2 * at + 1) {
            let child =
                2 * at + 1 + usize::from(self.0.get(2 * at + 2).is_some_and(|right| less(right, left)));
            if !less(&self.0[child], &self.0[at]) {
                break;
            }
            self.0.swap(at, child);
            at = child;
        }
    }
}
