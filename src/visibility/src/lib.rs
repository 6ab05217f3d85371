//! Visibility graphs: samples in, degrees and edges out.
//!
//! `lattice` reads values and times as whole steps, where they are, and `prepared` turns them into
//! heights and margins. Then `horizontal` builds the plain horizontal graph, and `natural` the plain
//! natural one. `sweep` tells what chosen samples see. It serves streams, and sight that passes
//! through samples or has a limited span.

mod clock;
mod degrees;
mod edges;
mod history;
mod horizontal;
mod kernel;
mod lattice;
mod measures;
mod natural;
mod overlap;
mod past;
mod predicate;
mod prepared;
mod rule;
mod series;
mod stream;
mod sweep;
mod views;
mod weights;

pub use clock::Clock;
pub use edges::Links;
pub use lattice::Lattice;
pub use measures::*;
pub use overlap::{Overlap, edge_overlap};
pub use past::degrees;
pub use rule::{Direction, Kind, Rule, Span};
pub use series::{Series, Values};
pub use stream::Stream;
pub use views::Views;
pub use weights::{Weight, later_rows, penetrations, point_downhill, weigh};
