"""Features of an array of samples × series × rows: one line for each sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from visiplex.describe.batch import GraphBatch
from visiplex.describe.measures import LEAST_NODES, MeasurePlan
from visiplex.inputs.times import Spacing
from visiplex.layers.stretches import MULTIPLEX_MEASURES, multiplex_measures_of_samples


def sample_columns(plan: MeasurePlan, series: int, multiplex: bool = True) -> list[str]:
    """The means over a sample's series, what those share, and with several views each one's own."""
    if series < 2:
        return plan.columns
    names = [*plan.requests[0].measures, *MULTIPLEX_MEASURES * multiplex]
    if len(plan.requests) > 1:
        own = plan.columns
        names += [f"channel_{number}_{name}" for number in range(series) for name in own]
    return names


def measure_samples(
    plan: MeasurePlan,
    samples: NDArray[Any],
    multiplex: bool = True,
    time: Any = None,
    spacing: Spacing | None = None,
    least_nodes: int = LEAST_NODES,
) -> NDArray[np.float64]:
    """A line of `sample_columns` for each sample."""
    count, series, rows = samples.shape
    batch = GraphBatch.of_array(samples.reshape(count * series, rows).T, time, spacing)
    values = plan.measure(batch, least_nodes)
    if series < 2:
        return values
    width = values.shape[1]
    parts = [
        _defined_mean(values.reshape(count, series, width)[..., : len(plan.requests[0].measures)])
    ]
    if multiplex:
        parts.append(multiplex_measures_of_samples(samples).to_numpy())
    if len(plan.requests) > 1:
        parts.append(values.reshape(count, series * width))
    return np.hstack(parts)


def _defined_mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """`np.nanmean` over the series, without its warning where none is defined."""
    with np.errstate(invalid="ignore"):
        means: NDArray[np.float64] = np.nansum(values, axis=1) / (~np.isnan(values)).sum(axis=1)
    return means
