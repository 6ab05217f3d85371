//! Rate equations of a semiconductor laser under optical injection. Time is in nanoseconds.

use std::f64::consts::TAU;

use num_complex::Complex64;
use visiplex_runtime::{Result, Run};

const FIELD_DECAY: f64 = 300.0;
const CARRIER_DECAY: f64 = 1.0;
const LINEWIDTH_FACTOR: f64 = 3.0;

/// Longer steps damp the rogue pulses: 5 ps loses a third of them.
const STEP: f64 = 0.002;
const STEPS_PER_SAMPLE: usize = 5;
const SETTLING_SAMPLES: usize = 20_000;

/// The settings that an experimenter controls.
pub struct Laser {
    /// Pump current, in units of its threshold.
    pub pump: f64,
    /// Frequency offset from the injected light, in GHz.
    pub detuning: f64,
    /// Injected power.
    pub injection: f64,
}

#[derive(Clone, Copy)]
struct State {
    field: Complex64,
    carriers: f64,
}

impl State {
    fn after(self, time: f64, rate: Self) -> Self {
        Self {
            field: self.field + time * rate.field,
            carriers: self.carriers + time * rate.carriers,
        }
    }
}

impl Laser {
    /// Fills `samples` with the intensity every 10 ps, from 200 ns after the starting `field`.
    pub fn emit(&self, field: Complex64, samples: &mut [f64], run: Run) -> Result<()> {
        let mut state = State { field, carriers: 1.0 };
        for tick in 0..SETTLING_SAMPLES + samples.len() {
            run.check()?;
            state = (0..STEPS_PER_SAMPLE).fold(state, |state, _| self.runge_kutta(state));
            if let Some(row) = tick.checked_sub(SETTLING_SAMPLES) {
                samples[row] = state.field.norm_sqr();
            }
        }
        Ok(())
    }

    fn rate(&self, State { field, carriers }: State) -> State {
        let gain = FIELD_DECAY * (carriers - 1.0);
        let turn = LINEWIDTH_FACTOR * gain + TAU * self.detuning;
        State {
            field: Complex64::new(gain, turn) * field + self.injection.sqrt(),
            carriers: CARRIER_DECAY * (self.pump - carriers * (1.0 + field.norm_sqr())),
        }
    }

    fn runge_kutta(&self, state: State) -> State {
        let first = self.rate(state);
        let second = self.rate(state.after(STEP / 2.0, first));
        let third = self.rate(state.after(STEP / 2.0, second));
        let fourth = self.rate(state.after(STEP, third));
        state
            .after(STEP / 6.0, first)
            .after(STEP / 3.0, second)
            .after(STEP / 3.0, third)
            .after(STEP / 6.0, fourth)
    }
}
