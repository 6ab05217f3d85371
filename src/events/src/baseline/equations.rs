//! The normal equations of a small least-squares problem, solved by Cholesky's method.

pub struct NormalEquations {
    size: usize,
    /// Regressors this far apart never meet in one observation.
    band: usize,
    lower: Vec<f64>,
}

impl NormalEquations {
    pub fn new(size: usize, band: usize) -> Self {
        Self { size, band, lower: vec![0.0; size * size] }
    }

    /// Adds to the sum of the products of two regressors. The second must not be the later one.
    #[inline(always)]
    pub fn add(&mut self, i: usize, j: usize, product: f64) {
        self.lower[i * self.size + j] += product;
    }

    /// Drops each regressor that adds no more than `least` to those before it.
    pub fn factor(&mut self, least: f64) {
        let (size, lower) = (self.size, &mut self.lower);
        for i in 0..size {
            let first = (i + 1).saturating_sub(self.band);
            for j in first..=i {
                let known: f64 =
                    (first..j).map(|k| lower[i * size + k] * lower[j * size + k]).sum();
                let rest = lower[i * size + j] - known;
                // The diagonal holds reciprocals, so that zero stands for a dropped regressor.
                lower[i * size + j] = match (i == j, rest > least) {
                    (true, true) => rest.sqrt().recip(),
                    (true, false) => 0.0,
                    (false, _) => rest * lower[j * size + j],
                };
            }
        }
    }

    /// Turns the right-hand side into the coefficients, once the equations are factored.
    pub fn solve(&self, side: &mut [f64]) {
        let at = |i: usize, j: usize| self.lower[i * self.size + j];
        for i in 0..self.size {
            let known: f64 =
                ((i + 1).saturating_sub(self.band)..i).map(|k| at(i, k) * side[k]).sum();
            side[i] = (side[i] - known) * at(i, i);
        }
        for i in (0..self.size).rev() {
            let known: f64 =
                (i + 1..self.size.min(i + self.band)).map(|k| at(k, i) * side[k]).sum();
            side[i] = (side[i] - known) * at(i, i);
        }
    }
}
