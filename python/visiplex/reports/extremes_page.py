"""The page of an extreme-value study."""

from itertools import compress
from typing import TYPE_CHECKING

import polars as pl

from visiplex.base.results import counted
from visiplex.events.classical import RULES
from visiplex.reports import wording
from visiplex.reports.extremes import figure
from visiplex.reports.page import FIGURE_BYTES, Choice, Page, Section, Table, View
from visiplex.reports.thinning import POINTS
from visiplex.reports.timeline import stamps

if TYPE_CHECKING:
    from visiplex.events.report import Extremes

MOST_SERIES = 100
MOST_TABLE_ROWS = 2000
_BYTES_A_POINT = 36
_SINCE = {"high": "highest since", "low": "lowest since", "both": "most extreme since"}


def page(result: "Extremes") -> Page:
    events, names = result.events, result.series[:MOST_SERIES]
    caption = (
        f"Left: the events, and the classical thresholds that lie within the range of the values. "
        f"A global event is among the leaders by height. A local one leads by {result.rank_by} "
        "alone. Right: a point below the diagonal stands out more than its height would suggest."
    )
    if len(result.series) == 1:
        picture = Section("Events", caption, figure(result))
    else:
        points = min(FIGURE_BYTES * 2 // 3 // len(names) // _BYTES_A_POINT, POINTS)
        views = [View(name, figure(result, name, points)) for name in names]
        if len(names) < len(result.series):
            some = f"{len(names)} of {len(result.series):,}"
            caption += f" To keep this page small, only the first {some} series can be chosen."
        picture = Section("Events", caption, choice=Choice("Series", views))
    sections = [
        picture,
        *[_event_section(result, events)] * bool(len(events)),
        _rule_section(result),
    ]
    return Page(
        "Extreme events", _findings(result, events), _provenance(result), sections, result.notes
    )


def _findings(result: "Extremes", events: pl.DataFrame) -> list[str]:
    if events.is_empty():
        return ["No event was found."]
    local, found = events.filter(scope="local").height, counted(len(events), "event")
    where = f" in {len(result.series):,} series" * (len(result.series) > 1)
    sentences = [f"Found {found}{where}: {len(events) - local:,} global and {local:,} local."]
    for (tail,), side in events.group_by("tail", maintain_order=True):
        sentences += _leader_and_record(result, side, tail)
    caught = pl.any_horizontal(
        pl.col(rule for rule in RULES if rule != "block_maximum").fill_null(False)
    )
    if unseen := events.filter(~caught).height:
        sentences.append(f"The classical thresholds miss {counted(unseen, 'event')}.")
    return sentences


def _leader_and_record(result: "Extremes", events: pl.DataFrame, tail: str) -> list[str]:
    def sample(event: pl.DataFrame) -> str:
        return f"{wording.number(event['value'].item())} at {_times(result, event['time'])[0]}"

    score = "degree" if result.rank_by == "degree" else "centrality"
    leader = events.sort(score, descending=True, nulls_last=True, maintain_order=True).head(1)
    if leader["degree"].item() is None:
        return [f"There is no {tail} peak, so only the record is listed."]
    opening = f"The leading {tail} by {result.rank_by} is {sample(leader)}"
    degree = f"with degree {wording.number(leader['degree'].item())}"
    if len(result.series) > 1:
        # Heights of different series do not compare, so there is no record.
        return [f"{opening} in “{leader['series'].item()}”, {degree}."]
    record = events.filter(height_rank=1)
    if record.equals(leader):
        return [f"{opening}, {degree}.", f"It is also the record {tail}."]
    records = [f"The record {tail} is {sample(record)}."] if len(record) else []
    return [f"{opening}, {degree}.", *records]


def _times(result: "Extremes", times: pl.Series) -> list[str]:
    words = stamps(times, result.spacing == "months")
    return words if result.time else [f"row {word}" * bool(word) for word in words]


def _provenance(result: "Extremes") -> str:
    tracks = [findings.track for findings in result._findings[:: len(result.tails)]]
    what, rows = wording.columns(result.columns), len(tracks[0].values)
    if result.by is not None:
        what += f" for {counted(len(result.series), 'series')} named by “{result.by}”"
        rows = sum(len(track.values) for track in tracks) // len(result.columns)
    ends = [
        track.times.gather([0, -1])
        for track in tracks
        if track.times is not None and len(track.times)
    ]
    text = wording.provenance(
        what,
        result.source,
        rows,
        pl.concat(ends).sort() if ends else None,
        sum(result.missing.values()),
        monthly=result.spacing == "months",
        transform=result.transform,
    )
    graph = f"{result.kind} visibility graph" + " of the peaks" * result.peaks
    looking = f", counting only the {result.direction}" * (result.direction != "both")
    return f"{text} Degrees are those of the {graph}, spaced by {result.spacing}{looking}."


def _table(
    result: "Extremes", rows: pl.DataFrame, cells: dict[str, list[str]], words: list[str]
) -> Table:
    """Put the series and the tail in front, where there are several."""
    labels = ["series"] * (len(result.series) > 1) + ["tail"] * (len(result.tails) > 1)
    view_of = {name: view for view, name in enumerate(result.series[:MOST_SERIES])}
    views = [view_of.get(name) for name in rows["series"]] if "series" in labels else []
    return Table({label: rows[label].to_list() for label in labels} | cells, labels + words, views)


def _event_section(result: "Extremes", events: pl.DataFrame) -> Section:
    rows = events.head(MOST_TABLE_ROWS)
    times = {"window": "window", "time": "peak", "start": "start", "end": "end"}
    since = _SINCE[result.tails[0] if len(result.tails) == 1 else "both"]
    figures = ("value", "degree", "degree_rank", "centrality_rank", "height_rank")
    cells = {
        **{heading: _times(result, rows[name]) for name, heading in times.items() if name in rows},
        **{name.replace("_", " "): wording.numbers(rows[name]) for name in figures if name in rows},
        "scope": rows["scope"].to_list(),
        since: [time or "–" for time in _times(result, rows["highest_since"])],
        "also caught by": [_catchers(row) for row in rows.select(RULES).iter_rows()],
    }
    caption = "An event is one rise and fall, given at its peak and with its best degree."
    if len(rows) < len(events):
        caption += f" The table has the first {len(rows):,} of {len(events):,} events."
    words = [*times.values(), "scope", since, "also caught by"]
    return Section("Table of events", caption, table=_table(result, rows, cells, words))


def _catchers(caught: tuple[bool | None, ...]) -> str:
    names = [rule.split("_")[0] for rule in compress(RULES, caught)]
    return "all four rules" if len(names) == 4 else ", ".join(names) or "–"


def _rule_section(result: "Extremes") -> Section:
    rules = pl.concat(
        each.thresholds() for each in result._findings[: MOST_SERIES * len(result.tails)]
    )
    cells = {
        "rule": [rule.replace("_", " ") for rule in rules["rule"]],
        "setting": rules["setting"].to_list(),
        "threshold": wording.numbers(rules["threshold"]),
        "samples caught": wording.numbers(rules["samples"]),
    }
    caption = "The abnormality index is a height over the mean of the highest third of the peaks."
    caption += " The mean and the percentile are those of the peaks." * result.peaks
    return Section(
        "Classical rules", caption, table=_table(result, rules, cells, ["rule", "setting"])
    )
