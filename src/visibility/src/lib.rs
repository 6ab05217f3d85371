//! Visibility graphs: samples in, degrees and edges out.
//!
//! `skyline` builds the plain horizontal graph, and `horizons` the plain natural one. `rays` tells
//! what chosen samples see. It serves streams, and sight that passes through samples or has a
//! limited span.

mod cadence;
mod decimal;
mod degrees;
mod edges;
mod horizontal;
mod lattice;
mod measures;
mod natural;
mod overlap;
mod prepared;
mod rule;
mod series;
mod stream;
mod sweep;
mod views;
mod weights;

pub use degrees::degrees;
pub use edges::Links;
pub use measures::*;
pub use overlap::{Overlap, edge_overlap};
pub use rule::{Direction, Kind, Rule, Span};
pub use series::{Clock, Series, Values};
pub use stream::Stream;
pub use views::Views;
pub use weights::{Weight, penetrations, point_downhill, weigh};
