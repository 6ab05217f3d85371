"""Calls on arrays need no Polars, which hangs in a forked child."""

import multiprocessing
import pickle
import sys

import numpy as np
import polars as pl
import pytest

import visiplex as vx

VALUES = np.random.default_rng(0).normal(size=300)
DAYS = np.datetime64("2020-01-01") + np.arange(300) * 3 // 2
MONTHS = np.datetime64("2020-01") + np.arange(300)


def on_arrays():
    found = []
    for times in (DAYS, DAYS.astype("M8[ns]"), MONTHS, DAYS - DAYS[0]):
        stream = vx.Stream(max_span="90d")
        found += stream.push(VALUES[:9], times[:9]).tolist()
        found += pickle.loads(pickle.dumps(stream)).push(VALUES[9:], times[9:]).tolist()
        found += vx.degrees(VALUES, times, max_span="3d").tolist()
        graph = vx.graph(VALUES, times, weight="slope", max_span="1w12h")
        found += [*graph.degrees, *graph.weights, *graph.past_clustering]
    return found


def by_calendar():
    return vx.degrees(VALUES, DAYS, max_span="1mo")


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works_on_arrays_or_fails_at_once():
    pl.DataFrame({"a": VALUES}).sort("a").select(pl.col("a").cum_sum())
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(on_arrays).get(60) == on_arrays()
        with pytest.raises(Exception, match="spawn"):
            pool.apply_async(by_calendar).get(60)
