//! Merges runs into events, computing only those that could matter.
//!
//! A run that gets past a peak belongs to a peak at least as high as all between them. Those form
//! a chain, each overtopping the last. Chains from different peaks soon join, so remembering the
//! furthest run of each makes the whole search linear at worst.

use visiplex_runtime::{Result, Run};

use super::{Peaks, Side};
use crate::{Ranking, Span, push, zeros};

/// Samples that belong together.
#[derive(Clone, PartialEq)]
pub struct Event {
    /// Its samples.
    pub span: Span,
    /// Its highest peak, the earliest of equals.
    pub peak: usize,
}

/// The bounds of a run. Zeros mean "not computed".
type Bounds = [u32; 2];
const UNKNOWN: Bounds = [0, 0];

/// This many links of a chain are asked one by one whether they reach a sample, which spares most
/// of their views. The rest is searched once and for all.
const SHORT_CHAIN: usize = 64;
const PEAKS_PER_TASK: usize = 32;

/// The events of one series, found on demand.
pub struct Events<'a> {
    pub peaks: &'a Peaks<'a>,
    pub run: Run<'a>,
    /// Rising samples that are events of their own, wherever they lie.
    pub apart: &'a [usize],
    /// Each peak's own run, or an empty one just after it.
    runs: Vec<Bounds>,
    /// For the chain on each side of each peak, the run that gets furthest the other way.
    furthest: [Vec<Bounds>; 2],
    /// The next link of each of those chains, plus 2. It is 1 at the end, and 0 if not computed.
    chains: [Vec<u32>; 2],
}

impl<'a> Events<'a> {
    pub fn new(peaks: &'a Peaks<'a>, apart: &'a [usize], run: Run<'a>) -> Result<Self> {
        let unknown = || zeros(peaks.places.len());
        let chains = [zeros(peaks.places.len())?, zeros(peaks.places.len())?];
        Ok(Self { runs: unknown()?, furthest: [unknown()?, unknown()?], chains, peaks, apart, run })
    }

    /// The event that holds a sample with its span, or else a span around it that no event touches.
    pub fn around(&mut self, at: usize) -> Result<(Span, Option<Event>)> {
        let (mut span, event) = self.merged_runs(at)?;
        let peak = event.map(|event| event.peak);
        let others = |samples: &'a [usize]| {
            samples.iter().copied().filter(move |&other| Some(other) != peak)
        };
        let (before, after) = self.apart.split_at(self.apart.partition_point(|&other| other < at));
        let next = others(after).next().unwrap_or(usize::MAX);
        if next == at {
            return Ok((at..at + 1, Some(Event { span: at..at + 1, peak: at })));
        }
        // An event ends short of a sample that is set apart.
        span = others(before).next_back().map_or(0, |last| last + 1).max(span.start)
            ..next.min(span.end);
        Ok((span.clone(), peak.filter(|peak| span.contains(peak)).map(|peak| Event { span, peak })))
    }

    fn merged_runs(&mut self, at: usize) -> Result<(Span, Option<Event>)> {
        let mut span = at..at + 1;
        while let Some(run) = self.across(span.start, [Side::After, Side::Before])? {
            span.start = run.start;
        }
        while let Some(run) = self.across(span.end, [Side::Before, Side::After])? {
            span.end = run.end;
        }
        let inside = self.peaks.first_from(span.start)..self.peaks.first_from(span.end);
        let places = self.peaks.places[inside.clone()].iter().map(|&place| place as usize);
        let Some(peak) = Ranking::by_height(self.peaks.heights).best_of(places) else {
            let (before, after) = (self.beside(at, Side::Before)?, self.beside(at, Side::After)?);
            let next_peak = self.peaks.places.get(inside.end).map(|&place| place as usize);
            let last_peak = inside.end.checked_sub(1).map(|peak| self.peaks.place(peak));
            let start = before.end.max(last_peak.map_or(0, |place| place + 1));
            return Ok((start..after.start.min(next_peak.unwrap_or(usize::MAX)), None));
        };
        if span.len() == 1 {
            self.compute_runs(&[inside.start])?;
        }
        let [start, end] = self.runs[inside.start];
        let event = (span.len() > 1 || start < end).then(|| Event { span: span.clone(), peak });
        Ok((span, event))
    }

    /// A run that holds both the sample `cut` and the one before it, from the first side with one.
    fn across(&mut self, cut: usize, sides: [Side; 2]) -> Result<Option<Span>> {
        for side in sides {
            let (peaks, far) =
                (self.peaks, if let Side::Before = side { cut } else { cut.wrapping_sub(1) });
            let mut next = peaks.first_to_cross(cut, side);
            for number in 0..=SHORT_CHAIN {
                let Some(link) = next else { break };
                next = self.overtopping(link, side);
                let run = if number == SHORT_CHAIN {
                    self.nearest(link, side)?
                } else if self.runs[link] != UNKNOWN || peaks.may_reach(link, far) {
                    self.compute_runs(&[link])?;
                    self.runs[link][0] as usize..self.runs[link][1] as usize
                } else {
                    continue;
                };
                if run.start < cut && cut < run.end {
                    return Ok(Some(run));
                }
            }
        }
        Ok(None)
    }

    /// Of the peaks on one side, the run that comes nearest to `cut` or passes it furthest.
    fn beside(&mut self, cut: usize, side: Side) -> Result<Span> {
        let (next, len) = (self.peaks.first_from(cut), self.peaks.heights.len());
        match side {
            Side::Before if next == 0 => Ok(0..0),
            Side::Before => self.nearest(next - 1, side),
            Side::After if next == self.runs.len() => Ok(len..len),
            Side::After => self.nearest(next, side),
        }
    }

    /// Of a peak and its chain on one side, the run that gets furthest the other way.
    fn nearest(&mut self, peak: usize, side: Side) -> Result<Span> {
        self.compute_runs(&[peak])?;
        let chain = match self.overtopping(peak, side) {
            Some(next) => self.furthest(next, side)?,
            None => UNKNOWN,
        };
        let [start, end] = further(self.runs[peak], chain, side);
        Ok(start as usize..end as usize)
    }

    /// The same among the runs that may get past another peak, which are all that matter to a
    /// sample beyond that peak.
    fn furthest(&mut self, peak: usize, side: Side) -> Result<Bounds> {
        let (mut chain, mut wanted, mut best) = (Vec::new(), Vec::new(), UNKNOWN);
        let mut next = Some(peak);
        while let Some(link) = next {
            self.run.check()?;
            best = self.furthest[side as usize][link];
            if best != UNKNOWN {
                break;
            }
            push(&mut chain, link)?;
            next = self.overtopping(link, side);
            let neighbour = match side {
                Side::Before => link + 1,
                Side::After => link - 1,
            };
            if self.peaks.may_reach(link, self.peaks.place(neighbour)) {
                push(&mut wanted, link)?;
            }
        }
        self.compute_runs(&wanted)?;
        for &link in chain.iter().rev() {
            let own = if self.runs[link] == UNKNOWN {
                empty(self.peaks.place(link))
            } else {
                self.runs[link]
            };
            best = further(own, best, side);
            self.furthest[side as usize][link] = best;
        }
        Ok(best)
    }

    fn compute_runs(&mut self, peaks: &[usize]) -> Result<()> {
        let of_peak = |peak: usize| {
            let at = self.peaks.place(peak);
            let run = self.peaks.run(at, &self.peaks.view(at, self.run)?)?;
            Ok((peak, run.map_or(empty(at), |run| [run.start as u32, run.end as u32])))
        };
        let of_few = |few: &[usize]| {
            let new = few.iter().copied().filter(|&peak| self.runs[peak] == UNKNOWN);
            new.map(of_peak).collect::<Result<Vec<_>>>()
        };
        if peaks.iter().any(|&peak| self.runs[peak] == UNKNOWN) {
            for (peak, bounds) in
                self.run.map(peaks.chunks(PEAKS_PER_TASK), of_few)?.into_iter().flatten()
            {
                self.runs[peak] = bounds;
            }
        }
        Ok(())
    }

    /// [`Peaks::overtopping`], remembered.
    fn overtopping(&mut self, peak: usize, side: Side) -> Option<usize> {
        let known = &mut self.chains[side as usize][peak];
        if *known == 0 {
            *known = self.peaks.overtopping(peak, side).map_or(1, |next| next as u32 + 2);
        }
        (*known as usize).checked_sub(2)
    }
}

/// Stands for no run at the peak `at`.
fn empty(at: usize) -> Bounds {
    [at as u32 + 1; 2]
}

/// Of two runs from one side, that which gets further the other way.
fn further(own: Bounds, other: Bounds, side: Side) -> Bounds {
    let is_further = match side {
        Side::Before => own[1] > other[1],
        Side::After => own[0] < other[0],
    };
    if other == UNKNOWN || is_further { own } else { other }
}
