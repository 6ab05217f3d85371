"""The page of a study of windows: the verdict, the figure, and the tree of a chosen window."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from visiplex.base.results import counted
from visiplex.reports import layers, wording
from visiplex.reports.canvas import Rows
from visiplex.reports.page import FIGURE_BYTES, Choice, Page, PageTable, Section, View
from visiplex.reports.snapshots import axis_of, coverage_varies, figure
from visiplex.reports.timeline import stamps
from visiplex.reports.verdict import WindowFrames, verdict

_LEADERS = 8
_MOST_OFFERED = 120
_MOST_REGIMES = 40
_UNITS = {"1y": "year", "1q": "quarter", "1mo": "month", "1w": "week", "1d": "day", "1h": "hour"}


def offered(study: WindowFrames) -> Rows:
    """The windows that fit in a page: the most synchronised, then others spread over time."""
    ranked, series = study.ranked, study.series
    if not study.related:
        return ranked[:0]
    bytes_each = 6000 + 160 * series + 6 * min(series, layers.MOST_IN_MATRIX) ** 2
    room = min(max(FIGURE_BYTES // bytes_each, 2), _MOST_OFFERED)
    best = ranked[: max(room // 2, min(room - 1, _LEADERS))]
    rest = np.setdiff1d(study.summary["excess"].is_not_null().arg_true(), best)
    spread = np.linspace(0, len(rest) - 1, min(room - len(best), len(rest))).round().astype(int)
    return np.union1d(best, rest[spread])


def page(
    study: WindowFrames,
    graphs: dict[int, layers.LayerDrawing],
    drivers: pl.DataFrame,
    kind: str,
    origin: str,
    notes: Sequence[str],
) -> Page:
    """graphs: those of the windows that are `offered`. origin: which data was read."""
    caption = (
        "Information is the mean mutual information between the degrees of two series, and chance "
        "is the same with one of them moved in time. Their difference is the excess. Each window "
        "is drawn at its end. Regimes are found in hindsight."
    )
    if coverage_varies(study):
        caption += " Coverage is the share of cells with a value: gaps lower the excess."
    if graphs:
        caption += " Click a point to choose the window nearest to it."
    sections = [Section("Shared information over time", caption, figure(study))]
    if study.related:
        sections += [_regimes(study)] * (study.regimes.height > 1)
        sections += [_one_window(study, graphs), _leaders(study, list(graphs))]
        sections += [_drivers(drivers)] * (study.series > 2)
    origin = f"{origin} {_method(study, kind)}"
    return Page("When the series move together", verdict(study), origin, sections, notes)


def _method(study: WindowFrames, kind: str) -> str:
    every, period = (
        counted(step, "row") if isinstance(step, int) else step
        for step in (study.every, study.period)
    )
    windows = "A window starts" if period is None else f"A window of {period} ends"
    every = _UNITS.get(str(every), every)
    text = f"{windows} every {every}, and its layers are {kind} visibility graphs."
    if stale := int(study.summary["stale"].sum()):
        rows = counted(stale, "row") if period is None else "the rows"
        text += f" The windows leave out {rows} in which every series repeats itself."
    if empty := study.summary["excess"].null_count():
        text += f" In {counted(empty, 'window')}, no two series share enough rows."
    return text


def _figures(column: pl.Series) -> list[str]:
    return [f"{value:.4f}" for value in column]


def _regimes(study: WindowFrames) -> Section:
    regimes = study.regimes.tail(_MOST_REGIMES)
    cells = {
        "regime": wording.numbers(regimes["regime"]),
        "start": stamps(regimes["start"]),
        "end": stamps(regimes["end"]),
        "windows": wording.numbers(regimes["windows"]),
        "excess": _figures(regimes["excess"]),
    }
    caption = "Stretches of windows with one level, and their mean excess in nats."
    if regimes.height < study.regimes.height:
        caption += f" These are the last {regimes.height} of {study.regimes.height:,}."
    return Section("Regimes", caption, table=PageTable(cells, ["regime", "start", "end"]))


def _one_window(study: WindowFrames, graphs: dict[int, layers.LayerDrawing]) -> Section:
    windows = np.array(list(graphs))
    rows, views = study.summary[windows], []
    word = "to" if isinstance(study.every, int) else "until"
    for graph, name, row, start, end, mark in zip(
        graphs.values(),
        study.names(windows),
        rows.iter_rows(named=True),
        stamps(rows["start"]),
        stamps(rows["end"]),
        axis_of(study).places(rows["end"]).tolist(),
        strict=True,
    ):
        span = f" from {start} {word} {end}" * study.timed
        hub = f"Hub “{row['hub']}”, of degree {row['hub_degree']}."
        caption = (
            f"{counted(row['rows'], 'row')} of {row['layers']:,} series{span}. Excess "
            f"{row['excess']:.4f}. {hub if row['p_value'] < 0.05 else 'That may be chance.'}"
        )
        views.append(View(name, layers.figure(graph, only_tree=True), caption, mark))
    known = study.summary["excess"].count()
    some = (
        f" To keep this page small, {len(graphs):,} of the {known:,} windows can be chosen: "
        "the most synchronised, and others spread over time."
    ) * (len(graphs) < known)
    choice = Choice("Window", views, list(graphs).index(study.ranked[0]))
    return Section("One window", layers.LEGEND + some, choice=choice)


def _leaders(study: WindowFrames, views: list[int]) -> Section:
    windows = study.ranked[:_LEADERS]
    leaders = study.summary[windows]
    cells = {
        "window": study.names(windows),
        "hub": leaders["hub"].to_list(),
        "hub's degree": wording.numbers(leaders["hub_degree"]),
        **{name: _figures(leaders[name]) for name in ("excess", "low", "high")},
        "p-value": ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in leaders["p_value"]],
        "rows": wording.numbers(leaders["rows"]),
        "series": wording.numbers(leaders["layers"]),
    }
    if coverage_varies(study):
        cells["coverage"] = [f"{share:.0%}" for share in leaders["coverage"]]
    links = [views.index(window) if window in views else None for window in windows.tolist()]
    caption = "By falling excess, in nats. Low and high bound its 95% interval."
    return Section(
        "Most synchronised windows", caption, table=PageTable(cells, ["window", "hub"], links)
    )


def _drivers(drivers: pl.DataFrame) -> Section:
    means = drivers.drop_nulls("excess").group_by("series").agg(pl.mean("excess"), windows=pl.len())
    means = means.sort("excess", "series", descending=[True, False]).head(_LEADERS)
    cells = {
        "series": means["series"].to_list(),
        "excess": _figures(means["excess"]),
        "windows": wording.numbers(means["windows"]),
    }
    caption = "The series with the highest mean excess with the others, over all windows."
    return Section("Drivers", caption, table=PageTable(cells, ["series"]))
