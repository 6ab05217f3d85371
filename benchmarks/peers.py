"""What people run today, each at its fastest."""

from itertools import combinations

import numba
import numpy as np
import rustygraph
import ts2vg
from sklearn.metrics import mutual_info_score

RUSTY = {
    "natural": rustygraph.natural_visibility_edges,
    "horizontal": rustygraph.horizontal_visibility_edges,
}
TS2VG = {"natural": ts2vg.NaturalVG, "horizontal": ts2vg.HorizontalVG}


def rusty_degrees(values, kind):
    return np.bincount(RUSTY[kind](values).ravel(), minlength=len(values))


def rusty_loop(lines, kind):
    return [rusty_degrees(line, kind) for line in lines]


def ts2vg_degrees(values, kind, **options):
    # It cannot read an array that is read-only.
    values = np.require(values, requirements="W")
    return TS2VG[kind](**options).build(values, only_degrees=True).degrees


def _entropy(counts):
    shares = counts[counts > 0] / counts.sum()
    return -(shares * np.log(shares)).sum()


def rusty_information(window):
    """The mean mutual information of some columns, by pyrustygraph and np.bincount."""
    degrees = [rusty_degrees(column, "horizontal") for column in window]
    size = max(layer.max() for layer in degrees) + 1
    own = [_entropy(np.bincount(layer)) for layer in degrees]
    scaled = [layer * size for layer in degrees]
    pairs = combinations(range(len(window)), 2)
    return np.mean(
        [own[a] + own[b] - _entropy(np.bincount(scaled[a] + degrees[b])) for a, b in pairs]
    )


def ts2vg_information(window):
    degrees = [ts2vg_degrees(column, "horizontal") for column in window]
    return np.mean([mutual_info_score(a, b) for a, b in combinations(degrees, 2)])


@numba.njit
def _stack_degrees(values, degrees, stack):
    depth = 0
    for row in range(len(values)):
        seen = 0
        while depth:
            top = stack[depth - 1]
            degrees[top] += 1
            seen += 1
            if values[top] <= values[row]:
                depth -= 1
            if values[top] >= values[row]:
                break
        degrees[row] = seen
        stack[depth] = row
        depth += 1


@numba.njit
def _sum_c_ln_c(counts):
    total = 0.0
    for count in counts:
        if count:
            total += count * np.log(count)
    return total


@numba.njit(parallel=True)
def numba_information(columns, bounds):
    """The same for all windows, one to a thread: a stack, narrow degrees and flat histograms."""
    layers, means = len(columns), np.zeros(len(bounds))
    for window in numba.prange(len(bounds)):
        start, end = bounds[window]
        rows = end - start
        degrees, stack = np.zeros((layers, rows), np.uint16), np.empty(rows, np.int32)
        for layer in range(layers):
            _stack_degrees(columns[layer, start:end], degrees[layer], stack)
        size = np.uint32(degrees.max() + 1)
        joint, margins = np.zeros(size * size, np.int32), np.zeros(layers)
        for layer in range(layers):
            margins[layer] = _sum_c_ln_c(np.bincount(degrees[layer]))
        for a in range(layers):
            for b in range(a):
                joint[:] = 0
                ours, theirs = degrees[a], degrees[b]
                for row in range(rows):
                    joint[np.uint32(ours[row] * size + theirs[row])] += 1
                means[window] += (
                    np.log(rows) + (_sum_c_ln_c(joint) - margins[a] - margins[b]) / rows
                )
    return means / (layers * (layers - 1) / 2)
