//! Which events are listed: the leaders by score, the record, the well-linked leaders by height,
//! and any others that stand out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use visiplex_runtime::{Result, collected};

use crate::grouping::{Event, Events, Sightings};
use crate::queue::Queue;
use crate::record::Record;
use crate::significance::{Outlier, SIGNIFICANT};
use crate::{Ranking, Span, push};

pub(crate) struct Listed {
    pub event: Event,
    /// The number of its window, or none for an event that is only there for comparison.
    pub window: Option<usize>,
    /// Whether it is one of the `top` by real height.
    pub is_global: bool,
}

pub(crate) struct Listing<'a, 'b> {
    pub record: &'a Record<'a>,
    pub events: &'b mut Events<'a>,
    pub scores: &'b [i32],
    pub well_linked: i32,
    /// In order of time.
    pub outliers: &'b [Outlier],
    /// Whether the series is like a random walk, whose only outliers are spikes.
    pub wanders: bool,
    pub top: usize,
    /// The mean height in the graph.
    pub mean: f64,
}

/// The listed events, which never overlap.
#[derive(Default)]
struct List {
    /// In the order of listing. An event that was merged into another leaves a hole.
    entries: Vec<Option<Listed>>,
    /// The entry that starts at each sample.
    starts: BTreeMap<usize, usize>,
}

impl Listing<'_, '_> {
    pub fn list(mut self) -> Result<Vec<Listed>> {
        // An outlier competes with twice its score. That is enough to displace chance peaks, but
        // not the great hubs of a series whose tails are heavy.
        let mut favoured = Vec::new();
        for outlier in self.outliers.iter().filter(|outlier| self.wanders || !outlier.is_spike) {
            if favoured.is_empty() {
                favoured = collected(self.scores.iter().copied())?;
            }
            favoured[outlier.at] = favoured[outlier.at].saturating_mul(2);
        }
        let favoured = if favoured.is_empty() { self.scores } else { &favoured };
        let (mut list, mut sightings) = (List::default(), Sightings::new(self.record.len())?);
        for (window, bounds) in self.window_bounds()?.windows(2).enumerate() {
            let span = bounds[0]..bounds[1];
            if span.is_empty() {
                continue;
            }
            let ranking = Ranking { heights: self.events.peaks.heights, scores: Some(favoured) };
            let (mut queue, full) =
                (Queue::new(ranking, span.clone())?, list.starts.len() + self.top);
            self.add_leaders(&mut list, &mut sightings, &mut queue, window, full)?;
            self.add_highest(&mut list, window, span.clone())?;
            self.add_standing_out(&mut list, &mut sightings, window, span)?;
            // Those may have joined leaders together.
            self.add_leaders(&mut list, &mut sightings, &mut queue, window, full)?;
            sightings.clear();
        }
        collected(list.entries.into_iter().flatten())
    }

    /// Lists events from the queue until there are `full` in all.
    fn add_leaders(
        &mut self,
        list: &mut List,
        sightings: &mut Sightings,
        queue: &mut Queue,
        window: usize,
        full: usize,
    ) -> Result<()> {
        let heights = self.events.peaks.heights;
        let (first, lowest) = (list.entries.len(), self.events.peaks.tree.lowest());
        while list.starts.len() < full
            && let Some(event) = queue.next(self.events)?
        {
            self.add_unless_echo(list, sightings, event, window, lowest)?;
        }
        let by_score = Ranking { heights, scores: Some(self.scores) };
        let best =
            |listed: &Listed| by_score.best(listed.event.span.clone()).map(|at| by_score.key(at));
        list.entries[first..].sort_by_cached_key(|entry| Reverse(entry.as_ref().map(best)));
        for (number, entry) in list.entries.iter().enumerate().skip(first) {
            list.starts.extend(entry.as_ref().map(|listed| (listed.event.span.start, number)));
        }
        Ok(())
    }

    /// Degree alone would miss a record near an end, and under a trend.
    fn add_highest(&mut self, list: &mut List, window: usize, span: Span) -> Result<()> {
        let by_height = Ranking::by_height(&self.record.heights);
        let mut found = HashSet::new();
        if !std::ptr::eq(by_height.heights, self.events.peaks.heights)
            && let Some(peak) = by_height.best(span.clone())
        {
            // Above the baseline, the record may be no peak at all.
            let span = self.events.around(peak)?.1.map_or(peak..peak + 1, |event| event.span);
            found.insert(span.start);
            let entry = self.add(list, Event { span, peak }, window)?;
            list.mark_global(entry);
        }
        let mut queue = Queue::new(by_height, span)?;
        while found.len() < self.top
            && let Some(event) = queue.next(self.events)?
        {
            if !found.insert(event.span.start) {
                continue;
            }
            let is_well_linked =
                self.scores[event.span.clone()].iter().any(|&score| score >= self.well_linked);
            let is_wanted = is_well_linked && !self.is_overshadowed(list, &event);
            if found.len() == 1 || is_wanted || list.holding(event.peak).is_some() {
                let entry = self.add(list, event, window)?;
                list.mark_global(entry);
            }
        }
        Ok(())
    }

    /// Of the `top` events with the least p-values, those that are not listed yet.
    fn add_standing_out(
        &mut self,
        list: &mut List,
        sightings: &mut Sightings,
        window: usize,
        span: Span,
    ) -> Result<()> {
        let from = |at: usize| self.outliers.partition_point(|outlier| outlier.at < at);
        let inside = self.outliers[from(span.start)..from(span.end)].iter();
        let mut samples = collected(inside.filter(|outlier| outlier.p_value <= SIGNIFICANT))?;
        samples.sort_unstable_by(|a, b| a.p_value.total_cmp(&b.p_value).then(a.at.cmp(&b.at)));
        let mut met = BTreeMap::new();
        for &Outlier { at, is_spike, .. } in samples {
            self.events.run.check()?;
            if met.len() == self.top {
                break;
            } else if met.range(..=at).next_back().is_some_and(|(_, &end)| at < end) {
                continue;
            }
            let (span, event) = self.events.around(at)?;
            met.insert(span.start, span.end);
            if let Some(event) = event.filter(|event| !is_spike || event.peak == at) {
                self.add_unless_echo(list, sightings, event, window, self.mean)?;
            }
        }
        Ok(())
    }

    /// An event is an echo if a listed one that is at least as high sees most of what it sees,
    /// unless the series falls to `calm` between them: two spikes on a plain see the same samples,
    /// yet have nothing in common.
    fn add_unless_echo(
        &self,
        list: &mut List,
        sightings: &mut Sightings,
        event: Event,
        window: usize,
        calm: f64,
    ) -> Result<()> {
        let peaks = self.events.peaks;
        if self.is_overshadowed(list, &event) {
            return Ok(());
        }
        let is_apart = self.events.apart.binary_search(&event.peak).is_ok();
        if !is_apart && self.close_entry(list, &event.span).is_none() {
            let view = peaks.view(event.peak, self.events.run)?;
            if sightings
                .sharing(&view)?
                .into_iter()
                .any(|other| peaks.may_echo(event.peak, other, calm))
            {
                return Ok(());
            }
            sightings.add(event.peak, &view)?;
        }
        self.add(list, event, window).map(drop)
    }

    /// A minor wiggle within the separation must not stretch an event, or bridge to the next.
    fn is_overshadowed(&self, list: &List, event: &Event) -> bool {
        let heights = self.events.peaks.heights;
        let close = self.close_entry(list, &event.span).and_then(|at| list.entries[at].as_ref());
        close.is_some_and(|it| heights[event.peak] < heights[it.event.peak].midpoint(self.mean))
    }

    /// Lists an event, as one with those that are within the separation. Returns its entry.
    fn add(&self, list: &mut List, event: Event, window: usize) -> Result<usize> {
        if let Some(entry) = list.holding(event.peak) {
            return Ok(entry);
        }
        let (mut entry, mut merged) =
            (list.entries.len(), Listed { event, window: Some(window), is_global: false });
        while let Some(number) = self.close_entry(list, &merged.event.span)
            && let Some(other) = list.entries[number].take()
        {
            list.starts.remove(&other.event.span.start);
            let (own, span) = (&merged.event, &other.event.span);
            let peaks = [own.peak.min(other.event.peak), own.peak.max(other.event.peak)];
            let peak = Ranking::by_height(self.events.peaks.heights)
                .best_of(peaks.into_iter())
                .unwrap_or(own.peak);
            merged = Listed {
                window: if peak == own.peak { merged.window } else { other.window },
                is_global: merged.is_global || other.is_global,
                event: Event {
                    span: own.span.start.min(span.start)..own.span.end.max(span.end),
                    peak,
                },
            };
            entry = entry.min(number);
        }
        if entry == list.entries.len() {
            push(&mut list.entries, None)?;
        }
        list.starts.insert(merged.event.span.start, entry);
        list.entries[entry] = Some(merged);
        Ok(entry)
    }

    /// A listed event that overlaps a span, or is within the separation of it.
    fn close_entry(&self, list: &List, span: &Span) -> Option<usize> {
        let before = list.starts.range(..span.end).next_back().filter(|&(_, &entry)| {
            let last = list.end(entry) - 1;
            last >= span.start || self.record.are_close(last, span.start)
        });
        let after = list
            .starts
            .range(span.end..)
            .next()
            .filter(|&(&start, _)| self.record.are_close(span.end - 1, start));
        before.or(after).map(|(_, &entry)| entry)
    }

    /// The first sample of each window and the end of the last, each moved so as to cut no event.
    fn window_bounds(&mut self) -> Result<Vec<usize>> {
        let (len, mut bounds, mut met) = (self.record.len(), Vec::new(), (0..0, None));
        for &row in self.record.input.calendar.windows {
            let start = self.record.sample_from(row);
            if !met.0.contains(&start) {
                met = if 0 < start && start < len {
                    self.events.around(start)?
                } else {
                    (0..0, None)
                };
            }
            let bound = match &met.1 {
                Some(Event { span, peak }) if *peak < start => span.end,
                Some(event) => event.span.start,
                None => start,
            };
            push(&mut bounds, bound)?;
        }
        push(&mut bounds, len)?;
        Ok(bounds)
    }
}

impl List {
    fn end(&self, entry: usize) -> usize {
        self.entries[entry].as_ref().map_or(0, |listed| listed.event.span.end)
    }

    fn holding(&self, at: usize) -> Option<usize> {
        self.starts
            .range(..=at)
            .next_back()
            .map(|(_, &entry)| entry)
            .filter(|&entry| at < self.end(entry))
    }

    fn mark_global(&mut self, entry: usize) {
        self.entries[entry].iter_mut().for_each(|listed| listed.is_global = true);
    }
}
