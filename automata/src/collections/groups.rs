//! Lists of values under small numbers, built once and stored flat.

use std::ops::Index;

/// For each key, its values in the order of their arrival.
#[derive(Clone, Debug)]
pub(crate) struct Groups<T> {
    starts: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Groups pairs whose keys are below `keys`.
    pub fn new(keys: usize, pairs: impl IntoIterator<Item = (usize, T)>) -> Self {
        let pairs: Vec<(usize, T)> = pairs.into_iter().collect();
        let mut starts = vec![0; keys + 1];
        for &(key, _) in &pairs {
            starts[key] += 1;
        }
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut values: Vec<T> = pairs.iter().map(|&(_, value)| value).collect();
        for &(key, value) in pairs.iter().rev() {
            starts[key] -= 1;
            values[starts[key]] = value;
        }
        Self { starts, values }
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.values[self.starts[key]..self.starts[key + 1]]
    }
}
