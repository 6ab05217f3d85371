"""When do many series move together? One multiplex for each window of time."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.base.executors import check_executor
from visiplex.base.forks import fork_safe
from visiplex.base.results import counted, frozen
from visiplex.inputs.parts import Timeline, open_parts
from visiplex.inputs.times import SPACINGS, Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.windows import Duration, spelled, stretches, windows_of
from visiplex.layers.checks import check_layers, constant_note, too_few_rows
from visiplex.layers.results import Recipe, Snapshots
from visiplex.layers.study import Figures, StudyOptions, study
from visiplex.layers.summary import MEASURES, never_varying, notes_on, summary_of
from visiplex.series.rule import KINDS, Kind

__all__ = ["Snapshots", "snapshots"]

# Up to this many pairs over all windows are kept as they are found. More are found again if asked.
_PAIRS_KEPT = 1_000_000
_LEAST_MIN_ROWS = 12  # to which the core's default falls in a short window


@fork_safe
def snapshots(
    data: Any,
    *,
    time: Any = None,
    every: Duration = "1q",
    period: Duration | None = None,
    columns: Any = None,
    by: str | None = None,
    value: str | None = None,
    exclude: Any = None,
    kind: Kind = "horizontal",
    min_rows: int | None = None,
    keep_stale: bool = False,
    smooth: int = 4,
    measures: str | Iterable[str] = (),
    bins: int = 10,
    transform: Transform | None = None,
    resample: Duration | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
    executor: Executor | None = None,
) -> Snapshots:
    """Measure how much many series move together in each window (Lacasa et al., 2015).

    data: an array of samples × series, a frame, a LazyFrame, a path, or a list of paths with one
        series each. Parquet and LazyFrames are read a few windows at a time.
    time: the time column, or the times themselves.
    every: the step from window to window: "1q", "1mo", "1w", "1d", or a number of rows.
    period: makes the windows trail: each lasts this long, and one ends at each step.
    columns, exclude: the series to use, or to leave out.
    by, value: for a long table, the columns of names and of values.
    min_rows: a pair of series that shares fewer rows in a window is left out of it. By default
        20, or three quarters of a shorter window, but at least 12.
    keep_stale: keep the values that merely repeat, as in filled weekends and halts.
    smooth: the windows in the trailing mean.
    measures: any of "edge_overlap", "symbolic" (in `bins` equal bins), "backbone" and
        "correlation" (Spearman's, of the steps).
    transform: "log", "diff", "log_return" or "anomaly".
    resample: for ticks, a bar such as "1m". Each series gives its last value in each bar.
    spacing: "rows", "time" or "months". The horizontal graph needs only the order.
    axis: 1 for an array of series × samples.
    executor: any `concurrent.futures.Executor`, such as Dask's `client.get_executor()`.
    """
    check_choice("kind", kind, KINDS)
    check_choice("spacing", spacing, SPACINGS)
    check_executor(executor)
    smooth, every = check_count("smooth", smooth, 1), spelled("every", every)
    period = None if period is None else spelled("period", period)
    options = StudyOptions(
        kind,
        None if min_rows is None else check_count("min_rows", min_rows, 2),
        bool(keep_stale),
        inference=True,
        measures=_measures(measures),
        bins=check_count("bins", bins, 2, 10_000),
        are_steps=transform in ("diff", "log_return"),
    )
    parts = open_parts(
        data,
        for_workers=executor is not None,
        time=time,
        columns=columns,
        by=by,
        value=value,
        exclude=exclude,
        transform=transform,
        resample=resample,
        spacing=spacing,
        axis=axis,
    )
    about, names = parts.timeline, sorted(parts.timeline.names)
    check_layers(names, about.rows, about.from_array)
    windows = windows_of(about.times, about.rows, every, period)
    if not len(windows):
        raise _no_result(None, about, every, min_rows)
    few = len(windows) * len(names) ** 2 <= 2 * _PAIRS_KEPT
    found = study(parts, windows.bounds, replace(options, pairs=few), executor)
    if np.isnan(found["information"]).all():
        raise _no_result(found, about, every, min_rows)
    covered, varying = stretches(windows.bounds), ~never_varying(found)
    kept = {name for name, varies in zip(names, varying, strict=True) if varies}
    again = replace(options, inference=False, pairs=True, measures=())
    return Snapshots(
        summary=summary_of(windows, found, names, options.measures, smooth),
        names=tuple(name for name in about.names if name in kept),
        time=about.layout.time,
        value=about.layout.values[0] if about.layout.by else None,
        kind=kind,
        spacing=about.spacing,
        every=every,
        period=period,
        transform=transform,
        source=about.source,
        notes=(*about.notes, *notes_on(found, names, about.rows - int(covered[-1, 1]))),
        rows=int(np.diff(covered).sum()),
        missing=int(found["missing"].sum()),
        _span=None
        if about.times is None
        else about.times.gather(covered.ravel()[[0, -1]] - [0, 1]),
        _columns=tuple(names),
        _varying=frozen(varying),
        _errors=frozen(found["error"]),
        _drivers=frozen(found["drivers"]),
        _pairs=frozen(found["pairs"]) if few else Recipe(parts, windows.bounds, again),
        _coordinates=about.coordinates,
    )


def _measures(given: Any) -> tuple[str, ...]:
    listed = isinstance(given, Iterable) and not isinstance(given, str)
    measures = list(given) if listed else [] if given is None else [str(given)]
    for measure in measures:
        check_choice("measures", measure, MEASURES)
    return tuple(dict.fromkeys(measures))


def _no_result(
    found: Figures | None, about: Timeline, every: Duration, min_rows: int | None
) -> InputError:
    rows = np.zeros(0) if found is None else found["rows"]
    longest, series = int(rows.max(initial=0)), len(about.names)
    where = f"in any of the {counted(len(rows), 'window')} of every={every!r}. The longest has"
    least = min_rows or min(max(longest * 3 // 4, _LEAST_MIN_ROWS), 20)
    reasons = [str(too_few_rows(where, longest, series, least, about.from_array))]
    if found is not None and (constant := np.array(sorted(about.names))[never_varying(found)]).size:
        reasons.append(constant_note(constant.tolist()))
    if found is not None and (stale := int(found["stale"].sum())):
        left_out = f"Rows that repeat the one before were left out, {stale:,} in all"
        reasons.append(f"{left_out}; keep_stale=True keeps them.")
    return InputError(" ".join(reasons))
