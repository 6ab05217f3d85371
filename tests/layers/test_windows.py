import datetime as dt

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import visiplex as vx
from markets import panel
from visiplex.inputs.windows import windows_of

NEW_YORK = "America/New_York"
RANDOM = np.random.default_rng(0)


def times(start, end, step="1h", zone=None):
    ends = map(dt.datetime.fromisoformat, (start, end))
    return pl.datetime_range(*ends, step, time_zone=zone, eager=True)


def cut(stamps, *options):
    return windows_of(stamps, len(stamps), *options)


@pytest.mark.parametrize("every", ["1mo", "1w", "1d", "1h"])
@pytest.mark.parametrize("zone", [None, NEW_YORK])
def test_windows_are_those_of_polars(every, zone):
    stamps = times("2021-02-20T05:00", "2021-11-20", "30m", zone)
    groups = stamps.to_frame("time").group_by_dynamic("time", every=every, include_boundaries=True)
    ours = cut(stamps, every)
    found = zip(ours.start, ours.end, np.diff(ours.bounds).ravel(), strict=True)
    assert list(found) == groups.agg(pl.len()).drop("time").rows()


def test_a_day_whose_midnight_is_skipped():
    stamps = times("2018-11-03", "2018-11-05T23:00", zone="America/Sao_Paulo")
    assert np.diff(cut(stamps, "1d").bounds).ravel().tolist() == [24, 23, 24]


@pytest.mark.parametrize("every", ["6h", dt.timedelta(hours=6), np.timedelta64(6, "h")])
def test_hours_keep_to_the_wall_clock(every):
    windows = cut(times("2024-03-08", "2024-11-05", zone=NEW_YORK), every)
    assert set(windows.start.dt.hour()) == {0, 6, 12, 18}
    assert set(np.diff(windows.bounds[:-1]).ravel()) == {5, 6, 7}
    assert windows.end[:-1].equals(windows.start[1:])


def test_numpys_months_are_months():
    stamps = times("2020-01-01", "2021-12-31", "1d")
    assert cut(stamps, np.timedelta64(1, "M")).start.equals(cut(stamps, "1mo").start)
    assert len(cut(stamps, np.timedelta64(1, "Y"))) == 2


def test_plain_seconds_are_refused_with_advice_that_works():
    seconds, values = np.arange(1000) / 100, RANDOM.random((1000, 2))
    with pytest.raises(vx.InputError, match=r"\(seconds \* 1e6\).round\(\).astype\('m8\[us\]'\)"):
        vx.snapshots(values, time=seconds, every="2s")
    study = vx.snapshots(values, time=(seconds * 1e6).round().astype("m8[us]"), every="2s")
    assert study.summary.select("end", "rows", "complete").rows() == [
        (dt.timedelta(seconds=end), 200, True) for end in (2, 4, 6, 8, 10)
    ]
    assert (
        study.layer_graph(dt.timedelta(seconds=3)).edges["weight"][0]
        == study.pairs["information"][1]
    )


@pytest.mark.parametrize(
    "when", ["2024-03-08T09:30-05:00", "2024-03-08T14:30Z", "2024-03-08T09:30", "2024-03-08T09"]
)
def test_a_moment_with_a_zone_finds_its_window(when):
    stamps = times("2024-03-08", "2024-03-09", "1m", NEW_YORK)
    study = vx.snapshots(RANDOM.random((len(stamps), 2)), time=stamps, every="1h")
    assert study.layer_graph(when).edges["weight"][0] == study.summary["information"][9]


def test_one_trailing_window_ends_at_each_step():
    frame = panel(300, 4, 0.5)
    summary, days = vx.snapshots(frame, every="1d", period="3mo").summary, frame["time"]
    assert summary["end"].equals(pl.date_range(days[0], days[-1], eager=True).dt.offset_by("1d"))
    assert summary["start"].equals(summary["end"].dt.offset_by("-3mo"))
    for start, end, rows, complete in summary.select("start", "end", "rows", "complete").rows():
        assert rows == days.is_between(start, end, "left").sum()
        # The data starts on a Monday, and so spans the weekend before.
        assert complete == (start >= days[0] - dt.timedelta(2))


def test_windows_of_rows_trail_too():
    study = vx.snapshots(RANDOM.random((250, 3)), every=100, period=120)
    found = study.summary.select("start", "end", "rows", "complete").rows()
    assert found == [(0, 100, 100, False), (80, 200, 120, True)]
    assert "last 50 rows" in study.notes[0]
    assert study.drivers.columns == ["start", "end", "series", "excess"]
    assert study.layer_graph(90).edges["weight"].mean() == pytest.approx(
        study.summary["information"][0]
    )


@pytest.mark.parametrize(
    ("every", "period"),
    [("1q", None), ("1d", "3mo"), ("1mo", "1q"), ("1w", "8w"), (50, None), (7, 40)],
)
def test_cutting_the_data_changes_no_complete_window(every, period):
    frame = panel(300, 4, 0.5)
    whole = vx.snapshots(frame, every=every, period=period).summary.drop("regime")
    for rows in (128, 129, 130, 131, 132, 200):
        part = vx.snapshots(frame[:rows], every=every, period=period).summary.drop("regime")
        complete = part.filter("complete")
        assert complete.height
        assert_frame_equal(
            complete, whole[: part.height].filter(part["complete"]), check_exact=True
        )


@pytest.mark.parametrize(
    ("stamps", "complete"),
    [
        (times("2020-01-01", "2020-09-01", "1mo"), [True, True, True]),
        (times("2020-02-01", "2020-08-01", "1mo"), [False, True, False]),
        (times("2020-01-01", "2020-08-01", "1mo").dt.month_end(), [True, True, False]),
        (times("2020-01-01", "2020-06-30T22:00"), [True, False]),
        (panel(130, 2, 0)["time"], [True, True]),  # to Friday, 29 June
        (panel(129, 2, 0)["time"], [True, False]),
    ],
)
def test_complete_windows(stamps, complete):
    assert cut(stamps, "1q").complete.tolist() == complete


@pytest.mark.parametrize("options", [("1w",), ("1d", "1w"), (10,), (4, 10)])
def test_groups_are_cut_as_if_alone(options):
    parts = [panel(rows, 2, 0)["time"][skip:] for rows, skip in ((40, 3), (0, 0), (1, 0), (90, 50))]
    ends = np.cumsum([0, *map(len, parts)])
    groups = np.column_stack([ends[:-1], ends[1:]])
    together = windows_of(pl.concat(parts), ends[-1], *options, groups=groups)
    for group, part in enumerate(parts):
        alone, own = cut(part, *options), together.group == group
        assert np.array_equal(together.bounds[own], alone.bounds + ends[group])
        assert together.start.filter(own).equals(alone.start)
        assert np.array_equal(together.complete[own], alone.complete)
