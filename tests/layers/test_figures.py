import numpy as np
import polars as pl
import pytest

import visiplex as vx
from pictures import notes, segments, trace


def test_the_timeline_shows_each_window_at_its_end():
    result = vx.snapshots(vx.models.market(6, 3, bars=10, seed=0).drop("crisis"))
    figure, summary = result.plot(), result.summary
    names = {"excess": "excess over chance", "smoothed": "running mean"}
    for column in ("information", "chance", "excess", "smoothed"):
        line = trace(figure, names.get(column, column))
        assert list(line.y) == summary[column].to_list()
        assert list(line.x) == summary["end"].dt.to_string("%F").to_list()
    assert list(trace(figure, "95% interval").y) == [*summary["low"], *summary["high"][::-1]]
    assert list(trace(figure, "regime").y[::3]) == result.regimes["excess"].to_list()
    assert set(trace(figure, "regimes").x) == {"2001-07-01", "2002-01-01"}
    assert not list(figure.select_traces({"name": "coverage"}))


def test_coverage_is_drawn_where_it_varies(walks):
    thin = (pl.int_range(pl.len()) % 2 == 0) | (pl.col("time").dt.quarter() != 2)
    result = vx.snapshots(walks().with_columns(pl.when(thin).then(pl.col("a", "b"))))
    assert list(trace(result.plot(), "coverage").y) == pytest.approx([1, 0.75, 1, 1, 1], abs=0.01)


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
