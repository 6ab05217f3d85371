//! What every kernel needs around it: an instruction set, threads, a way to stop, and errors.

mod bits;
mod sums;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

pub use bits::{count_ones, eight_bytes, mask_bits, ones, set_bit_bytes, set_bits, widened};
pub use fearless_simd::Level;
use rayon::prelude::*;
pub use sums::sum_pairs;

/// Why a kernel gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The caller raised the stop flag.
    Stopped,
    /// The system refused this many bytes.
    Memory(usize),
    /// The input cannot be used. The text is for the user.
    Input(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped => write!(f, "interrupted"),
            Self::Memory(bytes) => write!(f, "cannot allocate {} MB", bytes >> 20),
            Self::Input(message) => write!(f, "{message}"),
        }
    }
}

impl std::error::Error for Error {}

/// The result of any kernel.
pub type Result<T> = std::result::Result<T, Error>;

/// The conditions under which one call runs.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The instruction set that kernels dispatch to.
    pub level: Level,
    stop: &'a AtomicBool,
}

impl Default for Run<'_> {
    /// The best instruction set, and no way to stop.
    fn default() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self::new(Level::new(), &NEVER)
    }
}

impl<'a> Run<'a> {
    /// A run that ends soon after `stop` is set.
    pub fn new(level: Level, stop: &'a AtomicBool) -> Self {
        Self { level, stop }
    }

    /// Fails once the run has been told to stop. Cheap enough for an inner loop.
    #[inline(always)]
    pub fn check(self) -> Result<()> {
        if self.stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    /// How many threads share the work of [`Self::map`].
    pub fn threads(self) -> usize {
        rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
    }

    /// Applies `task` to each item and keeps their order.
    ///
    /// Work is shared only when the caller is already on a rayon pool. The global pool, which
    /// hangs in a forked child, is thus never started, and small calls pay for no thread.
    pub fn map<T: Send, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let checked = |item| self.check().and_then(|()| task(item));
        let (items, mut results) = (items.into_iter(), Vec::new());
        reserve(&mut results, items.size_hint().0)?;
        if rayon::current_thread_index().is_none() || items.size_hint().1 == Some(1) {
            for item in items {
                push(&mut results, checked(item)?)?;
            }
            return Ok(results);
        }
        let (items, mut outcomes) = (collected(items)?, Vec::new());
        reserve(&mut outcomes, items.len())?;
        items.into_par_iter().with_max_len(1).map(checked).collect_into_vec(&mut outcomes);
        // In order, so that the error reported does not depend on timing.
        for outcome in outcomes {
            push(&mut results, outcome?)?;
        }
        Ok(results)
    }

    /// Runs two tasks, side by side where [`Self::map`] would.
    pub fn both<A: Send, B: Send>(
        self,
        a: impl FnOnce() -> Result<A> + Send,
        b: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        self.check()?;
        if rayon::current_thread_index().is_none() {
            return Ok((a()?, b()?));
        }
        let (a, b) = rayon::join(a, b);
        Ok((a?, b?))
    }

    /// An unstable sort. A long one is split at its median first, so that threads can share it
    /// and it can be stopped.
    pub fn sort_by<T: Send>(
        self,
        items: &mut [T],
        order: &(impl Fn(&T, &T) -> std::cmp::Ordering + Sync),
    ) -> Result<()> {
        if items.len() <= 1 << 17 {
            items.sort_unstable_by(order);
            return Ok(());
        }
        let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, order);
        self.both(|| self.sort_by(low, order), || self.sort_by(high, order)).map(drop)
    }

    /// Like [`Self::map`], for a task that returns nothing.
    pub fn each<T: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        task: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        self.map(items, task).map(drop)
    }
}

/// Compiles a block for the instruction set of `simd`, within a function that is not inlined.
#[macro_export]
macro_rules! vectorized {
    ($simd:expr, $body:block) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}

/// Cuts `range` at the multiples of `size`.
pub fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let numbers =
        if range.is_empty() { 0..0 } else { range.start / size..range.end.div_ceil(size) };
    numbers.map(move |piece| range.start.max(piece * size)..range.end.min((piece + 1) * size))
}

/// Like `Vec::reserve`, but a lack of memory is an error instead of an abort.
#[inline]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<()> {
    let len = vector.len();
    let bytes = || len.saturating_add(more).saturating_mul(size_of::<T>());
    vector.try_reserve(more).map_err(|_| Error::Memory(bytes()))
}

/// Like `Vec::resize`, but a lack of memory is an error instead of an abort.
#[inline]
pub fn resize<T: Clone>(vector: &mut Vec<T>, len: usize, fill: T) -> Result<()> {
    reserve(vector, len.saturating_sub(vector.len()))?;
    vector.resize(len, fill);
    Ok(())
}

/// Like `vec![fill; len]`, but a lack of memory is an error instead of an abort.
pub fn filled<T: Clone>(len: usize, fill: T) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    resize(&mut vector, len, fill)?;
    Ok(vector)
}

/// Like `Vec::push`, but a lack of memory is an error instead of an abort.
#[inline]
pub fn push<T>(vector: &mut Vec<T>, item: T) -> Result<()> {
    reserve(vector, 1).map(|()| vector.push(item))
}

/// Like `Vec::extend`, but a lack of memory is an error instead of an abort.
#[inline]
pub fn extend<T>(vector: &mut Vec<T>, mut items: impl Iterator<Item = T>) -> Result<()> {
    match items.size_hint().1 {
        Some(most) => reserve(vector, most).map(|()| vector.extend(items)),
        None => items.try_for_each(|item| push(vector, item)),
    }
}

/// Like `collect`, but a lack of memory is an error instead of an abort.
#[inline]
pub fn collected<T>(items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    extend(&mut vector, items).map(|()| vector)
}

/// Every instruction set that this processor runs, from the plainest to the best.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let mut levels = Vec::new();
    #[cfg(feature = "every-level")]
    levels.push(("scalar", Level::fallback()));
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse2().map(|token| ("sse2", Level::Sse2(token))));
        levels.extend(best.as_sse4_2().map(|token| ("sse4.2", Level::Sse4_2(token))));
        levels.extend(best.as_avx2().map(|token| ("avx2", Level::Avx2(token))));
        levels.extend(best.as_avx512().map(|token| ("avx512", Level::Avx512(token))));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(best.as_neon().map(|token| ("neon", Level::Neon(token))));
    if levels.is_empty() {
        levels.push(("scalar", best));
    }
    levels
}
