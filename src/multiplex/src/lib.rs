//! Degree sequences in, entropies and mutual information out.
//!
//! A sequence is a slice of small symbols, one a row. The symbol [`MISSING`] marks a row with no
//! value, and each pair of sequences uses the rows that both have.

mod joint;
mod layer;
mod pairs;
mod rotation;
mod stripe;
mod tree;

pub use joint::Shared;
pub use pairs::{Pairs, cross, pairwise};
pub use rotation::chance_turns;
pub use tree::{hub, spanning_tree};

/// The symbol of a row with no value. It is also the degree of such a row.
pub const MISSING: i32 = 0;
