//! A spread that changes slowly.

use visiplex_runtime::{Result, collected, filled};

use super::spline::{Block, Shape, Spline, parts};
use crate::stats::{deviation, mean, robust_scale};

/// n times the variance of the logarithm of `robust_scale`, over n Gaussian samples.
pub const SCALE_VARIANCE: f64 = 0.7;

pub struct Spread {
    /// For each sample. Their geometric mean is 1.
    pub factors: Vec<f64>,
    /// The standard deviation of their logarithms.
    pub change: f64,
    pub parameters: usize,
}

impl Spread {
    /// None unless it clearly changes. `memory` is the share of a residual that the next one keeps.
    /// No block's scale counts as less than `least`.
    pub fn fit(times: &[f64], residuals: &[f64], memory: f64, least: f64) -> Result<Option<Self>> {
        let len = residuals.len() - 1;
        if len < 96 {
            return Ok(None);
        }
        // What the previous sample does not predict is nearly independent.
        let innovations = collected(residuals.windows(2).map(|pair| pair[1] - memory * pair[0]))?;
        let block = |part: crate::Span| Block {
            time: mean(&times[part.clone()]),
            weight: part.len() as f64,
            value: robust_scale(&innovations[part]).max(least).ln(),
        };
        let blocks: Vec<_> = parts(0..len, len / (len / 48).clamp(8, 32)).map(block).collect();
        // Where calm and wild spells alternate, the blocks scatter more than theory says.
        let richest = Spline::richest(&blocks);
        let scatter = richest.misfit(&blocks) / (blocks.len() - richest.shape.parameters()) as f64;
        let spline = match Spline::best(&blocks, scatter.max(SCALE_VARIANCE)) {
            Spline { shape: Shape::Constant, .. } => return Ok(None),
            // A steady change is seldom straight in logarithms, and p-values feel a few per cent.
            Spline { shape: Shape::Line, .. } => Spline::fit(&blocks, Shape::Cubics(1)),
            spline => spline,
        };
        let mut factors = filled(times.len(), 0.0)?;
        spline.add_to(times, &mut factors);
        // The curve may not run far beyond its blocks, as a cubic would across a gap.
        let values = blocks.iter().map(|block| block.value);
        let (low, high) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        factors.iter_mut().for_each(|factor| *factor = factor.max(low - 0.2).min(high + 0.2));
        let (centre, change) = (mean(&factors), deviation(&factors));
        factors.iter_mut().for_each(|factor| *factor = (*factor - centre).exp());
        Ok(Some(Self { factors, change, parameters: spline.shape.parameters() }))
    }
}
