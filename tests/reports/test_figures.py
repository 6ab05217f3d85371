import subprocess
import sys

import numpy as np
import plotly.graph_objects as go
import pytest

import visiplex as vx
from pictures import notes, segments
from visiplex.reports.labels import shortened
from visiplex.reports.thinning import thinned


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


def test_shortened_names_stay_distinct():
    names = shortened([f"the long name {k} of a series" for k in range(3)] + ["short"])
    assert len(set(names)) == 4
    assert max(map(len, names)) < 20
