//! Logistic regression that learns from one outcome at a time, as an extended Kalman filter.

use super::tuning::{DRIFT, UNCERTAINTY};

/// Predicts the chance of a success from `N` features. It moves a weight most while it is least sure of it.
pub struct Regression<const N: usize> {
    weights: [f64; N],
    covariance: [[f64; N]; N],
}

impl<const N: usize> Regression<N> {
    /// The first feature should be constant. Its weight starts out the least certain.
    pub fn new(weights: [f64; N]) -> Self {
        let mut covariance = [[0.0; N]; N];
        (0..N).for_each(|i| covariance[i][i] = if i == 0 { 1.0 } else { UNCERTAINTY });
        Self { weights, covariance }
    }

    pub fn chance(&self, features: &[f64; N]) -> f64 {
        // `libm` gives the same result on every machine, so the counts are the same too.
        1.0 / (1.0 + libm::exp(-dot(&self.weights, features)))
    }

    pub fn learn(&mut self, features: &[f64; N], success: bool) {
        let chance = self.chance(features);
        let error = f64::from(success) - chance;
        // A surprise counts as more than its tiny variance, or it would throw the weights far off.
        let precision = (chance * (1.0 - chance)).max(error * error / 4.0);
        let gain = self.covariance.map(|row| dot(&row, features));
        let scale = 1.0 / (1.0 + precision * dot(&gain, features));
        for (i, row) in self.covariance.iter_mut().enumerate() {
            self.weights[i] += gain[i] * scale * error;
            (0..N).for_each(|j| row[j] -= gain[i] * gain[j] * scale * precision);
            row[i] += DRIFT;
        }
    }
}

fn dot<const N: usize>(left: &[f64; N], right: &[f64; N]) -> f64 {
    left.iter().zip(right).map(|(l, r)| l * r).sum()
}
