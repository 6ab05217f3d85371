"""Each exact result, against simulation."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

import visiplex as vx
from visiplex import theory

# Uniform noise is its own quantile.
NOISE = np.random.default_rng(0).random(400_000)


def horizontal(values, **options):
    return vx.degrees(values, kind="horizontal", **options)


def edges(values, kind="horizontal"):
    return set(map(tuple, vx.graph(values, kind=kind).edges.tolist()))


@pytest.mark.parametrize("direction", ["both", "past", "future"])
def test_degree_distribution(direction):
    shares = np.bincount(horizontal(NOISE, direction=direction)) / len(NOISE)
    exact = theory.degree_distribution(np.arange(len(shares)), direction)
    assert shares == pytest.approx(exact, abs=0.002)


@pytest.mark.parametrize("n", [1, 2, 5, 40])
def test_mean_degree(n):
    measured = horizontal(NOISE[: 2000 * n].reshape(n, 2000)).mean()
    assert measured == pytest.approx(theory.mean_degree(n), abs=0.02)


@pytest.mark.parametrize("period", [1, 2, 3, 10])
def test_periodic_mean_degree(period):
    inner = horizontal(np.tile(NOISE[:period], 5))[2 * period : 3 * period]
    assert inner.mean() == pytest.approx(theory.periodic_mean_degree(period))


def test_mean_clustering():
    measured = nx.average_clustering(nx.Graph(edges(NOISE[:10_000])))
    assert measured == pytest.approx(theory.mean_clustering(), abs=0.005)


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_the_degree_of_a_value(quantile):
    degrees = horizontal(NOISE)[abs(NOISE - quantile) < 0.01]
    assert degrees.mean() == pytest.approx(theory.expected_degree(quantile), rel=0.01)
    least = np.arange(12)
    reached = (degrees[:, None] >= least).mean(axis=0)
    assert reached == pytest.approx(theory.degree_p_value(least, quantile), abs=0.015)


def test_the_ends_of_the_distribution():
    assert theory.expected_degree([0, 1]).tolist() == [2, np.inf]
    assert theory.degree_p_value([2, 3, 3], [0, 0, 1]).tolist() == [1, 0, 1]


@pytest.mark.parametrize("layers", [1, 2, 3, 5])
def test_edge_overlap(layers):
    graphs = [edges(layer) for layer in NOISE.reshape(20, -1)[:layers]]
    measured = sum(map(len, graphs)) / (layers * len(set.union(*graphs)))
    assert measured == pytest.approx(theory.edge_overlap(layers), abs=0.003)


@pytest.mark.parametrize(
    ("kind", "process"),
    [("horizontal", "noise"), ("horizontal", "logistic"), ("natural", "noise")],
)
def test_motif_frequencies(kind, process):
    n = 30_000
    logistic = vx.models.coupled_maps(n, maps=1, coupling=0, seed=0)[:, 0]
    linked = edges(NOISE[:n] if process == "noise" else logistic, kind)
    extra = [(0, 2), (1, 3), (0, 3)]
    counts = Counter(
        "_".join(f"{a}{b}" for a, b in extra if (at + a, at + b) in linked) or "none"
        for at in range(n - 3)
    )
    exact = theory.motif_frequencies(kind, process)
    assert {motif: counts[motif] / n for motif in exact} == pytest.approx(exact, abs=0.008)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: theory.expected_degree(95), "quantile must lie from 0 to 1"),
        (lambda: theory.expected_degree("high"), "quantile must hold numbers"),
        (lambda: theory.degree_distribution(2.5), "whole numbers"),
        (lambda: theory.degree_p_value([3, 4], [0.1, 0.2, 0.3]), "shape"),
        (lambda: theory.mean_degree(0), "n must be"),
        (lambda: theory.motif_frequencies("natural", "logistic"), "for a natural graph"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(vx.InputError, match=cause):
        call()
