"""The lazy search, against merging the runs of all peaks."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracles
import visiplex as vx
from events import oracle

FIELDS = ("index", "start", "end", "degree", "degree_rank", "height_rank", "scope", "highest_since")
EVERY_EVENT = {"percentile": 0, "block": 1}


def expected(
    values, times, edges, natural, top=10, peaks=False, direction="both", every=None, kind="natural"
):
    """The report's fields, from values with none missing, their edges and the natural ones."""
    count, links, nodes = len(values), edges, range(len(values))
    if peaks:
        nodes = [
            first for first, last in oracle.flat_tops(values, nodes) if first and last < count - 1
        ]
        only_peaks = [value if at in nodes else None for at, value in enumerate(values)]
        links = oracles.edges(only_peaks, times, kind)
    degrees = oracles.degrees_of(links, count, direction)
    scores = {at: degrees[at] for at in nodes}
    by_degree, by_height = (
        oracle.ranks(values, scores),
        oracle.ranks(values, dict.fromkeys(nodes, 0)),
    )
    windows = {}
    for event in oracle.all_events(values, natural, times):
        windows.setdefault(every and every(event.peak), []).append(event)
    return [
        (
            event.peak,
            times[event.start],
            times[event.end],
            scores.get(hub),
            by_degree.get(hub),
            by_height.get(event.peak),
            "global" if leads else "local",
            next(
                (times[at] for at in range(event.peak)[::-1] if values[at] >= values[event.peak]),
                None,
            ),
        )
        for events in windows.values()
        for event, hub, leads in oracle.report(values, events, scores, top)
    ]


def spans(values, times=None, **options):
    return vx.extremes(values, time=times, **options).events.select("start", "end").rows()


@settings(max_examples=400)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from([None, *range(7), 12]), st.integers(1, 3)),
        min_size=1,
        max_size=30,
    ),
    uneven=st.booleans(),
    scale=st.sampled_from([1, 0.1]),
    tail=st.sampled_from(["high", "low"]),
    every=st.none() | st.integers(1, 12),
    options=st.fixed_dictionaries(
        {
            "top": st.integers(1, 5),
            "kind": st.sampled_from(["natural", "horizontal"]),
            "peaks": st.booleans(),
            "direction": st.sampled_from(["both", "past", "future"]),
        }
    ),
)
def test_small_series_with_ties_and_gaps(rows, uneven, scale, tail, every, options):
    values = [value for value, _ in rows] + [3]
    times = np.cumsum([0, *(step * step if uneven else 1 for _, step in rows)]).tolist()
    present = [row for row, value in enumerate(values) if value is not None]
    heights = [values[row] * (1 if tail == "high" else -1) for row in present]
    clock = [times[row] for row in present]
    edges = oracles.edges(heights, clock, options["kind"])
    window = every and (lambda at: present[at] // every)
    wanted = expected(
        heights, clock, edges, oracles.edges(heights, clock, "natural"), every=window, **options
    )

    frame = pl.DataFrame({"time": times, "x": values}).with_columns(pl.col("x") * scale)
    report = vx.extremes(frame, tail=tail, every=every, spacing="time", baseline=None, **options)
    assert report.events.select(FIELDS).rows() == [(present[at], *rest) for at, *rest in wanted]


def shapes():
    random, at = np.random.default_rng(0), np.arange(1500)
    noise = random.integers(-20, 21, len(at))
    yield "noise", noise
    yield "walk", np.cumsum(noise)
    yield "ticks", np.cumsum(noise // 14)
    yield "trend", at + noise
    yield "crash", abs(at - 1000) * np.where(at < 1000, -1, -4) + noise // 3
    yield "bowl", (at[:400] - 200) ** 2 // 40 + noise[:400]
    yield "showers", (noise - 4).clip(0) ** 2
    yield "clipped", (60 * np.sin(at / 50) + noise).astype(int).clip(-50, 50)
    yield "terraces", np.repeat(noise[:40], random.integers(1, 300, 40) ** 2 // 1000 + 1)
    yield "tower", np.where(at == 700, 10**6, noise)


@pytest.mark.parametrize("kind", ["natural", "horizontal"])
@pytest.mark.parametrize("values", [pytest.param(values, id=name) for name, values in shapes()])
def test_long_series(values, kind):
    heights, times = values.tolist(), range(len(values))
    edges, natural = (vx.graph(values, kind=it).edges.tolist() for it in (kind, "natural"))
    for top in (1, 10, 10**6):
        report = vx.extremes(values, kind=kind, top=top, baseline=None, **EVERY_EVENT)
        assert report.events.select(FIELDS).rows() == expected(heights, times, edges, natural, top)
    every_event = [event[:3] for event in oracle.all_events(heights, natural)]
    assert report.comparison.select("start", "end", "index").rows() == every_event


def test_a_series_long_enough_for_threads_has_the_same_spans_at_any_top():
    trend = np.arange(50_000) // 20 + np.random.default_rng(0).poisson(50, 50_000)
    few, many = (set(spans(trend, top=top)) for top in (3, 500))
    assert few < many


TICKS = np.cumsum(np.random.default_rng(1).integers(-2, 3, 2000)) + 10_000


@pytest.mark.parametrize("tail", ["high", "low"])
@pytest.mark.parametrize(
    "values",
    [
        pytest.param(TICKS / 100, id="dollars"),
        pytest.param(TICKS / 100 + 273.15, id="shifted"),
        pytest.param(TICKS / 100 + 1e9, id="far"),
        pytest.param(TICKS * 1e-15, id="tiny"),
        pytest.param(TICKS * 1.7e304, id="huge"),
        pytest.param(TICKS * 5e-324, id="subnormal"),
        pytest.param((TICKS / 100 - 100.13) / 0.37, id="centred"),
        pytest.param((TICKS / 100).astype("f4"), id="float32"),
        pytest.param(TICKS + 2**60, id="large"),
        pytest.param(TICKS - TICKS.min() - 2**62 - 2**62, id="least"),
        pytest.param(2**64 - 1 - (TICKS.max() - TICKS).astype("u8"), id="greatest"),
        pytest.param(TICKS.astype("u2"), id="unsigned"),
        pytest.param(pl.Series(TICKS).cast(pl.Decimal(12, 2)) / 100, id="decimal"),
    ],
)
def test_units_never_change_the_events(values, tail):
    def findings(values):
        report = vx.extremes(values, tail=tail, sigmas=0.5, **EVERY_EVENT)
        return report.events.select(FIELDS).rows(), report.comparison.select(
            "start", "end", "sigma"
        ).rows()

    assert findings(values) == findings(TICKS)


@pytest.mark.parametrize("change", [lambda x: x / 10 + 273.15, lambda x: (x - x.mean()) / x.std()])
def test_units_never_change_the_baseline_or_the_p_values(change):
    at = np.arange(2000)
    counts = at**2 // 20_000 + at % 12 + np.random.default_rng(0).poisson(9, 2000)
    whole, changed = (vx.extremes(values).events for values in (counts, change(counts)))
    assert changed.select(FIELDS).equals(whole.select(FIELDS))
    assert changed["p_value"].to_list() == pytest.approx(whole["p_value"].to_list())


@pytest.mark.parametrize(
    "limits", [np.iinfo("i8"), np.iinfo("u8"), np.finfo("f8")], ids=["i8", "u8", "f8"]
)
def test_the_widest_range_of_each_type(limits):
    values = np.array([limits.min, limits.max, limits.min, limits.max], limits.dtype)
    assert sorted(spans(values)) == [(1, 1), (3, 3)]
    assert sorted(spans(values, tail="low")) == [(0, 0), (2, 2)]
    assert vx.extremes(values).degree_curve()["samples"].to_list() == [2, 2]


@pytest.mark.parametrize("peaks", [False, True])
@pytest.mark.parametrize("heights", [(5, 5), (9, 1), (1, 9)])
@pytest.mark.parametrize("length", [9, 100])
def test_two_spikes_on_zeros_are_two_events(peaks, heights, length):
    values, places = np.zeros(length), [1, length - 2]
    values[places] = heights
    assert sorted(spans(values, peaks=peaks)) == [(at, at) for at in places]


def test_a_bump_in_a_trough_is_no_event():
    report = vx.extremes([40, 25, 12, 4, 0, 1, 0, 4, 12, 25, 40], **EVERY_EVENT)
    assert report.comparison["index"].to_list() == [0, 10]


def test_a_shoulder_is_no_event():
    assert spans([0, 1, 1, 1, 9, 0]) == [(4, 4)]


@pytest.mark.parametrize(
    "options",
    [{}, {"peaks": True}, {"every": 2}, {"rank_by": "subgraph"}, {"rank_by": "closeness"}],
)
@pytest.mark.parametrize("values", [[], [1.5], [0.1] * 50, [0.0, -0.0, 0.0], [7, None, 7]], ids=len)
def test_a_flat_series_has_no_events(values, options):
    report = vx.extremes(values, tail="both", **options)
    assert report.events.is_empty()
    assert report.comparison.is_empty()
    assert not report.thresholds.filter(rule="sigma")["samples"].sum()
    assert report.ranks.height == (0 if "peaks" in options else 2 * len(values))
    assert report.samples(tail="low").height == len(values)
    assert report.degree_curve(tail="low").height <= 1
    assert repr(report).startswith("No event was found.\n0 high and low events")
