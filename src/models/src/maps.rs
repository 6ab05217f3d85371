//! Lattices of fully chaotic logistic maps.

use visiplex_runtime::{Result, Run, filled};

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
        let mut mapped = filled(sites.len() + 2, 0.0)?;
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

    /// `mapped` has a further place at each end, where a ring's other end is repeated.
    fn step(&self, sites: &mut [f64], mapped: &mut [f64]) {
        let count = sites.len();
        for (image, x) in mapped[1..].iter_mut().zip(&*sites) {
            *image = 4.0 * x * (1.0 - x);
        }
        (mapped[0], mapped[count + 1]) = (mapped[count], mapped[1]);
        let mean = match self.topology {
            Topology::Ring => None,
            Topology::Global => Some(mapped[1..=count].iter().sum::<f64>() / count as f64),
        };
        for (site, near) in sites.iter_mut().zip(mapped.windows(3)) {
            let pull = mean.unwrap_or((near[0] + near[2]) / 2.0);
            *site = (1.0 - self.coupling) * near[1] + self.coupling * pull;
        }
    }
}
