//! Remembers what the listed events see, to tell a new event from an echo of one.

use std::collections::HashMap;
use std::iter::successors;

use visiplex_runtime::{Result, resize};

use crate::zeros;

/// For each sample, the listed peaks that see it, as linked lists in one array.
pub(crate) struct Views {
    /// Each sample's latest sighting, counted from 1.
    latest: Vec<u32>,
    sightings: Vec<Sighting>,
}

#[derive(Clone, Copy, Default)]
struct Sighting {
    peak: u32,
    sample: u32,
    /// The sample's sighting before this one.
    earlier: u32,
}

impl Views {
    pub fn new(samples: usize) -> Result<Self> {
        Ok(Self { latest: zeros(samples)?, sightings: Vec::new() })
    }

    pub fn add(&mut self, peak: usize, view: &[usize]) -> Result<()> {
        let first = self.sightings.len();
        resize(&mut self.sightings, first + view.len(), Sighting::default())?;
        for (at, &sample) in (first..).zip(view) {
            let earlier = std::mem::replace(&mut self.latest[sample], at as u32 + 1);
            self.sightings[at] = Sighting { peak: peak as u32, sample: sample as u32, earlier };
        }
        Ok(())
    }

    /// The listed peaks that see more than half of a view.
    pub fn overlooking(&self, view: &[usize]) -> impl Iterator<Item = usize> {
        let sighting = |number: u32| number.checked_sub(1).map(|at| self.sightings[at as usize]);
        let mut shared = HashMap::<u32, usize>::new();
        for &sample in view {
            let first = sighting(self.latest[sample]);
            for Sighting { peak, .. } in successors(first, |last| sighting(last.earlier)) {
                *shared.entry(peak).or_default() += 1;
            }
        }
        let half = view.len() / 2;
        shared.into_iter().filter(move |&(_, count)| count > half).map(|(peak, _)| peak as usize)
    }

    pub fn clear(&mut self) {
        self.sightings.drain(..).for_each(|sighting| self.latest[sighting.sample as usize] = 0);
    }
}
