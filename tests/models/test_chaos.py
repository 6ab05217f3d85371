from itertools import product

import numpy as np
import pytest
from scipy.signal import find_peaks

from visiplex import models


def rogues_per_microsecond(pump):
    intensity = models.laser(1_500_000, pump, seed=0)
    pulses = intensity[find_peaks(intensity)[0]]
    assert len(np.unique(pulses.round(3))) > 500, "the laser is not chaotic"
    return np.sum(pulses > pulses.mean() + 8 * pulses.std()) / 15


def test_the_pump_switches_rogue_pulses_on_and_off():
    assert 1.4 < rogues_per_microsecond(2.42) < 3.4
    assert rogues_per_microsecond(2.44) == 0


def test_a_free_laser_settles_at_its_pump_above_threshold():
    assert models.laser(5, 2.0, injection=0, seed=0) == pytest.approx(1.0, abs=1e-6)


def test_the_laser_stays_finite_at_the_limits_of_its_settings():
    for pump, detuning, injection in product((0, 5), (-20, 0, 20), (0, 1000)):
        intensity = models.laser(100, pump, detuning=detuning, injection=injection, seed=0)
        assert np.isfinite(intensity).all()


@pytest.mark.parametrize("topology", ["ring", "global"])
@pytest.mark.parametrize("maps", [1, 2, 7])
def test_each_row_follows_from_the_last(topology, maps):
    rows = models.coupled_maps(100, maps, 0.1, topology=topology, seed=0)
    mapped = 4 * rows[:-1] * (1 - rows[:-1])
    if topology == "ring":
        pull = (np.roll(mapped, 1, axis=1) + np.roll(mapped, -1, axis=1)) / 2
    else:
        pull = mapped.mean(axis=1, keepdims=True)
    assert rows.shape == (100, maps)
    np.testing.assert_allclose(rows[1:], 0.9 * mapped + 0.1 * pull, rtol=1e-12)


def test_the_transient_is_dropped():
    whole = models.coupled_maps(30, transient=0, seed=0)
    assert np.array_equal(models.coupled_maps(10, transient=20, seed=0), whole[20:])


def test_strong_global_coupling_synchronises():
    rows = models.coupled_maps(100, coupling=0.55, topology="global", seed=0)
    assert np.ptp(rows, axis=1).max() < 1e-9 < rows.std()
