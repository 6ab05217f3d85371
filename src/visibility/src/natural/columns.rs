//! Columns of floats in one buffer.

use visiplex_runtime::{Result, resize};

use super::selection::GROUP;
use crate::prepared::LEAF;

/// Each column starts on a cache line.
pub(super) struct Columns<const COUNT: usize> {
    buffer: Vec<f64>,
    start: usize,
    stride: usize,
}

impl<const COUNT: usize> Default for Columns<COUNT> {
    fn default() -> Self {
        Self { buffer: Vec::new(), start: 0, stride: 0 }
    }
}

impl<const COUNT: usize> Columns<COUNT> {
    /// Makes each column two groups longer than `len`, for vectors to overrun. They hold anything.
    #[inline(always)]
    pub(super) fn reset(&mut self, len: usize) -> Result<[&mut [f64]; COUNT]> {
        self.stride = (len + 2 * GROUP).next_multiple_of(LEAF);
        if self.buffer.len() < COUNT * self.stride + LEAF {
            resize(&mut self.buffer, COUNT * self.stride + LEAF, 0.0)?;
            self.start = self.buffer.as_ptr().align_offset(LEAF * size_of::<f64>()) % LEAF;
        }
        Ok(self.all_mut())
    }

    #[inline(always)]
    pub(super) fn all_mut(&mut self) -> [&mut [f64]; COUNT] {
        let mut columns = self.buffer[self.start..].chunks_exact_mut(self.stride);
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    }

    #[inline(always)]
    pub(super) fn get(&self, column: usize) -> &[f64] {
        &self.buffer[self.start + column * self.stride..][..self.stride]
    }
}
