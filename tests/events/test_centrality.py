"""Ranking by other centralities, against NetworkX."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

import visiplex as vx
from events import oracle
from visiplex.events import centrality

WALK = np.random.default_rng(0).integers(-9, 10, 150).cumsum()


@pytest.mark.parametrize("peaks", [False, True])
@pytest.mark.parametrize("measure", ["betweenness", "closeness", "subgraph"])
def test_centralities(measure, peaks):
    report = vx.extremes(pl.Series(WALK).scatter([7, 8], None), rank_by=measure, peaks=peaks)
    nodes = report.ranks.drop_nulls().sort("index")
    graph = nx.Graph(vx.graph(nodes["value"], nodes["index"], spacing="time").edges.tolist())
    wanted = getattr(nx, f"{measure}_centrality")(graph)
    assert nodes["centrality"].to_list() == pytest.approx([wanted[node] for node in sorted(graph)])
    assert report.ranks["centrality_rank"].drop_nulls().to_list() == list(range(1, len(graph) + 1))


def test_events_follow_the_centrality():
    report, heights = vx.extremes(WALK, rank_by="closeness", top=4, baseline=None), WALK.tolist()
    scores = dict(report.ranks.select("index", "centrality").rows())
    events = oracle.all_events(heights, vx.graph(WALK).edges.tolist())
    degrees = vx.degrees(WALK)
    assert report.events.select("index", "centrality", "degree").rows() == [
        (event.peak, scores[hub], degrees[event.start : event.end + 1].max())
        for event, hub, _ in oracle.report(heights, events, scores, 4)
    ]


def test_the_global_generator_is_left_alone():
    before = np.random.get_state()  # noqa: NPY002
    vx.extremes(np.tile(WALK, 3), rank_by="subgraph")
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


def test_rounding_breaks_no_tie():
    ranks = vx.extremes(np.r_[WALK, 999, WALK[::-1]], rank_by="subgraph").ranks.sort("index")
    places = ranks["centrality_rank"].to_numpy()
    assert (places[:150] < places[:150:-1]).all()


def test_long_work_in_its_own_process_gives_the_same_ranks(monkeypatch):
    here = vx.extremes(WALK, rank_by="betweenness").ranks
    monkeypatch.setattr(centrality, "BRIEF_WORK", 0)
    assert vx.extremes(WALK, rank_by="betweenness").ranks["index"].equals(here["index"])


@pytest.mark.parametrize(
    ("measure", "values", "limit"),
    [
        ("betweenness", np.arange(250_000), "nodes × edges up to 20,000,000,000"),
        ("subgraph", np.arange(200) ** 2, "mean degree up to 100"),
    ],
)
def test_graphs_that_are_too_large_are_refused(measure, values, limit):
    with pytest.raises(vx.InputError, match=limit):
        vx.extremes(values, rank_by=measure)
