import numpy as np
import pytest

from visiplex import InputError, models

N = 200_000
SERIES = [
    models.random_walk,
    models.ar1,
    models.fractional_noise,
    models.fractional_brownian,
    models.laser,
    models.coupled_maps,
]


def covariance(series, lag):
    return np.mean(series[lag:] * series[: len(series) - lag])


@pytest.mark.parametrize("model", SERIES)
def test_the_seed_fixes_the_series(model):
    assert np.array_equal(model(50, seed=1), model(50, seed=np.random.default_rng(1)))
    assert not np.array_equal(model(50, seed=1), model(50, seed=2))
    assert not np.array_equal(model(50), model(50))


@pytest.mark.parametrize("model", SERIES)
@pytest.mark.parametrize("n", [0, 1, 2, 17])
def test_short_series(model, n):
    series = model(n, seed=0)
    assert len(series) == n
    assert np.isfinite(series).all()


@pytest.mark.parametrize("model", SERIES)
@pytest.mark.parametrize("n", [-1, 2.5, "9", 10**12])
def test_bad_sizes_are_refused(model, n):
    with pytest.raises(InputError, match="n must be a whole number"):
        model(n)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (models.random_walk, {"seed": -1}, "seed"),
        (models.ar1, {"phi": 1}, "phi"),
        (models.fractional_noise, {"hurst": 0}, "hurst"),
        (models.fractional_brownian, {"hurst": np.nan}, "hurst"),
        (models.laser, {"pump": "high"}, "pump"),
        (models.coupled_maps, {"coupling": 1.1}, "coupling"),
        (models.coupled_maps, {"topology": "star"}, "topology"),
        (models.coupled_maps, {"maps": 10**6}, "1,000 rows of 1,000,000 series"),
    ],
)
def test_bad_options_are_named(model, options, cause):
    with pytest.raises(InputError, match=cause):
        model(1000, **options)


def test_a_walk_takes_independent_unit_steps():
    steps = np.diff(models.random_walk(N, seed=0))
    assert [covariance(steps, lag) for lag in range(3)] == pytest.approx([1, 0, 0], abs=0.01)


@pytest.mark.parametrize("phi", [0.8, -0.5])
def test_ar1_forgets_geometrically(phi):
    series = models.ar1(N, phi, seed=0)
    for lag in range(4):
        assert covariance(series, lag) == pytest.approx(phi**lag / (1 - phi**2), abs=0.05)


def test_long_series_follow_their_recursion_throughout():
    shocks = np.random.default_rng(0).standard_normal(N)[1:]
    for phi, series in ((1, models.random_walk(N, seed=0)), (0.8, models.ar1(N, seed=0))):
        np.testing.assert_allclose(series[1:] - phi * series[:-1], shocks, atol=1e-9)


def test_ar1_is_stationary_from_its_first_sample():
    firsts = [models.ar1(1, 0.9, seed=seed)[0] for seed in range(1000)]
    assert np.var(firsts) == pytest.approx(1 / (1 - 0.81), rel=0.15)


@pytest.mark.parametrize("hurst", [0.1, 0.5, 0.75])
def test_fractional_noise_has_its_covariance(hurst):
    series, power = models.fractional_noise(N, hurst, seed=0), 2 * hurst
    for lag in (0, 1, 2, 10, 100):
        exact = ((lag + 1) ** power - 2 * lag**power + abs(lag - 1) ** power) / 2
        assert covariance(series, lag) == pytest.approx(exact, abs=0.015)


def test_fractional_motion_spreads_as_a_power_of_time():
    path = models.fractional_brownian(N, 0.3, seed=0)
    assert np.std(path[100:] - path[:-100]) == pytest.approx(100**0.3, rel=0.05)
