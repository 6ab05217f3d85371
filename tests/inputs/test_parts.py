"""Any stretch of stored data reads as that stretch of the whole table."""

import pickle

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from markets import LONG, WIDE
from visiplex.inputs import parts, survey, transforms
from visiplex.inputs.table import load_table


def gappy(frame):
    """Halts that outlast a batch, a late start and single gaps."""
    row = pl.int_range(pl.len())
    return frame.with_columns(
        pl.when(~row.is_between(300, 700)).then("SIM01"), pl.when(row % 7 > 0).then("SIM02")
    )


def ticks():
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.integers(0, 60_000, 9000))
    return pl.DataFrame(
        {
            "time": np.datetime64("2024-03-01T09:30", "ms") + 1000 * seconds,
            "id": rng.choice([9, 10, 11, 200], len(seconds)),
            "price": 900 + rng.normal(size=len(seconds)).cumsum().round(2),
        }
    )


DIFF, BARS = {"transform": "diff"}, {"resample": "1m"}
CASES = {
    "returns": (gappy(WIDE), {"transform": "log_return"}),
    "logs": (WIDE, {"transform": "log"}),
    "steps of integers": (gappy(WIDE).with_columns((pl.col(pl.Float64) * 100).cast(int)), DIFF),
    "steps, newest first": (gappy(WIDE).reverse(), DIFF),
    "steps, long": (gappy(WIDE).unpivot(index="time").drop_nulls(), DIFF),
    "anomalies": (gappy(WIDE), {"transform": "anomaly"}),
    "anomalies, long": (LONG, {"transform": "anomaly", "exclude": "SIM02"}),
    "text dates": (WIDE.with_columns(pl.col("time").dt.strftime("%d/%m/%Y")), {}),
    "text dates, long": (LONG.with_columns(pl.col("time").dt.strftime("%Y-%m-%d")), DIFF),
    "repeats": (pl.concat([WIDE, WIDE[::3]]), {"spacing": "rows"}),
    "empty rows": (pl.concat([WIDE[:500], WIDE.clear(3), WIDE[500:]]), {}),
    "bars": (ticks(), BARS),
    "bars by series": (ticks().sort("id", maintain_order=True), BARS | {"columns": [200, 9]}),
    "bars of returns": (ticks(), BARS | {"transform": "log_return"}),
    "wide bars": (gappy(WIDE), {"resample": "2d"}),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    for name, size in {"_PIECE_VALUES": 1500, "_BATCH_ROWS": 700, "_BLOCK_ROWS": 64}.items():
        monkeypatch.setattr(survey, name, size)
    monkeypatch.setattr(parts, "_VALUES_A_BATCH", 1500)
    monkeypatch.setattr(transforms, "_SEASONAL_ROWS", 900)


@pytest.mark.parametrize("lazy", [False, True], ids=["file", "query"])
@pytest.mark.parametrize("case", CASES)
def test_no_keyword_loads_the_data_whole(case, lazy, tmp_path):
    frame, options = CASES[case]
    frame.write_parquet(path := tmp_path / "data.parquet", row_group_size=500)
    whole = load_table(frame, **options)
    stored = parts.open_parts(pl.scan_parquet(path) if lazy else path, for_workers=True, **options)
    assert isinstance(stored, parts.OnDisk)
    assert stored.timeline.names == whole.values.columns
    assert stored.timeline.times.equals(whole.times)
    rows = whole.values.height
    for start, end in [
        (0, 9),
        (rows // 3, rows // 2),
        (rows * 5 // 8, rows * 3 // 4),
        (rows - 1, rows),
    ]:
        part, first = stored.part(start, end)
        table = pickle.loads(pickle.dumps(part)).read()
        assert table.values.height < end - start + 70
        found, expected = table.rows(start - first, end - first), whole.rows(start, end)
        assert found.times.equals(expected.times)
        # The seasons turn from one row to the next, so their rounding depends on the first.
        slack = 1e-9 if whole.transform == "anomaly" else 0
        assert found.values.schema == expected.values.schema
        np.testing.assert_allclose(found.values, expected.values, rtol=0, atol=slack)


def test_ticks_are_refused_before_their_times_are_read(monkeypatch):
    monkeypatch.delattr(parts, "survey")
    apart = ticks().with_columns(pl.col("time") + pl.duration(milliseconds="id"))
    with pytest.raises(vx.InputError, match=r"share no times.*resample="):
        parts.open_parts(apart.lazy(), for_workers=True)
