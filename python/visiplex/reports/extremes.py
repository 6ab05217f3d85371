"""Series with their events and thresholds, beside the ranks that set the events apart."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from visiplex.base.errors import check_choice
from visiplex.reports import wording
from visiplex.reports.canvas import BLUE, GREEN, INK, PALE, PINK, RED, Canvas, Panel, Rows, padded
from visiplex.reports.labels import chained, label_points, plain, shortened
from visiplex.reports.thinning import POINTS, draw_line
from visiplex.reports.timeline import TimeAxis, stamps

if TYPE_CHECKING:
    from visiplex.events.findings import Findings
    from visiplex.events.report import Extremes

MOST_STACKED = 6
_ROW_HEIGHT = 350
_MANY_EVENTS = 300
_MOST_LABELS = 10
_SCOPES = {"global": (RED, "circle"), "local": (BLUE, "diamond")}
_RULES = {"sigma": (INK, "dash"), "percentile": (GREEN, "dot"), "abnormality": (PINK, "dashdot")}


class _Series(NamedTuple):
    """The findings for each tail of one series, its events, and the points that it may take."""

    findings: tuple["Findings", ...]
    events: pl.DataFrame
    points: int


def figure(result: "Extremes", series: str | None = None, points: int = POINTS) -> Canvas:
    """One series, or the first few. `points` is what a line may keep."""
    check_choice("series", series, (None, *result.series))
    names = result.series[:MOST_STACKED] if series is None else (series,)
    canvas, left_out = Canvas(70 + _ROW_HEIGHT * len(names)), []
    if series is None and len(names) < len(result.series):
        left_out.append(f"These are the first {len(names)} of {len(result.series):,} series.")
    for place, name in enumerate(names):
        top, first = 65 + _ROW_HEIGHT * place, result.series.index(name) * len(result.tails)
        tails = slice(first, first + len(result.tails))
        events = _records_first(pl.concat(result._events[tails]))
        for draw in (_draw_series, _draw_ranks):
            left_out += draw(canvas, top, result, _Series(result._findings[tails], events, points))
    canvas.footnote(list(dict.fromkeys(left_out)))
    return canvas


def _draw_series(canvas: Canvas, top: int, result: "Extremes", series: _Series) -> list[str]:
    findings, events, points = series
    track = findings[0].track
    values = track.values.cast(pl.Float64).to_numpy()
    times = pl.Series(np.arange(len(values))) if track.times is None else track.times
    axis = TimeAxis.of(times, result.time or "row")
    limits = padded(
        values if len(track.heights) else values[:0], 0.1 if "low" in result.tails else 0.03, 0.1
    )
    one = len(result.columns) == 1
    quantity = shortened(result.columns, 32)[0] if one else "value"
    heights = {
        "title": {"text": plain(wording.TRANSFORMED[result.transform].format(quantity))},
        "range": limits,
    }
    title = "" if one and result.by is None else plain(shortened([track.series], 80)[0])
    panel = canvas.panel((70, top, 590, 280), axis.settings(), heights, title)
    line = {"color": "#8b939b", "width": 1 if len(values) < 500 else 0.7}
    # So many events hide the line, which then need not pass through them.
    through = events["index"].head(points).to_numpy()
    kept = draw_line(
        panel,
        "series",
        axis,
        times,
        values,
        points=points,
        through=through,
        line=line,
        hovertemplate="%{x}<br>%{y}",
    )

    x, y = axis.places(events["time"]), events["value"].cast(pl.Float64).to_numpy()
    when = stamps(events["time"], result.spacing == "months")
    _draw_events(panel, events, x, y, when)
    levels = _draw_thresholds(panel, axis, findings, limits)

    outline = panel.pixels(axis.numbers(times.gather(kept)), values[kept], axis.limits, limits)
    rules = [
        panel.pixels(np.array(axis.limits), np.full(2, level), axis.limits, limits)
        for level in levels
    ]
    # A day tells events apart, unless the whole record is short.
    long = axis.dated and np.ptp(axis.limits) > 100 * 86_400
    label_points(
        panel,
        x,
        y,
        [text[:10] if long else text for text in when[:_MOST_LABELS]],
        places=panel.pixels(axis.numbers(events["time"]), y, axis.limits, limits),
        sizes=np.full(len(y), 8.0),
        towards=np.where((events["tail"] == "high").to_numpy()[:, None], [0, 3.0], [0, -3.0]),
        lines=np.concatenate([chained(line) for line in (outline, *rules)]),
    )
    return ["The line keeps the lowest and highest value of each stretch."] * (len(values) > points)


def _records_first(events: pl.DataFrame) -> pl.DataFrame:
    """The order in which events get a label: the records, then each tail's leaders in turn."""
    return events.sort(pl.col("height_rank").ne_missing(1), "degree_rank", nulls_last=True)


def _draw_thresholds(
    panel: Panel, axis: TimeAxis, findings: tuple["Findings", ...], limits: list[float]
) -> list[float]:
    """Returns the levels that lie within `limits`. The others would squash the series."""
    levels = []
    for rule in (rule for each in findings for rule in each.rules):
        if rule.threshold is not None and limits[0] < rule.threshold < limits[1]:
            colour, dash = _RULES[rule.name]
            line = {"color": colour, "dash": dash, "width": 1}
            name = "abnormality " * (rule.name == "abnormality") + rule.setting
            ends = axis.settings()["range"]
            panel.draw(name, ends, [rule.threshold] * 2, line=line, legend=True)
            levels.append(rule.threshold)
    return levels


def _draw_events(panel: Panel, events: pl.DataFrame, x: Any, y: Any, when: list[str]) -> None:
    hover: list[str] | None = None
    if few := len(events) <= _MANY_EVENTS:
        about = zip(
            when,
            map(wording.number, events["value"]),
            map(wording.number, events["degree"]),
            strict=True,
        )
        hover = [f"{time}<br>value {value}<br>degree {degree}" for time, value, degree in about]
    for scope, (colour, symbol) in _SCOPES.items():
        chosen = np.flatnonzero(events["scope"] == scope)
        edge = {"color": "white", "width": 0.7 * few}
        panel.draw(
            f"{scope} event",
            x[chosen],
            y[chosen],
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 8 if few else 4, "line": edge},
            hovertext=hover and [hover[event] for event in chosen],
            hovertemplate="%{hovertext}" if few else "%{x}<br>%{y}",
            legend=True,
        )


def _draw_ranks(canvas: Canvas, top: int, result: "Extremes", series: _Series) -> list[str]:
    findings, events, points = series
    measure = "degree_rank" if result.rank_by == "degree" else "centrality_rank"
    nodes = max(len(each.nodes.among(each.track.heights)) for each in findings)
    last = max(nodes, 10)
    axis = {
        "type": "log",
        "dtick": 1 + (last > 10**6),
        "tickformat": "~s",
        "range": [-0.05 * np.log10(last), 1.03 * np.log10(last)],
    }
    titles = [{"title": {"text": f"rank by {by}"}} for by in ("height", result.rank_by)]
    panel = canvas.panel((730, top, 260, 280), axis | titles[0], axis | titles[1])
    panel.draw("equal ranks", [1, last], [1, last], line={"color": PALE, "width": 1})
    each_keeps = points * 2 // 3 // len(findings)
    cloud = pl.concat([each.ranks_of(_leading_rows(each, each_keeps)) for each in findings])

    def ranks(frame: pl.DataFrame) -> list[Any]:
        return [frame[name].cast(pl.Float32).to_numpy() for name in ("height_rank", measure)]

    panel.draw("samples", *ranks(cloud), mode="markers", marker={"color": PALE, "size": 3})
    left_out = [f"Only the leading {each_keeps // 2:,} by either rank are drawn in grey."] * (
        nodes > each_keeps
    )
    if len(events) > POINTS:
        left_out.append(f"The ranks of {POINTS:,} events are drawn.")
    events = events.head(POINTS)
    x, y = ranks(events)
    _draw_events(panel, events, x, y, stamps(events["time"], result.spacing == "months"))
    return left_out


def _leading_rows(findings: "Findings", count: int) -> Rows:
    """The rows of all nodes, or of at most `count` that lead by height or by score."""
    nodes = findings.nodes
    heights, scores = nodes.among(nodes.heights), nodes.among(nodes.scores)
    if len(heights) <= count:
        chosen = np.arange(len(heights))
    else:
        # Ties are broken as they are in the ranks.
        frame = pl.DataFrame({"height": heights, "score": scores})
        chosen = np.union1d(
            _leaders(frame, ["height"], count // 2),
            _leaders(frame, ["score", "height"], count // 2),
        )
    return findings.track.rows_of(chosen if nodes.peaks is None else nodes.peaks[chosen]).astype(
        np.intp
    )


def _leaders(frame: pl.DataFrame, by: list[str], count: int) -> Rows:
    first = frame[by[0]].to_numpy()
    near = np.flatnonzero(first >= np.partition(first, -count)[-count])
    order = frame[near].select(pl.arg_sort_by(by, descending=True, maintain_order=True))
    return np.asarray(near[order.to_series().head(count)])
