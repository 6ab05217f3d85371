//! Series that the two studies are tried on, and surrogates. Knows no Python.

mod excursions;
mod laser;
mod maps;
mod noise;

pub use excursions::Excursions;
pub use laser::Laser;
pub use maps::{CoupledMaps, Topology};
pub use noise::autoregress;
