//! Smooth curves through the means of short blocks of samples.

use super::equations::NormalEquations;
use crate::Span;
use crate::stats::mean;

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
    let mut start = span.start;
    (1..count + 1).map(move |part| {
        let end = span.start + part * span.len() / count;
        std::mem::replace(&mut start, end)..end
    })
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
    pieces: Vec<Piece>,
    coefficients: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Piece {
    /// The time of its first block, and the number of that block.
    origin: f64,
    first: usize,
    /// The reciprocal of its length, and that length against the mean.
    per_time: f64,
    width: f64,
}

impl Spline {
    /// Each piece gets equally many blocks.
    pub fn fit(blocks: &[Block], shape: Shape) -> Self {
        let count = if let Shape::Cubics(pieces) = shape { pieces } else { 1 };
        let knot = |number: usize| number * (blocks.len() - 1) / count;
        let length = |from: usize, to: usize| (blocks[to].time - blocks[from].time).max(1e-9);
        let usual = length(0, blocks.len() - 1) / count as f64;
        let piece = |number: usize| {
            let (first, length) = (knot(number), length(knot(number), knot(number + 1)));
            Piece {
                origin: blocks[first].time,
                first,
                per_time: length.recip(),
                width: length / usual,
            }
        };
        let pieces = (0..count).map(piece).collect();
        let mut spline = Self { shape, pieces, coefficients: vec![0.0; 2 * count + 2] };
        let mut equations = NormalEquations::new(2 * count + 2, 4);
        for number in 0..count {
            let (mut products, mut sums) = ([[0.0; 4]; 4], [0.0; 4]);
            for (block, basis) in spline.bases(blocks, number) {
                for i in 0..4 {
                    sums[i] += block.weight * block.value * basis[i];
                    (0..4).for_each(|j| products[i][j] += block.weight * basis[i] * basis[j]);
                }
            }
            for i in 0..4 {
                spline.coefficients[2 * number + i] += sums[i];
                (0..=i).for_each(|j| equations.add(2 * number + i, 2 * number + j, products[i][j]));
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
            let cost = cost(&spline);
            if cost < least {
                (least, best) = (cost, spline);
            }
        }
        best
    }

    /// The weighted sum of squared residuals, over the blocks that it was fitted to.
    pub fn misfit(&self, blocks: &[Block]) -> f64 {
        let of_piece = |number: usize| {
            let own = &self.coefficients[2 * number..][..4];
            let square = |(block, basis): (&Block, [f64; 4])| {
                let fitted: f64 = (0..4).map(|i| own[i] * basis[i]).sum();
                block.weight * (block.value - fitted).powi(2)
            };
            self.bases(blocks, number).map(square).sum::<f64>()
        };
        (0..self.pieces.len()).map(of_piece).sum()
    }

    /// Adds the curve at these rising times to `sums`.
    pub fn add_to(&self, times: &[f64], sums: &mut [f64]) {
        let mut start = 0;
        for (piece, &Piece { origin, per_time, width, .. }) in self.pieces.iter().enumerate() {
            let next = self.pieces.get(piece + 1).map_or(f64::INFINITY, |next| next.origin);
            let end = times.partition_point(|&time| time < next);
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

    /// The blocks of one piece, each with the weights of that piece's four coefficients.
    #[inline(always)]
    fn bases<'a>(
        &self,
        blocks: &'a [Block],
        number: usize,
    ) -> impl Iterator<Item = (&'a Block, [f64; 4])> + use<'a> {
        let (Piece { origin, first, per_time, width }, shape) = (self.pieces[number], self.shape);
        let end = self.pieces.get(number + 1).map_or(blocks.len(), |next| next.first);
        blocks[first..end]
            .iter()
            .map(move |block| (block, shape.basis((block.time - origin) * per_time, width)))
    }
}
