//! The edges of the plain natural graph, in a few bits each.

use visiplex_runtime::ones;

/// Up to 64 long edges from one sample.
#[derive(Clone, Copy)]
pub(crate) struct EdgeMask {
    pub earlier: u32,
    /// Bit `k` stands for the edge to `later_rows[first + k]`.
    pub first: usize,
    pub bits: u64,
}

impl EdgeMask {
    #[inline(always)]
    pub(crate) fn later_ends(self, later_rows: &[u32]) -> impl Iterator<Item = usize> {
        let later_rows = &later_rows[self.first..];
        ones(self.bits).map(move |bit| later_rows[bit] as usize)
    }
}

/// The edges of one block, or of a piece of a join. Those from any one sample come shortest first.
#[derive(Default)]
pub(crate) struct Found {
    /// For each row of a block, bit `d - 1` if it sees the row `d` after it.
    pub near: Vec<u16>,
    pub masks: Vec<EdgeMask>,
    pub later_rows: Vec<u32>,
}
