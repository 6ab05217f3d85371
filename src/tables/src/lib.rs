//! The loops over rows that put a table in order and transform its series.

mod factorize;
mod grid;
mod order;
mod pivot;
mod transform;

use std::borrow::Cow;
use std::ops::Range;

pub use factorize::factorize;
pub use grid::rank_on_grid;
pub use order::{first_disorder, sort_rows};
pub use pivot::pivot;
pub use transform::{Transform, first_infinite, transform};
use visiplex_runtime::Result;

/// Rows that are read at a time, so that what is made of them stays in the cache.
const BLOCK: usize = 8192;

/// A column that gives any range of its rows, in place where it can.
pub trait Rows<'a, T: Clone + 'a>: Fn(Range<usize>) -> Result<Cow<'a, [T]>> + Sync {}

impl<'a, T: Clone + 'a, F: Fn(Range<usize>) -> Result<Cow<'a, [T]>> + Sync> Rows<'a, T> for F {}
