//! Lattices of fully chaotic logistic maps.

use visiplex_runtime::{Result, Run};

/// Which sites pull on a site.
#[derive(Clone, Copy)]
pub enum Topology {
    /// Its two neighbours.
    Ring,
    /// All sites, itself included.
    Global,
}

/// Each step maps every site by 4x(1 - x), then moves it `coupling` of the way to the mean of
/// the sites that pull on it.
pub struct CoupledMaps {
    /// Who pulls.
    pub topology: Topology,
    /// How hard, from 0 to 1.
    pub coupling: f64,
}

impl CoupledMaps {
    /// Fills `rows` with one state after another, once `transient` steps from `sites` have passed.
    pub fn iterate(
        &self,
        mut sites: Vec<f64>,
        transient: usize,
        rows: &mut [f64],
        run: Run,
    ) -> Result<()> {
        let mut mapped = sites.clone();
        for _ in 0..transient {
            run.check()?;
            self.step(&mut sites, &mut mapped);
        }
        for row in rows.chunks_exact_mut(sites.len().max(1)) {
            run.check()?;
            self.step(&mut sites, &mut mapped);
            row.copy_from_slice(&sites);
        }
        Ok(())
    }

    fn step(&self, sites: &mut [f64], mapped: &mut [f64]) {
        let count = sites.len();
        for (image, x) in mapped.iter_mut().zip(&*sites) {
            *image = 4.0 * x * (1.0 - x);
        }
        let mean = mapped.iter().sum::<f64>() / count as f64;
        for (at, site) in sites.iter_mut().enumerate() {
            let pull = match self.topology {
                Topology::Ring => {
                    (mapped[(at + count - 1) % count] + mapped[(at + 1) % count]) / 2.0
                }
                Topology::Global => mean,
            };
            *site = (1.0 - self.coupling) * mapped[at] + self.coupling * pull;
        }
    }
}
