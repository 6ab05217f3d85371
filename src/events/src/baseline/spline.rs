//! Smooth curves through the means of short blocks of samples.

use crate::Span;
use crate::stats::{NormalEquations, mean};

/// The mean of some consecutive samples.
#[derive(Clone, Copy)]
pub struct Block {
    pub time: f64,
    pub value: f64,
    pub weight: f64,
}

/// Cuts `span` into nearly equal parts of at least `size` samples.
pub fn parts(span: Span, size: usize) -> impl Iterator<Item = Span> {
    let count = (span.len() / size).max(1);
    let edge = move |part: usize| span.start + part * span.len() / count;
    (0..count).map(move |part| edge(part)..edge(part + 1))
}

/// Samples count for less where the `spread` is wide.
pub fn blocks(
    times: &[f64],
    values: &[f64],
    spread: Option<&[f64]>,
    span: Span,
    size: usize,
) -> Vec<Block> {
    let block = |part: Span| Block {
        time: mean(&times[part.clone()]),
        value: mean(&values[part.clone()]),
        weight: part.len() as f64
            / spread.map_or(1.0, |spread| spread[part.start.midpoint(part.end)].powi(2)),
    };
    parts(span, size).map(block).collect()
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Shape {
    Constant,
    Line,
    /// So many cubics, joined with equal values and slopes.
    Cubics(usize),
}

impl Shape {
    pub fn parameters(self) -> usize {
        match self {
            Self::Constant => 1,
            Self::Line => 2,
            Self::Cubics(pieces) => 2 * pieces + 2,
        }
    }

    /// The shapes that so many blocks can bear, the plainest first.
    pub fn all(blocks: usize) -> impl Iterator<Item = Self> {
        let cubics = [1, 2, 4, 8, 16].map(Self::Cubics);
        let bearable = move |shape: &Self| 2 * shape.parameters() <= blocks;
        [Self::Constant].into_iter().chain([Self::Line].into_iter().chain(cubics).filter(bearable))
    }

    /// What a shape must gain, in noise variances, before it is believed. The first step away
    /// from a constant, and that from a line, each cost extra.
    fn penalty(self) -> f64 {
        let parameters = self.parameters();
        (4 * parameters + 8 * parameters.min(3)) as f64
    }

    /// The weights of the value and the slope at each end of a piece, at `u` from 0 to 1.
    #[inline(always)]
    fn basis(self, u: f64, width: f64) -> [f64; 4] {
        let v = 1.0 - u;
        match self {
            Self::Constant => [1.0, 0.0, 0.0, 0.0],
            Self::Line => [v, 0.0, u, 0.0],
            Self::Cubics(_) => [
                v * v * (1.0 + 2.0 * u),
                width * u * v * v,
                u * u * (1.0 + 2.0 * v),
                -width * u * u * v,
            ],
        }
    }
}

/// A least-squares cubic Hermite spline, or a plainer shape.
pub struct Spline {
    pub shape: Shape,
    knots: Vec<f64>,
    coefficients: Vec<f64>,
}

impl Spline {
    /// Each piece gets equally many blocks.
    pub fn fit(blocks: &[Block], shape: Shape) -> Self {
        let pieces = if let Shape::Cubics(pieces) = shape { pieces } else { 1 };
        let knots =
            (0..=pieces).map(|knot| blocks[knot * (blocks.len() - 1) / pieces].time).collect();
        let mut spline = Self { shape, knots, coefficients: vec![0.0; 2 * pieces + 2] };
        let mut equations = NormalEquations::new(2 * pieces + 2);
        for block in blocks {
            let (first, basis) = spline.basis(block.time);
            equations.add(first, &basis, block.weight);
            for (sum, term) in spline.coefficients[first..].iter_mut().zip(basis) {
                *sum += block.weight * block.value * term;
            }
        }
        equations
            .factor(1e-9 * blocks.iter().map(|block| block.weight).fold(f64::INFINITY, f64::min));
        equations.solve(&mut spline.coefficients);
        spline
    }

    /// The most flexible shape that the blocks can bear.
    pub fn richest(blocks: &[Block]) -> Self {
        Self::fit(blocks, Shape::all(blocks.len()).last().unwrap_or(Shape::Constant))
    }

    /// The plainest shape that explains the blocks. `noise` is the variance at a weight of 1.
    pub fn best(blocks: &[Block], noise: f64) -> Self {
        let cost = |spline: &Self| spline.misfit(blocks) + noise * spline.shape.penalty();
        let mut best = Self::fit(blocks, Shape::Constant);
        let mut least = cost(&best);
        for shape in Shape::all(blocks.len()).skip(1) {
            if noise * shape.penalty() >= least {
                break;
            }
            let spline = Self::fit(blocks, shape);
            if cost(&spline) < least {
                (least, best) = (cost(&spline), spline);
            }
        }
        best
    }

    /// The weighted sum of squared residuals.
    pub fn misfit(&self, blocks: &[Block]) -> f64 {
        let square = |block: &Block| {
            let (first, basis) = self.basis(block.time);
            block.weight * (block.value - self.combine(first, basis)).powi(2)
        };
        blocks.iter().map(square).sum()
    }

    /// Adds the curve at these rising times to `sums`.
    pub fn add_to(&self, times: &[f64], sums: &mut [f64]) {
        let (mut start, pieces) = (0, self.knots.len() - 1);
        for piece in 0..pieces {
            let is_before_end = |&time: &f64| piece + 1 == pieces || time < self.knots[piece + 1];
            let end = times.partition_point(is_before_end);
            let (origin, per_time, width) = self.piece(piece);
            let [a, b, c, d] = self.powers(piece, width);
            for (sum, time) in sums[start..end].iter_mut().zip(&times[start..end]) {
                let u = (time - origin) * per_time;
                *sum += a + u * (b + u * (c + u * d));
            }
            start = end;
        }
    }

    /// The coefficients of 1, u, u² and u³ within a piece.
    fn powers(&self, piece: usize, width: f64) -> [f64; 4] {
        let at = |k: usize| self.coefficients[2 * piece + k];
        let (rise, first, last) = (at(2) - at(0), width * at(1), width * at(3));
        match self.shape {
            Shape::Constant => [at(0), 0.0, 0.0, 0.0],
            Shape::Line => [at(0), rise, 0.0, 0.0],
            Shape::Cubics(_) => {
                [at(0), first, 3.0 * rise - 2.0 * first - last, first + last - 2.0 * rise]
            }
        }
    }

    /// Where a piece starts, the reciprocal of its length, and that length against the mean.
    fn piece(&self, piece: usize) -> (f64, f64, f64) {
        let pieces = self.knots.len() - 1;
        let length = (self.knots[piece + 1] - self.knots[piece]).max(1e-9);
        let usual = (self.knots[pieces] - self.knots[0]).max(1e-9) / pieces as f64;
        (self.knots[piece], length.recip(), length / usual)
    }

    /// The first coefficient that matters at a time, and the weights of the four from there.
    fn basis(&self, time: f64) -> (usize, [f64; 4]) {
        let piece = self.knots[1..self.knots.len() - 1].partition_point(|&knot| knot <= time);
        let (origin, per_time, width) = self.piece(piece);
        (2 * piece, self.shape.basis((time - origin) * per_time, width))
    }

    fn combine(&self, first: usize, basis: [f64; 4]) -> f64 {
        self.coefficients[first..]
            .iter()
            .zip(basis)
            .map(|(coefficient, term)| coefficient * term)
            .sum()
    }
}
