"""The degree of each sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import check_choice
from visiplex.inputs.times import Spacing
from visiplex.inputs.values import as_values
from visiplex.series.columns import columns_of, converted, in_column, is_one_array
from visiplex.series.rule import DIRECTIONS, Direction, Kind, Span, rule_of, timeline


def degrees(
    values: Any,
    times: Any = None,
    *,
    kind: Kind = "natural",
    direction: Direction = "both",
    penetrable: int = 0,
    max_span: Span | None = None,
    spacing: Spacing | None = None,
) -> NDArray[np.int32]:
    """How many other samples each sample sees.

    In the natural graph (Lacasa et al., 2008), two samples see each other if all between them lie
    strictly below the line that joins them. In the horizontal graph (Luque et al., 2009), they
    must lie strictly below both. Memory is O(n), however many edges there are.

    values: one series, or a 2-D array or a frame with one in each column. A missing value has
        degree 0.
    times: rising numbers or dates. Without them, samples are evenly spaced.
    direction: count "both" sides, or only the "past" or the "future". No later sample changes
        a past degree.
    penetrable: how many blocking samples a line of sight may pass through.
    max_span: the longest edge: an integer for samples, a duration such as "30d", or a float in
        the units of numeric times.
    spacing: "time" or "months" to say how dates count, or "rows" to pass over the times.

    >>> degrees([5, 2, 4, 1, 5, 6, 4, 7, 2, 5]).tolist()
    [5, 2, 5, 2, 4, 5, 2, 5, 2, 2]
    """
    columns = None if type(values) is np.ndarray or is_one_array(values) else columns_of(values)
    blocks = converted(columns) if columns else [as_values(values)]
    array, mask = blocks[0]
    times, clock = timeline(times, len(array), spacing)
    rule = rule_of(kind, penetrable, max_span, times)
    check_choice("direction", direction, DIRECTIONS)
    ticks = clock.ticks_for(direction)
    if not columns:
        out = np.empty(array.size, np.int32)
        _core.degrees((array, mask, ticks), rule, direction, out)
        return out if array.ndim == 1 else out.reshape(array.shape, order="F")
    table = np.empty((len(blocks), len(array)), np.int32)
    for (name, _), block, out in zip(columns, blocks, table, strict=True):
        with in_column(name):
            _core.degrees((*block, ticks), rule, direction, out)
    return table.T
