"""Series with their events and baselines, beside the ranks that set the events apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from visiplex.reports import wording
from visiplex.reports.canvas import BLUE, GREEN, INK, PALE, PINK, RED, Canvas, Floats, Panel, padded
from visiplex.reports.labels import chained, label_points, plain, shortened
from visiplex.reports.thinning import POINTS as POINTS
from visiplex.reports.thinning import draw_line
from visiplex.reports.timeline import TimeAxis, stamps

MOST_STACKED = 6
ROW_HEIGHT = 350
_MANY_EVENTS = 300
_MOST_LABELS = 10
_SCOPES = {"global": (RED, "circle"), "local": (BLUE, "diamond")}
_RULES = {"sigma": (INK, "dash"), "percentile": (GREEN, "dot"), "abnormality": (PINK, "dashdot")}


@dataclass(frozen=True)
class StudyLabels:
    """What was read and how it was studied, for titles and captions."""

    columns: tuple[str, ...]
    tails: tuple[str, ...]
    time: str | None
    by: str | None
    source: str | None
    spacing: str
    transform: str | None
    kind: str
    direction: str
    peaks: bool
    rank_by: str

    def quantity(self) -> str:
        name = shortened(self.columns, 32)[0] if len(self.columns) == 1 else "value"
        return plain(wording.TRANSFORMED[self.transform].format(name))

    def stamps(self, times: pl.Series) -> list[str]:
        return stamps(times, self.spacing == "months")


@dataclass(frozen=True)
class SeriesPicture:
    """One series, with the rows of each of its tails.

    samples: `time` and `value`, and any `baseline` and `spread`.
    events: with a Boolean `stands_out`.
    ranks: of all its `nodes`, or of so many `leaders` by either rank.
    levels, peaks: return levels, and the peaks that they were fitted to.
    points: how many a line may keep.
    """

    name: str
    samples: pl.DataFrame
    events: pl.DataFrame
    thresholds: pl.DataFrame
    ranks: pl.DataFrame
    leaders: int
    nodes: int
    levels: pl.DataFrame
    peaks: pl.DataFrame
    points: int


def figure(
    study: StudyLabels, pictures: list[SeriesPicture], total: int = 1, room: int = 0
) -> Canvas:
    """The first few of `total` series, with `room` left below them."""
    canvas = Canvas(90 + ROW_HEIGHT * len(pictures) + room)
    left_out = [f"These are the first {len(pictures)} of {total:,} series."] * (
        len(pictures) < total
    )
    for place, picture in enumerate(pictures):
        # The order in which events get a label: the records, those that stand out, the rest.
        events = picture.events.sort(
            pl.col("height_rank").ne_missing(1),
            ~pl.col("stands_out"),
            "degree_rank",
            nulls_last=True,
        )
        for draw in (_draw_series, _draw_ranks):
            left_out += draw(canvas, 85 + ROW_HEIGHT * place, study, picture, events)
    canvas.footnote(list(dict.fromkeys(left_out)))
    return canvas


def _draw_series(
    canvas: Canvas, top: int, study: StudyLabels, picture: SeriesPicture, events: pl.DataFrame
) -> list[str]:
    times, points = picture.samples["time"], picture.points
    values = picture.samples["value"].cast(pl.Float64).to_numpy()
    axis = TimeAxis.of(times, study.time or "row")
    limits = padded(values[~np.isnan(values)], 0.1 if "low" in study.tails else 0.03, 0.1)
    is_named = len(study.columns) > 1 or study.by is not None
    title = plain(shortened([picture.name], 60)[0]) * is_named
    heights = {"title": {"text": study.quantity()}, "range": limits}
    panel = canvas.panel((70, top, 560, 280), axis.settings(), heights, title)
    look: dict[str, Any] = {
        "line": {"color": "#8b939b", "width": 1 if len(values) < 500 else 0.7},
        "hovertemplate": "%{x}<br>%{y}",
    }
    # So many events hide the line, which then need not pass through them.
    through = events["index"].head(points).to_numpy()
    kept = draw_line(panel, "series", axis, times, values, points=points, through=through, **look)
    _draw_baseline(panel, axis, picture)
    _shade(panel, axis, events.head(_MANY_EVENTS), limits)

    x, y = axis.places(events["time"]), events["value"].cast(pl.Float64).to_numpy()
    when = study.stamps(events["time"])
    _draw_events(panel, events, x, y, when)
    levels = _draw_thresholds(panel, axis, picture.thresholds, limits)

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
    notes = ["Filled markers stand out from ordinary fluctuation."] * bool(len(events))
    return notes + ["The line keeps the lowest and highest value of each stretch."] * (
        len(values) > points
    )


def _draw_baseline(panel: Panel, axis: TimeAxis, picture: SeriesPicture) -> None:
    if "baseline" not in picture.samples:
        return
    times, centre = picture.samples["time"], picture.samples["baseline"].to_numpy()

    def draw(name: str, values: Floats, points: int, **line: Any) -> None:
        line = {"color": INK, "width": 1.2} | line
        draw_line(
            panel,
            name,
            axis,
            times,
            values,
            points=max(points, 8),
            line=line,
            legend=True,
            opacity=0.75,
        )

    draw("baseline", centre, picture.points // 3)
    if "spread" in picture.samples:
        for sign in (2, -2):
            edge = centre + sign * picture.samples["spread"].to_numpy()
            draw("baseline ± 2σ", edge, picture.points // 6, width=0.5)


def _shade(panel: Panel, axis: TimeAxis, events: pl.DataFrame, limits: list[float]) -> None:
    """A band for each event, from its start to its end. The outline shows one of no length."""
    if events.is_empty():
        return
    ends = axis.places(pl.concat([events["start"], events["end"]])).reshape(2, -1).T
    heights = np.tile([*limits, *limits[::-1], limits[0], np.nan], len(events))
    colour = "rgba(230, 159, 0, 0.2)"
    look: dict[str, Any] = {
        "fill": "toself",
        "fillcolor": colour,
        "line": {"color": colour, "width": 1},
    }
    panel.draw("start to end", ends[:, [0, 0, 1, 1, 0, 0]].ravel(), heights, legend=True, **look)


def _draw_thresholds(
    panel: Panel, axis: TimeAxis, thresholds: pl.DataFrame, limits: list[float]
) -> list[float]:
    """Returns the levels that lie within `limits`. The others would squash the series."""
    shown = thresholds.filter(pl.col("threshold").is_between(limits[0], limits[1], "none"))
    for rule, setting, level in shown[["rule", "setting", "threshold"]].iter_rows():
        colour, dash = _RULES[rule]
        line = {"color": colour, "dash": dash, "width": 1}
        name = "abnormality " * (rule == "abnormality") + setting
        panel.draw(name, axis.settings()["range"], [level] * 2, line=line, legend=True)
    return shown["threshold"].to_list()


def _draw_events(panel: Panel, events: pl.DataFrame, x: Any, y: Any, when: list[str]) -> None:
    hover: list[str] | None = None
    if few := len(events) <= _MANY_EVENTS:
        about = zip(when, events["value"], events["degree"], events["p_value"], strict=True)
        hover = [
            f"{time}<br>value {wording.number(value)}<br>degree {wording.number(degree)}"
            f"<br>p {p_value_text(p_value)}"
            for time, value, degree, p_value in about
        ]
    stands_out = events["stands_out"].fill_null(False).to_numpy()
    for scope, (colour, symbol) in _SCOPES.items():
        chosen = np.flatnonzero(events["scope"] == scope)
        fills = np.where(stands_out[chosen], colour, "white").tolist()
        edge = {"color": colour, "width": 1.5 if few else 0.7}
        panel.draw(
            f"{scope} event",
            x[chosen],
            y[chosen],
            mode="markers",
            marker={"color": fills, "symbol": symbol, "size": 8 if few else 4, "line": edge},
            hovertext=hover and [hover[event] for event in chosen],
            hovertemplate="%{hovertext}" if few else "%{x}<br>%{y}",
            legend=True,
        )


def p_value_text(p_value: float | None) -> str:
    """Far in the tail, the digits say more about the model than about the data."""
    return "–" if p_value is None else "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _draw_ranks(
    canvas: Canvas, top: int, study: StudyLabels, picture: SeriesPicture, events: pl.DataFrame
) -> list[str]:
    measure = "degree_rank" if study.rank_by == "degree" else "centrality_rank"
    last = max(picture.nodes, 10)
    axis = {
        "type": "log",
        "dtick": 1 + (last > 10**6),
        "tickformat": "~s",
        "range": [-0.05 * np.log10(last), 1.03 * np.log10(last)],
    }
    titles = [{"title": {"text": f"rank by {by}"}} for by in ("height", study.rank_by)]
    panel = canvas.panel((730, top, 250, 280), axis | titles[0], axis | titles[1])
    panel.draw("equal ranks", [1, last], [1, last], line={"color": PALE, "width": 1})

    def ranks(frame: pl.DataFrame) -> list[Any]:
        return [frame[name].cast(pl.Float32).to_numpy() for name in ("height_rank", measure)]

    panel.draw("samples", *ranks(picture.ranks), mode="markers", marker={"color": PALE, "size": 3})
    left_out = []
    if picture.nodes > 2 * picture.leaders + 1:
        left_out.append(f"Only the leading {picture.leaders:,} by either rank are drawn in grey.")
    if len(events) > POINTS:
        left_out.append(f"The ranks of {POINTS:,} events are drawn.")
    events = events.head(POINTS)
    x, y = ranks(events)
    _draw_events(panel, events, x, y, study.stamps(events["time"]))
    return left_out
