import numpy as np
import polars as pl
import pytest

import visiplex as vx

METHODS = ["shuffled", "phases", "iaaft", "reversed"]
SERIES = np.exp(vx.models.ar1(1000, 0.8, seed=0) / 3)


def spectrum_error(values, others):
    own, theirs = (np.abs(np.fft.rfft(x, axis=0))[1:] for x in (values[:, None], others))
    return (np.linalg.norm(theirs - own, axis=0) / np.linalg.norm(own)).max()


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_gives_the_same_distinct_surrogates(method):
    found = vx.models.surrogates(SERIES, 150, method, seed=1)
    assert found.shape == (1000, 150)
    assert len(np.unique(np.c_[SERIES, found], axis=1).T) == 151
    assert (found == vx.models.surrogates(SERIES, 150, method, seed=1)).all()
    assert (found != vx.models.surrogates(SERIES, 150, method, seed=2)).any()


@pytest.mark.parametrize("method", ["shuffled", "iaaft", "reversed"])
@pytest.mark.parametrize("values", [SERIES, SERIES.round(), 1e300 * SERIES, 1e9 + SERIES[:777]])
def test_the_values_are_kept(method, values):
    assert (np.sort(vx.models.surrogates(values, 5, method, seed=0).T) == np.sort(values)).all()


@pytest.mark.parametrize("rows", [1000, 997])
def test_the_spectrum_is_kept(rows):
    values = SERIES[:rows]
    phases, iaaft, shuffled = (
        vx.models.surrogates(values, 9, method, seed=0)
        for method in ("phases", "iaaft", "shuffled")
    )
    assert phases.mean(axis=0) == pytest.approx(values.mean())
    assert spectrum_error(values, phases) < 1e-12
    assert spectrum_error(values, iaaft) < 0.03
    assert spectrum_error(values, shuffled) > 0.5


def test_reversal_keeps_every_step_of_a_simple_walk():
    walk = np.random.default_rng(0).choice([-1, 1], 2000).cumsum()
    others = vx.models.surrogates(walk, 20, "reversed", seed=0)
    assert (np.abs(np.diff(others, axis=0)) == 1).all()
    assert (others != walk[:, None]).any(axis=0).all()


@pytest.mark.parametrize("method", METHODS)
def test_gaps_stay_and_tiny_series_work(method):
    gaps = SERIES > 2
    for given in (np.ma.array(SERIES, mask=gaps), pl.Series(SERIES).set(pl.Series(gaps), None)):
        assert (np.isnan(vx.models.surrogates(given, 3, method).T) == gaps).all()
    for values in ([], [4], [4, 4, 4]):
        assert vx.models.surrogates(values, 2, method).T.tolist() == [values] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SERIES, 0), "count must be"),
        ((SERIES, 1, "aaft"), "method must be"),
        ((SERIES, 10**6), "more than"),
        ((np.ones((5, 2)), 1), "one series"),
        (([1, np.inf], 1), "row 1"),
        ((pl.Series(["a"]), 1), "must hold numbers"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(vx.InputError, match=message):
        vx.models.surrogates(*arguments)
