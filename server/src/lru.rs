//! A cache that is bounded by the size of its values.

use std::hash::Hash;

use hashlink::LinkedHashMap;
use parking_lot::Mutex;

/// Drops the least recently used values once the weights pass the capacity. The newest value always stays.
pub(crate) struct Lru<V, K = i64> {
    capacity: usize,
    inner: Mutex<Inner<V, K>>,
}

struct Inner<V, K> {
    values: LinkedHashMap<K, (V, usize)>,
    weight: usize,
}

impl<V, K: Eq + Hash> Lru<V, K> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, inner: Mutex::new(Inner { values: LinkedHashMap::new(), weight: 0 }) }
    }

    pub fn get(&self, key: K) -> Option<V>
    where
        V: Clone,
    {
        self.inner.lock().values.to_back(&key).map(|(value, _)| value.clone())
    }

    pub fn take(&self, key: K) -> Option<V> {
        let mut inner = self.inner.lock();
        let (value, weight) = inner.values.remove(&key)?;
        inner.weight -= weight;
        Some(value)
    }

    pub fn insert(&self, key: K, value: V, weight: usize) {
        // Declared first, so that large values are freed after the lock is released.
        let mut evicted = Vec::new();
        let mut inner = self.inner.lock();
        inner.weight += weight;
        let mut old = inner.values.insert(key, (value, weight));
        loop {
            if let Some((value, weight)) = old {
                inner.weight -= weight;
                evicted.push(value);
            }
            if inner.weight <= self.capacity || inner.values.len() == 1 {
                break;
            }
            old = inner.values.pop_front().map(|(_, entry)| entry);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_goes_first() {
        let cache = Lru::new(10);
        cache.insert(1, 'a', 4);
        cache.insert(2, 'b', 4);
        cache.insert(2, 'c', 5);
        assert_eq!(cache.get(1), Some('a'));
        cache.insert(3, 'd', 4);
        assert_eq!([1, 2, 3].map(|run| cache.get(run)), [Some('a'), None, Some('d')]);
        cache.insert(4, 'e', 99);
        assert_eq!([1, 3, 4].map(|run| cache.take(run)), [None, None, Some('e')]);
    }
}
