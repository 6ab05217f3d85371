"""The page of an extreme-value study."""

from typing import TYPE_CHECKING

import polars as pl

from visiplex.events.classical import RULES
from visiplex.reports import wording
from visiplex.reports.extremes import figure
from visiplex.reports.page import FIGURE_BYTES, Choice, Page, Section, Table, View
from visiplex.reports.thinning import POINTS
from visiplex.reports.timeline import stamps
from visiplex.results import counted

if TYPE_CHECKING:
    from visiplex.events.report import Extremes

MOST_SERIES = 100
MOST_TABLE_ROWS = 2000
_BYTES_A_POINT = 45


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
        points = min(FIGURE_BYTES // 2 // len(names) // _BYTES_A_POINT, POINTS)
        views = [View(name, figure(result, name, points)) for name in names]
        if len(names) < len(result.series):
            caption += f" To keep this page small, only the first {len(names)} of {len(result.series):,} series can be chosen."
        picture = Section("Events", caption, choice=Choice("Series", views))
    sections = [picture, _event_section(result, events), _rule_section(result)]
    findings = _findings(result, events)
    return Page("Extreme events", findings, _provenance(result), sections[:: 1 if len(events) else 2], result.notes)


def _findings(result: "Extremes", events: pl.DataFrame) -> list[str]:
    if events.is_empty():
        return ["No event was found: no value stands out from its neighbours."]
    local, many = events.filter(scope="local").height, len(result.series) > 1
    sentences = [
        f"Found {counted(len(events), 'event')}{f' in {len(result.series):,} series' * many}: "
        f"{len(events) - local:,} global and {local:,} local."
    ]
    events = events.with_columns(when=pl.Series(_times(result, events["time"])))
    score = "degree" if result.rank_by == "degree" else "centrality"
    for tail in result.tails:
        if (side := events.filter(tail=tail)).is_empty():
            continue
        leader = side.sort(score, descending=True, nulls_last=True, maintain_order=True).row(0, named=True)
        where = f" in “{leader['series']}”" * many
        sentences.append(
            f"The leading {tail} by {result.rank_by} is {wording.number(leader['value'])} at "
            f"{leader['when']}{where}, with degree {wording.number(leader['degree'])}."
        )
        # Heights of different series do not compare.
        if not many and not (record := side.filter(height_rank=1)).is_empty():
            same = record["index"][0] == leader["index"]
            which = "It is also the record" if same else f"The record {tail} is {wording.number(record['value'][0])} at {record['when'][0]}"
            sentences.append(f"{which}.")
    thresholds = [rule for rule in RULES if rule != "block_maximum"]
    if unseen := events.filter(~pl.any_horizontal(pl.col(thresholds).fill_null(False))).height:
        sentences.append(f"The classical thresholds miss {unseen:,} of the {counted(len(events), 'event')}.")
    return sentences


def _times(result: "Extremes", times: pl.Series) -> list[str]:
    words = stamps(times, result.spacing == "months")
    return words if result.time else [f"row {word}" * bool(word) for word in words]


def _provenance(result: "Extremes") -> str:
    tracks = [findings.track for findings in result._findings[:: len(result.tails)]]
    what, rows = wording.columns(result.columns), len(tracks[0].values)
    if result.by is not None:
        what += f" for {counted(len(result.series), 'series')} named by “{result.by}”"
        rows = sum(len(track.values) for track in tracks) // len(result.columns)
    ends = [track.times.gather([0, -1]) for track in tracks if track.times is not None and len(track.times)]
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


def _table(result: "Extremes", rows: pl.DataFrame, cells: dict[str, list[str]], words: list[str]) -> Table:
    """Put the series and the tail in front, where there are several."""
    labels = ["series"] * (len(result.series) > 1) + ["tail"] * (len(result.tails) > 1)
    view_of = {name: view for view, name in enumerate(result.series[:MOST_SERIES])}
    views = [view_of.get(name) for name in rows["series"]] if "series" in labels else []
    return Table({label: rows[label].to_list() for label in labels} | cells, labels + words, views)


def _event_section(result: "Extremes", events: pl.DataFrame) -> Section:
    rows = events.head(MOST_TABLE_ROWS)
    times = {"window": "window", "time": "peak", "start": "start", "end": "end"}
    since = "highest since" if result.tails == ("high",) else "lowest since" if result.tails == ("low",) else "most extreme since"
    figures = ("value", "degree", "degree_rank", "centrality_rank", "height_rank")
    cells = {
        **{heading: _times(result, rows[name]) for name, heading in times.items() if name in rows},
        **{name.replace("_", " "): list(map(wording.number, rows[name])) for name in figures if name in rows},
        "scope": rows["scope"].to_list(),
        since: [time or "–" for time in _times(result, rows["highest_since"])],
        "also caught by": [
            ", ".join(rule.split("_")[0] for rule in RULES if row[rule]) or "–"
            for row in rows.iter_rows(named=True)
        ],
    }
    caption = "An event is one rise and fall, given at its peak and with its best degree."
    if len(rows) < len(events):
        caption += f" The table has the first {len(rows):,} of {len(events):,} events."
    words = [*times.values(), "scope", since, "also caught by"]
    return Section("Table of events", caption, table=_table(result, rows, cells, words))


def _rule_section(result: "Extremes") -> Section:
    rules = pl.concat(each.thresholds() for each in result._findings[: MOST_SERIES * len(result.tails)])
    cells = {
        "rule": [rule.replace("_", " ") for rule in rules["rule"]],
        "setting": rules["setting"].to_list(),
        "threshold": [wording.number(level) for level in rules["threshold"]],
        "samples caught": list(map(wording.number, rules["samples"])),
    }
    caption = "The abnormality index is a height over the mean of the highest third of the peaks."
    caption += " The mean and the percentile are those of the peaks." * result.peaks
    return Section("Classical rules", caption, table=_table(result, rules, cells, ["rule", "setting"]))
