import numpy as np
import polars as pl
import pytest

from visiplex import InputError, models


@pytest.mark.parametrize("model", [models.market, models.warming])
def test_the_seed_fixes_the_record(model):
    assert model(2, 1, seed=1).equals(model(2, 1, seed=1))
    assert not model(2, 1, seed=1).equals(model(2, 1, seed=2))


def test_stocks_move_together_in_a_crisis():
    market = models.market(4, 3, bars=13, seed=0)
    prices = market.drop("time", "crisis").to_numpy()
    returns, crisis = np.diff(np.log(prices), axis=0), market["crisis"].to_numpy()[1:]
    assert np.array_equal(prices, prices.round(2))
    assert market["time"].diff().min().total_seconds() == 30 * 60
    assert np.corrcoef(returns[crisis].T)[0, 1:].min() > 0.6
    assert np.corrcoef(returns[~crisis].T)[0, 1:].max() < 0.25


def test_early_spikes_stay_below_the_late_ordinary_months():
    record = models.warming(seed=0)
    spikes = record.filter("spike")
    assert (record.height, spikes.height) == (140 * 12, 8)
    assert spikes["anomaly"][0] < record.filter(~pl.col("spike"))["anomaly"].tail(60).median()


def test_impossible_records_are_refused():
    with pytest.raises(InputError, match="more than the 200,000,000 values"):
        models.market(10_000, 100)
    with pytest.raises(InputError, match="spikes must be a whole number from 0 to 3"):
        models.warming(3, 4)
