"""Shared information over time, with the tree and the matrix of a chosen window."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from visiplex.base.results import counted
from visiplex.reports import layers, wording
from visiplex.reports.canvas import (
    BLUE,
    GREY,
    INK,
    PALE,
    RED,
    Canvas,
    Panel,
    Rows,
    Style,
    padded,
)
from visiplex.reports.labels import chained, label_points
from visiplex.reports.page import FIGURE_BYTES, Choice, Page, Section, Table, View
from visiplex.reports.thinning import draw_line
from visiplex.reports.timeline import TimeAxis, stamps

if TYPE_CHECKING:
    from visiplex.layers.snapshots import Snapshots

LEADERS = 8
_UNITS = {"1y": "year", "1q": "quarter", "1mo": "month", "1w": "week", "1d": "day", "1h": "hour"}
_MOST_MARKERS = 130
_POINTS = 3000
_MOST_OFFERED = 120


def figure(snapshots: "Snapshots") -> Canvas:
    summary, axis, canvas = snapshots.summary, _axis(snapshots), Canvas(455)
    values = {
        name: summary[name].to_numpy() for name in ("information", "chance", "excess", "smoothed")
    }
    limits = padded(np.append(values["excess"], 0), 0.04, 0.16)
    shared = axis.settings() | {"matches": "x2", "showticklabels": False, "title": {}}
    upper = canvas.panel((70, 40, 910, 150), shared, {"title": {"text": "information (nats)"}})
    excess_axis = {
        "title": {"text": "excess (nats)"},
        "range": limits,
        "zeroline": True,
        "zerolinecolor": PALE,
    }
    lower = canvas.panel((70, 210, 910, 180), axis.settings(), excess_axis)
    few = summary.height <= _MOST_MARKERS
    leaders = _ranked(snapshots)[:LEADERS]
    curves: list[tuple[Panel, str, str, Style]] = [
        (upper, "information", "information", {"color": INK}),
        (upper, "chance", "chance", {"color": GREY, "dash": "dot"} if few else {"color": PALE}),
        (lower, "excess", "excess over chance", {"color": BLUE}),
        (
            lower,
            "smoothed",
            "running mean of the excess",
            {"color": RED, "width": 2.2 if few else 1},
        ),
    ]
    for panel, column, name, line in curves:
        draw_line(
            panel,
            name,
            axis,
            summary["start"],
            values[column],
            points=_POINTS,
            through=leaders,
            mode="lines+markers" if few and column != "smoothed" else "lines",
            marker={"size": 3 if column == "chance" else 5},
            line={"width": 1.3 if few else 0.8} | line,
            hovertemplate=f"from %{{x}}<br>{name} %{{y:.4f}}",
            legend=True,
        )
    starts, excess, best = summary["start"], values["excess"], leaders[:3]
    places = lower.pixels(axis.numbers(starts), excess, axis.limits, limits)
    label_points(
        lower,
        axis.places(starts.gather(best)),
        excess[best],
        _names(snapshots, best),
        places=places[best],
        sizes=np.full(len(best), 5.0),
        towards=np.tile([0.0, 1.0], (len(best), 1)),
        lines=chained(places),
    )
    if summary.height > _POINTS:
        canvas.footnote(
            [f"Of {summary.height:,} windows, the lowest and highest of each stretch are drawn."]
        )
    return canvas


def _axis(snapshots: "Snapshots") -> TimeAxis:
    return TimeAxis.of(
        snapshots.summary["start"],
        "first row of the window" if snapshots.time is None else "start of the window",
    )


def _ranked(snapshots: "Snapshots") -> Rows:
    """The windows that have a result, by falling excess."""
    excess = snapshots.summary["excess"].to_numpy()
    return np.argsort(-excess, kind="stable")[: np.count_nonzero(~np.isnan(excess))]


def _names(snapshots: "Snapshots", windows: Rows) -> list[str]:
    start, end = (snapshots.summary[edge].gather(windows) for edge in ("start", "end"))
    if snapshots.time is None:
        return [f"rows {first:,}–{last - 1:,}" for first, last in zip(start, end, strict=True)]
    form = _calendar_form(snapshots)
    return start.dt.to_string(form).to_list() if form else stamps(start)


def _calendar_form(snapshots: "Snapshots") -> str | None:
    """How to name the windows, if they are plain years, quarters or months."""
    summary, every = snapshots.summary, str(snapshots.every)
    form = {"1y": "%Y", "1q": "%Y Q%q", "1mo": "%Y-%m"}.get(every)
    if form is None:
        return None
    start, end = (summary[edge].head(1).dt.date() for edge in ("start", "end"))
    return form if start.dt.offset_by(every).equals(end) else None


def _offered(snapshots: "Snapshots") -> Rows:
    """The windows that fit in a page: the most synchronised, then others spread over time."""
    ranked, series = _ranked(snapshots), len(snapshots.names)
    bytes_each = 6000 + 160 * series + 6 * min(series, layers.MOST_IN_MATRIX) ** 2
    room = min(max(FIGURE_BYTES // bytes_each, 2), _MOST_OFFERED)
    best = max(room // 2, min(room - 1, LEADERS))
    rest = np.sort(ranked[best:])
    spread = np.linspace(0, len(rest) - 1, min(room - best, len(rest))).round().astype(int)
    return np.union1d(ranked[:best], rest[spread])


def _views(snapshots: "Snapshots", windows: Rows) -> list[View]:
    rows = snapshots.summary[windows]
    spans = zip(stamps(rows["start"]), stamps(rows["end"]), strict=True)
    marks = _axis(snapshots).places(rows["start"]).tolist()
    views = []
    for window, name, row, (start, end), mark in zip(
        windows.tolist(),
        _names(snapshots, windows),
        rows.iter_rows(named=True),
        spans,
        marks,
        strict=True,
    ):
        word = "to" if isinstance(snapshots.every, int) else "until"
        span = "" if snapshots.time is None else f" from {start} {word} {end}"
        caption = (
            f"{counted(row['rows'], 'row')} of {row['layers']:,} series{span}. Excess "
            f"{row['excess']:.4f}. Hub “{row['hub']}”, of degree {row['hub_degree']}."
        )
        picture = layers.figure(snapshots._layer_graph(window), only_tree=True)
        views.append(View(name, picture, caption, mark))
    return views


def _findings(snapshots: "Snapshots") -> list[str]:
    summary, ranked = snapshots.summary, _ranked(snapshots)
    best, (first, *next_best) = (
        summary.row(int(ranked[0]), named=True),
        _names(snapshots, ranked[:3]),
    )
    # A calendar window is named for its whole length, and others for their start.
    whole = snapshots.time is None or _calendar_form(snapshots)
    where = "in" if whole else "in the window from"
    series, place = f"the {len(snapshots.names):,} series", f"{where} {first}"
    if best["excess"] <= 0:
        lead = f"In no window did {series} share more than chance. They came closest {place}"
    elif next_best:
        lead = f"Of {len(ranked):,} windows, {series} moved together most {place}"
    else:
        lead = f"Only one window of {series} has a result, {place}"
    sentences = [
        f"{lead}: two of them shared on average {best['information']:.3f} nats of information, "
        f"where chance alone would give {best['chance']:.3f}."
    ]
    if best["excess"] > 0 and next_best:
        sentences.append(
            f"That is an excess of {best['excess']:.3f}, against a median of "
            f"{summary.select(pl.median('excess')).item():.3f}. "
            f"Next {'come' if len(next_best) > 1 else 'comes'} {wording.joined(next_best)}."
        )
    if best["layers"] > 2:
        sentences.append(
            f"The hub of the leading window is “{best['hub']}”, linked to {best['hub_degree']:,} "
            f"of the other {best['layers'] - 1:,} series in its spanning tree."
        )
    return sentences


def _provenance(snapshots: "Snapshots") -> str:
    summary = snapshots.summary
    text = wording.provenance(
        wording.columns(snapshots.names, snapshots.value),
        snapshots.source,
        snapshots.rows,
        snapshots._span,
        snapshots.missing,
        monthly=snapshots.spacing == "months",
        transform=snapshots.transform,
    )
    every = snapshots.every
    every = counted(every, "row") if isinstance(every, int) else _UNITS.get(every, every)
    text += (
        f" A window starts every {every}, and its layers are {snapshots.kind} visibility graphs."
    )
    if stale := int(summary["stale"].sum()):
        text += (
            f" The windows leave out {counted(stale, 'row')} in which every series repeats itself."
        )
    if empty := summary["excess"].null_count():
        text += f" In {counted(empty, 'window')}, no two series share enough rows."
    return text


def page(snapshots: "Snapshots") -> Page:
    ranked, offered = _ranked(snapshots), _offered(snapshots)
    view_of = {window: view for view, window in enumerate(offered.tolist())}
    leaders = snapshots.summary[ranked[:LEADERS]]
    cells = {
        "window": _names(snapshots, ranked[:LEADERS]),
        "hub": leaders["hub"].to_list(),
        "hub's degree": wording.numbers(leaders["hub_degree"]),
        **{
            name: [f"{v:.4f}" for v in leaders[name]]
            for name in ("excess", "information", "chance")
        },
        "rows": wording.numbers(leaders["rows"]),
        "series": wording.numbers(leaders["layers"]),
    }
    table = Table(
        dict(cells), ["window", "hub"], [view_of.get(w) for w in ranked[:LEADERS].tolist()]
    )
    some = (
        f" To keep this page small, {len(offered):,} of the {len(ranked):,} windows can be chosen: "
        "the most synchronised, and others spread over time."
    ) * (len(offered) < len(ranked))
    choice = Choice("Window", _views(snapshots, offered), view_of[int(ranked[0])])
    sections = [
        Section(
            "Shared information over time",
            "Information is the mean mutual information between the degrees of two series. Chance "
            "is the same after a rotation in time, and is high in short windows, so compare "
            "windows by their excess. Click a point to choose the window nearest to it.",
            figure(snapshots),
        ),
        Section("One window", layers.LEGEND + some, choice=choice),
        Section("Most synchronised windows", "By falling excess, in nats.", table=table),
    ]
    title = "When the series move together"
    return Page(title, _findings(snapshots), _provenance(snapshots), sections, snapshots.notes)
