//! Chaotic systems whose series the two studies are tried on. Knows no Python.

mod laser;
mod maps;

pub use laser::Laser;
pub use maps::{CoupledMaps, Topology};
