//! The edges of the plain natural graph, in a few bits each.

use visiplex_runtime::{Result, ones, reserve};

use super::LATE;
use super::pairs::{Meetings, Word};

/// Some long edges from one sample.
#[derive(Clone, Copy)]
pub(crate) struct Fan {
    pub earlier: u32,
    /// Bit `k` stands for the edge to `laters[first + k]`.
    pub first: usize,
    pub bits: u64,
}

impl Fan {
    #[inline(always)]
    pub(crate) fn ends(self, laters: &[u32]) -> impl Iterator<Item = usize> {
        let laters = &laters[self.first..];
        ones(self.bits).map(move |bit| laters[bit] as usize)
    }
}

/// What one task found. The edges from any one sample come shortest first.
#[derive(Default)]
pub(crate) struct Fans {
    /// For each row of a block, bit `d - 1` if it sees the row `d` after it.
    pub near: Vec<u16>,
    pub fans: Vec<Fan>,
    pub laters: Vec<u32>,
}

impl Fans {
    /// Keeps the words of the early lookers that see something. Returns their number of edges.
    pub(super) fn note(
        &mut self,
        meetings: Meetings,
        words: &[Word],
        seeing: &[u32],
    ) -> Result<usize> {
        if seeing.is_empty() {
            return Ok(0);
        }
        let ([early, late], start, mut edges) = (meetings.lists, self.laters.len(), 0);
        reserve(&mut self.laters, late.len())?;
        reserve(&mut self.fans, seeing.len())?;
        self.laters.extend(late.places);
        self.fans.extend(seeing.iter().map(|&number| {
            let (earlier, bits) =
                (early.places[number as usize], u64::from_le_bytes(words[number as usize]));
            edges += bits.count_ones() as usize;
            Fan { earlier, first: start + meetings.start(earlier, LATE), bits }
        }));
        Ok(edges)
    }

    /// Turns places into rows.
    pub(super) fn renumbered(mut self, row: impl Fn(u32) -> u32) -> Self {
        self.fans.iter_mut().for_each(|fan| fan.earlier = row(fan.earlier));
        self.laters.iter_mut().for_each(|later| *later = row(*later));
        self
    }
}
