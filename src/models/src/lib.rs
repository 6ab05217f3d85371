//! Chaotic systems whose series the two studies are tried on, and surrogates. Knows no Python.

mod excursions;
mod laser;
mod maps;

pub use excursions::Excursions;
pub use laser::Laser;
pub use maps::{CoupledMaps, Topology};
