//! A smooth trend within each stretch between level shifts.

use visiplex_runtime::{Result, collected, filled};

use super::spline::{Block, Shape, Spline, blocks};
use super::{add, divide, shifts};
use crate::Span;
use crate::stats::{robust_scale, variance_and_memory};

pub struct Trend {
    /// Its value at each sample.
    pub curve: Vec<f64>,
    sections: Vec<(Span, Shape)>,
}

/// Blocks are long enough to average out a short event, and few enough to fit quickly.
fn block_size(len: usize) -> usize {
    (len / 8).clamp(1, 8).max((len / 64).min(16)).max(len / 256)
}

impl Trend {
    /// One curve over the whole record, or the nearest that it can bear.
    pub fn of_shape(times: &[f64], values: &[f64], shape: Shape) -> Result<Self> {
        let whole = 0..values.len();
        Self::new(times, values, None, std::slice::from_ref(&whole), |blocks| {
            let bearable = Shape::all(blocks.len() / 2).filter(|&other| other <= shape);
            Spline::fit(blocks, bearable.last().unwrap_or(Shape::Constant))
        })
    }

    /// The level shifts, and between them the plainest curves that explain the values.
    pub fn fit(
        times: &[f64],
        values: &[f64],
        spread: Option<&[f64]>,
        resolution: f64,
    ) -> Result<Self> {
        let sections = shifts::sections(times, values, spread, block_size(values.len()));
        // What the most flexible curve leaves is noise, and tells how much a curve gains by luck.
        let flexible = Self::new(times, values, spread, &sections, Spline::richest)?;
        let mut clipped =
            collected(values.iter().zip(&flexible.curve).map(|(value, fit)| value - fit))?;
        let (variance, memory) = clip(&mut clipped, spread, resolution);
        let size = block_size(values.len());
        let left = blocks(times, &clipped, spread, 0..values.len(), size);
        let freedom = left.len().saturating_sub(flexible.parameters()).max(1);
        let scatter = left.iter().map(|block| block.weight * block.value.powi(2)).sum::<f64>()
            / freedom as f64;
        let noise = scatter.max(variance * (1.0 + memory) / (1.0 - memory));
        add(&mut clipped, &flexible.curve, 1.0);
        drop(flexible);
        Self::new(times, &clipped, spread, &sections, |blocks| Spline::best(blocks, noise))
    }

    fn new(
        times: &[f64],
        values: &[f64],
        spread: Option<&[f64]>,
        spans: &[Span],
        fit: impl Fn(&[Block]) -> Spline,
    ) -> Result<Self> {
        let mut curve = filled(values.len(), 0.0)?;
        let section = |span: &Span| {
            let spline =
                fit(&blocks(times, values, spread, span.clone(), block_size(values.len())));
            spline.add_to(&times[span.clone()], &mut curve[span.clone()]);
            (span.clone(), spline.shape)
        };
        let sections = spans.iter().map(section).collect();
        Ok(Self { curve, sections })
    }

    /// Adds what the same shapes can explain of `residuals`.
    pub fn refit(&mut self, times: &[f64], residuals: &[f64], spread: Option<&[f64]>) {
        for (span, shape) in &self.sections {
            let blocks =
                blocks(times, residuals, spread, span.clone(), block_size(residuals.len()));
            Spline::fit(&blocks, *shape)
                .add_to(&times[span.clone()], &mut self.curve[span.clone()]);
        }
    }

    /// Whether a random walk would leave residuals with this much memory: the idea of Dickey and
    /// Fuller's test. Around p parameters, n(1 - ρ) of a walk is about 5p.
    pub fn is_spurious(&self, memory: f64) -> bool {
        let (len, parameters) = (self.curve.len() as f64, self.parameters() as f64);
        let critical = 5.0 * parameters + 12.0 * parameters.sqrt() + 15.0;
        len * (1.0 - memory) < critical.min(0.75 * len)
    }

    pub fn parameters(&self) -> usize {
        self.sections.iter().map(|(_, shape)| shape.parameters()).sum()
    }

    pub fn shape(&self) -> Shape {
        self.sections[0].1
    }

    /// 0 if it is flat between its shifts, 1 if straight, and 2 if curved.
    pub fn degree(&self) -> u8 {
        self.sections
            .iter()
            .map(|(_, shape)| shape.parameters().min(3) as u8 - 1)
            .max()
            .unwrap_or(0)
    }

    pub fn shifts(&self) -> usize {
        self.sections.len() - 1
    }
}

/// Limits the pull of outliers on a fit, as Huber's loss does. Returns the variance and the memory
/// of what is left, with the spread divided out.
pub fn clip(residuals: &mut [f64], spread: Option<&[f64]>, resolution: f64) -> (f64, f64) {
    divide(residuals, spread);
    let limit = 2.5 * robust_scale(residuals).max(resolution);
    residuals.iter_mut().for_each(|residual| *residual = residual.max(-limit).min(limit));
    let measured = variance_and_memory(residuals);
    residuals
        .iter_mut()
        .zip(spread.unwrap_or_default())
        .for_each(|(residual, factor)| *residual *= factor);
    measured
}
