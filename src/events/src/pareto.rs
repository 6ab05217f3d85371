//! The generalised Pareto law, fitted by maximum likelihood.
//!
//! With θ = shape / scale held fixed, the best scale has a closed form (Grimshaw, 1993), so the
//! search has one dimension. It runs over ln(1 + θ·largest), which may be any real number.

/// The likelihood grows without bound for shapes under -1.
const LEAST_SHAPE: f64 = -0.95;
const SEARCHED: (f64, f64) = (-12.0, 16.0);
/// Half the 95% point of χ² with one degree of freedom is 1.92. With a few dozen peaks, that
/// covers the truth only 92% of the time.
const LIKELIHOOD_DROP: f64 = 2.3;

/// The best law for one θ.
#[derive(Clone, Copy)]
struct Profile {
    place: f64,
    theta: f64,
    scale: f64,
    log_likelihood: f64,
}

pub struct Pareto {
    /// As shares of the largest.
    excesses: Vec<f64>,
    largest: f64,
    best: Profile,
}

impl Pareto {
    /// `excesses` are above zero.
    pub fn fit(mut excesses: Vec<f64>) -> Self {
        let largest = excesses.iter().copied().fold(0.0, f64::max);
        excesses.iter_mut().for_each(|excess| *excess /= largest);
        let at = |place: f64| profile(&excesses, place);
        let better =
            |a: Profile, b: Profile| if b.log_likelihood > a.log_likelihood { b } else { a };
        let mut best = (SEARCHED.0 as i32..SEARCHED.1 as i32)
            .step_by(2)
            .map(|place| at(place.into()))
            .fold(at(0.0), better);
        let mut reach = 1.0;
        while reach > 1e-4 {
            best = better(better(best, at(best.place - reach)), at(best.place + reach));
            reach /= 2.0;
        }
        Self { excesses, largest, best }
    }

    /// The share of the excesses that the law puts above this one.
    pub fn survival(&self, excess: f64) -> f64 {
        let Profile { theta, scale, .. } = self.best;
        (-(theta * excess / self.largest).max(-1.0).ln_1p() / (theta * scale)).exp()
    }

    /// The excess that one in `count` passes.
    pub fn level(&self, count: f64) -> f64 {
        self.largest * level(self.best.theta, self.best.scale, count)
    }

    /// The 95% profile-likelihood interval of that excess: its range over all the laws, and all
    /// the rates of peaks, whose likelihood is near enough to the best.
    pub fn interval(&self, count: f64) -> (f64, f64) {
        const STEPS: usize = 48;
        const ANGLES: usize = 16;
        let (first, last) = (self.edge(SEARCHED.0 - 2.0), self.edge(SEARCHED.1 + 2.0));
        let (mut low, mut high) =
            (self.level(count) / self.largest, self.level(count) / self.largest);
        for step in 0..=STEPS {
            let law = profile(&self.excesses, first + (last - first) * step as f64 / STEPS as f64);
            // What is left of the drop is shared between the logarithms of the scale and the rate.
            let radius = (2.0 * self.slack(law).max(0.0) / self.excesses.len() as f64).sqrt();
            for angle in 0..ANGLES {
                let (sine, cosine) =
                    (std::f64::consts::TAU * angle as f64 / ANGLES as f64).sin_cos();
                let (scale, rate) = (radius * cosine, radius * sine);
                let scale = law.scale * (scale + scale * scale / 6.0).exp();
                let found = level(law.theta, scale, count * (rate - rate * rate / 6.0).exp());
                (low, high) = (low.min(found), high.max(found));
            }
        }
        (self.largest * low, self.largest * high)
    }

    fn slack(&self, law: Profile) -> f64 {
        law.log_likelihood - self.best.log_likelihood + LIKELIHOOD_DROP
    }

    /// The last place on the way to `far` whose likelihood is near enough.
    fn edge(&self, mut far: f64) -> f64 {
        let mut near = self.best.place;
        for _ in 0..24 {
            let middle = near.midpoint(far);
            *(if self.slack(profile(&self.excesses, middle)) > 0.0 {
                &mut near
            } else {
                &mut far
            }) = middle;
        }
        near
    }
}

fn level(theta: f64, scale: f64, count: f64) -> f64 {
    (theta * scale * count.ln()).exp_m1() / theta
}

fn profile(excesses: &[f64], place: f64) -> Profile {
    // The formulas divide by θ. The exponential law at θ = 0 is as good as its neighbour.
    let theta = if place.abs() < 1e-6 { 1e-6 } else { place.exp_m1() };
    let product = |few: &[f64]| few.iter().map(|excess| 1.0 + theta * excess).product::<f64>();
    let logs: f64 = excesses.chunks(16).map(|few| product(few).ln()).sum();
    let count = excesses.len() as f64;
    let scale = (logs / count).max(LEAST_SHAPE) / theta;
    let log_likelihood = -count * scale.ln() - logs - logs / (theta * scale);
    Profile { place, theta, scale, log_likelihood }
}
