//! Merges runs into events, computing only those that could matter.
//!
//! A run that gets past a peak belongs to a peak at least as high as all between them. Those form
//! a chain, each overtopping the last. Chains from different peaks soon join, so remembering the
//! furthest run of each makes the whole search linear at worst.

use std::iter::successors;

use visiplex_runtime::{Result, Run};

use crate::terrain::Terrain;
use crate::{Height, Ranking, Side, Sight, Span, zeros};

/// Samples that belong together.
#[derive(Clone, PartialEq)]
pub struct Event {
    /// Its samples.
    pub span: Span,
    /// Its highest peak, the earliest of equals.
    pub peak: usize,
    /// The last earlier sample that is at least as high.
    pub highest_since: Option<usize>,
}

/// The bounds of a run. Zeros mean "not computed".
type Bounds = [u32; 2];
const UNKNOWN: Bounds = [0, 0];

const PEAKS_PER_TASK: usize = 8;

/// The events of one series, found on demand.
pub struct Events<'a, H> {
    pub(crate) terrain: Terrain<'a, H>,
    pub(crate) run: Run<'a>,
    /// Each peak's own run, or an empty one just after it.
    runs: Vec<Bounds>,
    /// For the chain on each side of each peak, the run that gets furthest the other way.
    furthest: [Vec<Bounds>; 2],
}

impl<'a, H: Height> Events<'a, H> {
    /// `heights` has no missing values, and `sight` describes its graph.
    pub fn new(heights: &'a [H], sight: Sight<'a>, run: Run<'a>) -> Result<Self> {
        let terrain = Terrain::new(heights, sight)?;
        let unknown = || zeros(terrain.peaks.len());
        Ok(Self { runs: unknown()?, furthest: [unknown()?, unknown()?], terrain, run })
    }

    /// The events that hold any of these rising `samples`.
    pub fn holding(&mut self, samples: impl Iterator<Item = usize>) -> Result<Vec<Event>> {
        let (mut found, mut done) = (Vec::new(), 0);
        for at in samples {
            self.run.check()?;
            if at >= done {
                let (span, event) = self.around(at)?;
                done = span.end;
                found.extend(event);
            }
        }
        Ok(found)
    }

    /// The event that holds a sample with its span, or else a span around it that no event touches.
    pub(crate) fn around(&mut self, at: usize) -> Result<(Span, Option<Event>)> {
        let mut span = at..at + 1;
        while let Some(run) = self.across(span.start, [Side::After, Side::Before])? {
            span.start = run.start;
        }
        while let Some(run) = self.across(span.end, [Side::Before, Side::After])? {
            span.end = run.end;
        }
        let inside = self.terrain.peak_from(span.start)..self.terrain.peak_from(span.end);
        let places = self.terrain.peaks[inside.clone()].iter().map(|&place| place as usize);
        let Some(peak) = Ranking::by_height(self.terrain.heights).best(places) else {
            let (before, after) = (self.beside(at, Side::Before)?, self.beside(at, Side::After)?);
            let next_peak = self.terrain.peaks.get(inside.end).map(|&place| place as usize);
            let last_peak = inside.end.checked_sub(1).map(|peak| self.terrain.place(peak));
            let start = before.end.max(last_peak.map_or(0, |place| place + 1));
            return Ok((start..after.start.min(next_peak.unwrap_or(usize::MAX)), None));
        };
        let [start, end] = self.runs[inside.start];
        let event = (span.len() > 1 || start < end).then(|| Event {
            span: span.clone(),
            peak,
            highest_since: self.terrain.highest_since(peak),
        });
        Ok((span, event))
    }

    /// A run that holds both the sample `cut` and the one before it, from the first side with one.
    fn across(&mut self, cut: usize, sides: [Side; 2]) -> Result<Option<Span>> {
        for side in sides {
            let run = self.beside(cut, side)?;
            if run.start < cut && cut < run.end {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Of the peaks on one side, the run that comes nearest to `cut` or passes it furthest.
    fn beside(&mut self, cut: usize, side: Side) -> Result<Span> {
        let (next, len) = (self.terrain.peak_from(cut), self.terrain.heights.len());
        match side {
            Side::Before if next == 0 => Ok(0..0),
            Side::Before => self.furthest(next - 1, side),
            Side::After if next == self.runs.len() => Ok(len..len),
            Side::After => self.furthest(next, side),
        }
    }

    fn furthest(&mut self, peak: usize, side: Side) -> Result<Span> {
        let mut chain = Vec::new();
        let mut best = UNKNOWN;
        for link in successors(Some(peak), |&link| self.terrain.overtopping(link, side)) {
            self.run.check()?;
            best = self.furthest[side as usize][link];
            if best != UNKNOWN {
                break;
            }
            chain.push(link);
        }
        self.compute_runs(&chain)?;
        for &link in chain.iter().rev() {
            let own = self.runs[link];
            let is_further = match side {
                Side::Before => own[1] > best[1],
                Side::After => own[0] < best[0],
            };
            if best == UNKNOWN || is_further {
                best = own;
            }
            self.furthest[side as usize][link] = best;
        }
        Ok(best[0] as usize..best[1] as usize)
    }

    fn compute_runs(&mut self, peaks: &[usize]) -> Result<()> {
        let new: Vec<_> =
            peaks.iter().copied().filter(|&peak| self.runs[peak] == UNKNOWN).collect();
        let found = self.run.map(new.chunks(PEAKS_PER_TASK), |peaks| {
            let places: Vec<_> = peaks.iter().map(|&peak| self.terrain.place(peak)).collect();
            let views = self.terrain.views(&places)?;
            let run = |(at, view)| self.terrain.run(at, view).unwrap_or(at + 1..at + 1);
            Ok(places.into_iter().zip(views).map(run).collect::<Vec<_>>())
        })?;
        for (peak, run) in new.into_iter().zip(found.into_iter().flatten()) {
            self.runs[peak] = [run.start as u32, run.end as u32];
        }
        Ok(())
    }
}
