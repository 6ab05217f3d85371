"""Exact results to hold measured graphs against.

Unless a function says otherwise, it describes the horizontal graph of independent noise. The
noise may follow any continuous law, since only the order of the values matters.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from visiplex.base.errors import InputError, check_choice, check_count

__all__ = [
    "degree_distribution",
    "degree_p_value",
    "edge_overlap",
    "expected_degree",
    "mean_clustering",
    "mean_degree",
    "motif_frequencies",
    "periodic_mean_degree",
]

_MOTIFS = ("none", "02", "13", "02_03", "13_03", "02_13_03")
_MOTIF_ODDS = {
    ("horizontal", "noise"): (8, 6, 6, 2, 2, 0),
    ("horizontal", "logistic"): (8, 4, 8, 4, 0, 0),
    ("natural", "noise"): (30, 62, 62, 16, 16, 30),
}


def degree_distribution(
    degree: ArrayLike, direction: Literal["both", "past", "future"] = "both"
) -> NDArray[np.float64]:
    """Return P(k) = (1/3)(2/3)^(k-2) from k = 2, or 2^-k from k = 1 in one direction."""
    check_choice("direction", direction, ("both", "past", "future"))
    least, ratio = (2, 2 / 3) if direction == "both" else (1, 1 / 2)
    beyond = _degrees(degree) - least
    return (beyond >= 0) * (1 - ratio) * ratio**beyond


def mean_degree(n: int) -> float:
    """Return the expected mean degree of `n` samples, 4(1 - H_n / n), H the harmonic number."""
    from scipy.special import digamma

    n = check_count("n", n, 1, 2**63)
    return float(4 * (1 - (digamma(n + 1.0) + np.euler_gamma) / n))


def periodic_mean_degree(period: int) -> float:
    """Return 4 - 2/T, the mean degree of an endless cycle of T distinct values."""
    return 4 - 2 / check_count("period", period, 1)


def mean_clustering() -> float:
    """Return the mean local clustering coefficient, 1.5·ln 3 - 1."""
    return 1.5 * math.log(3) - 1


def expected_degree(quantile: ArrayLike) -> NDArray[np.float64]:
    """Return k(x) = 2 - 2·ln(1 - F), the mean degree of a value above a share F of the rest."""
    with np.errstate(divide="ignore"):
        expected: NDArray[np.float64] = 2 - 2 * np.log1p(-_within("quantile", quantile, 1))
    return expected


def degree_p_value(degree: ArrayLike, quantile: ArrayLike) -> NDArray[np.float64]:
    """Return the chance that a value at `quantile` has at least this degree.

    Given the value, k - 2 follows a Poisson law whose mean is `expected_degree` - 2.
    """
    from scipy.special import gammainc

    beyond, mean = _degrees(degree) - 2, expected_degree(quantile) - 2
    try:
        return np.where(beyond > 0, gammainc(beyond, mean), 1.0)
    except ValueError:
        raise InputError(
            f"degree has shape {beyond.shape}, which does not fit quantile's {mean.shape}."
        ) from None


def edge_overlap(layers: int) -> float:
    """Return the edge overlap of so many independent layers.

    One layer links two samples d steps apart with probability 2 / (d(d + 1)).
    """
    layers = check_count("layers", layers, 1, 10_000)
    steps = np.arange(1.0, 100_000)
    in_any_layer = 1 - (1 - 2 / (steps * (steps + 1))) ** layers
    # Longer edges hardly ever coincide, so their chances just add up.
    return float(2 / (in_any_layer.sum() + 2 * layers / (steps[-1] + 1)))


def motif_frequencies(
    kind: Literal["horizontal", "natural"] = "horizontal",
    process: Literal["noise", "logistic"] = "noise",
) -> dict[str, float]:
    """Return how often four consecutive samples form each motif, named by its extra edges.

    "logistic" is the map 4x(1 - x). The natural graph's figures hold for uniform noise only.
    """
    check_choice("kind", kind, ("horizontal", "natural"))
    check_choice(f"process, for a {kind} graph,", process, [p for k, p in _MOTIF_ODDS if k == kind])
    odds = _MOTIF_ODDS[kind, process]
    return {motif: odd / sum(odds) for motif, odd in zip(_MOTIFS, odds, strict=True)}


def _within(name: str, given: ArrayLike, most: float) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from None
    if (outside := numbers[~((numbers >= 0) & (numbers <= most))]).size:
        raise InputError(f"{name} must lie from 0 to {most:,}, not at {outside[0]}.")
    return numbers


def _degrees(given: ArrayLike) -> NDArray[np.float64]:
    degrees = _within("degree", given, 2**32)
    if (broken := degrees[degrees % 1 != 0]).size:
        raise InputError(f"degree must hold whole numbers, not {broken[0]}.")
    return degrees
