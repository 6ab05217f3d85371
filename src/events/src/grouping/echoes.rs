//! Remembers what the listed events see, to tell a new event from an echo of one.

use visiplex_runtime::{Result, resize};

use crate::{push, zeros};

/// For each sample, the listed peaks that see it, as linked lists in one array.
pub(crate) struct Sightings {
    peaks: Vec<usize>,
    /// Each sample's latest sighting, counted from 1.
    latest: Vec<u32>,
    entries: Vec<Sighting>,
}

#[derive(Clone, Copy, Default)]
struct Sighting {
    /// A place in `peaks`.
    viewer: u32,
    sample: u32,
    /// The sample's sighting before this one.
    earlier: u32,
}

impl Sightings {
    pub fn new(samples: usize) -> Result<Self> {
        Ok(Self { peaks: Vec::new(), latest: zeros(samples)?, entries: Vec::new() })
    }

    pub fn add(&mut self, peak: usize, view: &[usize]) -> Result<()> {
        let (viewer, first) = (self.peaks.len() as u32, self.entries.len());
        resize(&mut self.entries, first + view.len(), Sighting::default())?;
        for (at, &sample) in (first..).zip(view) {
            let earlier = std::mem::replace(&mut self.latest[sample], at as u32 + 1);
            self.entries[at] = Sighting { viewer, sample: sample as u32, earlier };
        }
        push(&mut self.peaks, peak)
    }

    /// The listed peaks that see more than half of a view.
    pub fn sharing(&self, view: &[usize]) -> Result<Vec<usize>> {
        let (mut shared, mut found) = (zeros::<u32>(self.peaks.len())?, Vec::new());
        for &sample in view {
            let mut next = self.latest[sample];
            while next > 0 {
                let Sighting { viewer, earlier, .. } = self.entries[next as usize - 1];
                let count = &mut shared[viewer as usize];
                if *count as usize == view.len() / 2 {
                    push(&mut found, self.peaks[viewer as usize])?;
                }
                (*count, next) = (*count + 1, earlier);
            }
        }
        Ok(found)
    }

    pub fn clear(&mut self) {
        self.peaks.clear();
        self.entries.drain(..).for_each(|sighting| self.latest[sighting.sample as usize] = 0);
    }
}
