import subprocess
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import plotly.graph_objects as go
import polars as pl
import pytest

import visiplex as vx
from visiplex.reports.labels import shortened
from visiplex.reports.thinning import thinned


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


def segments(figure, name):
    """The lines of that name, as (x, y, x, y)."""
    lines = figure.select_traces({"name": name})
    return {
        ends for t in lines for ends in zip(t.x[::3], t.y[::3], t.x[1::3], t.y[1::3], strict=True)
    }


def notes(figure):
    return " ".join(note.text for note in figure.layout.annotations)


def test_importing_the_package_loads_nothing_that_draws():
    code = "import sys, visiplex; print({'plotly', 'jinja2', 'visiplex.reports'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_lines_of_sight_join_the_tops_of_bars():
    figure = vx.graph([4, 2, None, 1], [0, 9, 9.5, 10]).plot()
    assert isinstance(figure, go.Figure)
    assert segments(figure, "lines of sight") == {(0, 4, 9, 2), (9, 2, 10, 1)}
    assert {(x, top) for x, _, _, top in segments(figure, "samples")} == {(0, 4), (9, 2), (10, 1)}


def test_horizontal_lines_of_sight_are_level():
    figure = vx.graph([3, 1, 2], kind="horizontal").plot()
    assert segments(figure, "lines of sight") == {(0, 1, 1, 1), (1, 1, 2, 1), (0, 2, 2, 2)}


def test_peaks_see_each_other_over_a_shoulder():
    figure = vx.graph([0, 1, 0, 4, 5, 0]).plot(peaks=True)
    assert segments(figure, "edges between peaks") == {(1, 1, 4, 5)}


def test_a_graph_spaced_by_rows_is_drawn_by_rows():
    figure = vx.graph([4, 2, 1], [0, 9, 10], spacing="rows").plot()
    assert (0, 4, 2, 1) in segments(figure, "lines of sight")


def test_a_dense_graph_says_what_it_leaves_out():
    graph = vx.graph(np.arange(700) ** 2)
    figure = graph.plot()
    lines = segments(figure, "lines of sight")
    assert f"Of {len(graph.edges):,} lines of sight, {len(lines):,} long ones" in notes(figure)
    assert len(lines) <= 2000


@pytest.mark.parametrize("bursts", [False, True])
def test_thinning_keeps_the_outline(bursts):
    random = np.random.default_rng(0)
    values = random.standard_cauchy(100_000)
    times = np.cumsum(random.pareto(0.7, len(values)) if bursts else np.ones(len(values)))
    kept = thinned(times, values, 400)
    assert len(kept) <= 400
    for rows in np.split(np.arange(len(values)), np.linspace(0, len(values), 100, dtype=int)[1:-1]):
        assert {rows[values[rows].argmin()], rows[values[rows].argmax()]} <= set(kept)


def test_the_line_holds_every_event_and_breaks_at_a_long_gap():
    values = vx.models.ar1(200_000, seed=0)
    values[50_000:70_000] = values[::1000] = np.nan
    result = vx.extremes(values, tail="both", top=100)
    figure = result.plot()
    line = trace(figure, "series")
    assert len(line.x) < 7000
    assert set(result.events["index"]) <= set(line.x)
    assert np.isnan(line.y).sum() == 1
    for scope in ("global", "local"):
        events, markers = result.events.filter(scope=scope), trace(figure, f"{scope} event")
        assert set(zip(markers.x, markers.y, strict=True)) == set(
            events.select("index", "value").rows()
        )


@pytest.mark.parametrize("peaks", [False, True])
def test_ranks_and_thresholds_are_those_of_the_result(peaks):
    result = vx.extremes(np.random.default_rng(0).exponential(size=20_000).round(1), peaks=peaks)
    figure = result.plot()
    cloud = trace(figure, "samples")
    leaders = result.ranks.filter(pl.min_horizontal("height_rank", "degree_rank") <= 2000)
    assert set(zip(cloud.x, cloud.y, strict=True)) == set(
        leaders.select("height_rank", "degree_rank").rows()
    )
    assert "leading 2,000" in notes(figure)
    assert trace(figure, "mean + 3σ").y[0] == result.thresholds["threshold"][0]


def test_many_series_are_cut_short_or_chosen(walks):
    result = vx.extremes(walks("abcdefgh"), value=list("abcdefgh"))
    assert "first 6 of 8 series" in notes(result.plot())
    assert list(trace(result.plot("h"), "series").y) == walks("abcdefgh")["h"].to_list()
    with pytest.raises(vx.InputError, match="series must be one of"):
        result.plot("z")


@pytest.mark.parametrize(
    ("times", "places"),
    [
        (
            [date(850, 1, 1), date(850, 1, 2), date(850, 1, 5)],
            ["0850-01-01", "0850-01-02", "0850-01-05"],
        ),
        (np.array([0, 1, 4], "datetime64[ns]") + np.timedelta64(10**18), [0, 1e-9, 4e-9]),
        (np.datetime64("12000-01-01") + np.arange(3), [0, 86_400, 172_800]),
        ([timedelta(minutes=m) for m in (0, 1, 4)], [0, 60, 240]),
        ([time(0, 0), time(0, 1), time(0, 4)], [0, 60, 240]),
        (
            # The hour from 01:00 comes twice.
            pl.Series(
                [datetime(2020, 11, 1, 5, 30), datetime(2020, 11, 1, 6), datetime(2020, 11, 1, 7)]
            )
            .dt.replace_time_zone("UTC")
            .dt.convert_time_zone("America/New_York"),
            ["2020-11-01 05:30", "2020-11-01 06:00", "2020-11-01 07:00"],
        ),
    ],
)
def test_any_times_run_forwards(times, places):
    assert list(trace(vx.graph([1, 3, 2], times).plot(), "nodes").x) == places
    assert list(trace(vx.extremes([1, 3, 2], time=times).plot(), "series").x) == places


@pytest.mark.parametrize(
    "values",
    [
        [],
        [5],
        [2, 2, 2],
        [False, True, False],
        [1, 2**62, 3],
        pl.Series(map(Decimal, "132")),
        [1e-300, 3e-300, 0.0],
    ],
)
def test_odd_values_are_drawn(values, tmp_path):
    expected = [float(value) for value in values]
    graph, extremes = vx.graph(values), vx.extremes(values, tail="both", peaks=True)
    assert list(trace(graph.plot(peaks=True), "nodes").y) == expected
    assert list(trace(extremes.plot(), "series").y) == expected
    for result in (graph, extremes):
        result.write_html(tmp_path / "page.html")


def test_the_timeline_shows_the_summary(walks):
    result = vx.snapshots(walks(), every="1mo")
    figure, known = result.plot(), result.summary.drop_nulls("excess")
    names = {"information": "information", "chance": "chance", "excess": "excess over chance"}
    for column, name in names.items():
        assert list(trace(figure, name).y) == known[column].to_list()
        assert list(trace(figure, name).x) == known["start"].cast(pl.String).to_list()
    assert (
        list(trace(figure, "running mean of the excess").y) == result.summary["smoothed"].to_list()
    )


@pytest.mark.parametrize(("size", "edges"), [(5, 10), (12, 11)])
def test_a_large_complete_graph_is_drawn_as_its_tree(walks, size, edges):
    layers = vx.multiplex(walks("lkjihgfedcba"[:size])).layer_graph()
    figure = layers.plot()
    assert len(segments(figure, "edges")) == edges
    assert len(segments(layers.backbone().plot(), "edges")) == len(layers.backbone().edges)
    assert trace(figure, "matrix").x == layers.names
    np.testing.assert_allclose(trace(figure, "matrix").z, layers.matrix, 1e-6)


def test_layers_that_share_no_rows_get_places_of_their_own(walks):
    early = pl.int_range(pl.len()) < 200
    frame = walks().with_columns(
        pl.when(early).then(pl.col("a", "b")), pl.when(~early).then(pl.col("c", "d"))
    )
    nodes = trace(vx.multiplex(frame).layer_graph().plot(), "layers")
    assert len(set(zip(nodes.x.round(1), nodes.y.round(1), strict=True))) == 4


def test_a_multiplex_is_drawn_where_its_series_have_begun(walks):
    frame = (
        walks("abcdef").drop("time").with_columns(pl.when(pl.int_range(pl.len()) >= 100).then("b"))
    )
    figure = vx.multiplex(frame).plot()
    assert "first 5 of 6 layers. Rows 100 to 159 of 400" in notes(figure)
    nodes = figure.select_traces({"name": "nodes"})
    assert [list(layer.y) for layer in nodes] == [
        frame[name][100:160].to_list() for name in "abcde"
    ]


def test_shortened_names_stay_distinct():
    names = shortened([f"the long name {k} of a series" for k in range(3)] + ["short"])
    assert len(set(names)) == 4
    assert max(map(len, names)) < 20
