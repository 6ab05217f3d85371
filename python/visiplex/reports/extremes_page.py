"""The page of an extreme-value study."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import polars as pl

from visiplex.base.results import counted
from visiplex.inputs.times import is_dated
from visiplex.reports import extremes_levels, wording
from visiplex.reports.canvas import Canvas
from visiplex.reports.extremes import ROW_HEIGHT, SeriesPicture, StudyLabels, figure, p_value_text
from visiplex.reports.maps import map_section
from visiplex.reports.page import FIGURE_BYTES, Choice, Page, PageTable, Section, View
from visiplex.reports.thinning import POINTS

MOST_SERIES = 100
MOST_TABLE_ROWS = 2000
_MOST_JOINT_ROWS = 50
_BYTES_A_POINT = 120
_SINCE = {"high": "highest since", "low": "lowest since", "both": "most extreme since"}
_LEVELS = (
    "The level that is reached once in each period on average, from a generalised Pareto law that "
    "is fitted to the peaks over a threshold. Peaks far outside the band mean a poor fit."
)


@dataclass(frozen=True)
class PageContents:
    """`verdict` and `fits` are sentences. `series` has a row for each, and `pictures` the first."""

    verdict: list[str]
    fits: list[str]
    series: pl.DataFrame
    events: pl.DataFrame
    joint: pl.DataFrame
    thresholds: pl.DataFrame
    pictures: list[SeriesPicture]
    notes: Sequence[str]


def points_for(series: int) -> int:
    """The points that a line may keep on a page with so many series to choose from."""
    return min(FIGURE_BYTES * 2 // 3 // series // _BYTES_A_POINT, POINTS)


def page(study: StudyLabels, contents: PageContents) -> Page:
    sections = [
        *_maps(study, contents.events),
        *_pictures(study, contents),
        _joint_section(study, contents.joint),
        _event_section(study, contents),
        _rule_section(study, contents),
    ]
    leaders = [
        sentence
        for side in contents.events.partition_by("tail", maintain_order=True)
        for sentence in _leader_and_record(study, side, contents.series.height > 1)
    ]
    findings = [*contents.verdict, *leaders, *contents.fits]
    provenance = _provenance(study, contents.series)
    return Page(
        "Extreme events", findings, provenance, list(filter(None, sections)), contents.notes
    )


def _maps(study: StudyLabels, events: pl.DataFrame) -> list[Section | None]:
    leaders = events.unique(["series", "tail"], keep="first", maintain_order=True)
    column = "time" if is_dated(events["time"]) else "index"
    caption = "When each cell's leading event peaked. A blank cell has no event."
    return [
        map_section(side, column, f"Each cell's leading {side['tail'][0]}", caption)
        for side in leaders.partition_by("tail", maintain_order=True)
    ]


def _pictures(study: StudyLabels, contents: PageContents) -> list[Section]:
    pictures, total = contents.pictures, contents.series.height
    caption = (
        "Left: the events, any baseline, and the classical thresholds that lie within the range of "
        "the values. A global event is among the leaders by height, and a local one is not. Right: "
        "a point below the diagonal stands out more than its height would suggest."
    )
    if total == 1:
        sections = [Section("Events", caption, figure(study, pictures))]
        if not pictures[0].levels.is_empty():
            sections.append(
                Section("Return levels", _LEVELS, extremes_levels.figure(study, pictures[0]))
            )
        return sections
    if any(picture.levels.height for picture in pictures):
        caption += f" Below: {_LEVELS[0].lower()}{_LEVELS[1:]}"
    if len(pictures) < total:
        some = f"{len(pictures)} of {total:,}"
        caption += f" To keep this page small, only the first {some} series can be chosen."
    views = [View(picture.name, _with_levels(study, picture)) for picture in pictures]
    return [Section("Events", caption, choice=Choice("Series", views))]


def _with_levels(study: StudyLabels, picture: SeriesPicture) -> Canvas:
    canvas = figure(study, [picture], room=ROW_HEIGHT * bool(picture.levels.height))
    extremes_levels.draw(canvas, 95 + ROW_HEIGHT, study, picture)
    return canvas


def _leader_and_record(study: StudyLabels, events: pl.DataFrame, many: bool) -> list[str]:
    def sample(event: pl.DataFrame) -> str:
        return f"{wording.number(event['value'].item())} at {_times(study, event['time'])[0]}"

    tail, score = events["tail"][0], "degree" if study.rank_by == "degree" else "centrality"
    leaders = events.unique("series", keep="first", maintain_order=True)
    if "window" in events:
        leaders = events
    leader = leaders.sort(score, descending=True, nulls_last=True, maintain_order=True).head(1)
    if leader["degree"].item() is None:
        return [f"There is no {tail} peak, so only the record is listed."]
    opening = f"The leading {tail} is {sample(leader)}"
    degree = f"with degree {wording.number(leader['degree'].item())}"
    if many:
        # Heights of different series do not compare, so there is no record.
        return [f"{opening} in “{leader['series'].item()}”, {degree}."]
    record = events.filter(height_rank=1)
    if record.equals(leader):
        return [f"{opening}, {degree}.", f"It is also the record {tail}."]
    records = [f"The record {tail} is {sample(record)}."] if len(record) else []
    return [f"{opening}, {degree}.", *records]


def _times(study: StudyLabels, times: pl.Series) -> list[str]:
    words = study.stamps(times)
    return words if study.time else [f"row {word}" * bool(word) for word in words]


def _provenance(study: StudyLabels, series: pl.DataFrame) -> str:
    what, rows = wording.columns(study.columns), series["rows"][0]
    if study.by is not None:
        what += f" for {counted(series.height, 'series')} named by “{study.by}”"
        rows = series["rows"].sum() // len(study.columns)
    text = wording.provenance(
        what,
        study.source,
        rows,
        pl.concat([series["first"], series["last"]]).drop_nulls().sort() if study.time else None,
        int((series["missing"] + series["absent"]).sum()),
        monthly=study.spacing == "months",
        transform=study.transform,
    )
    graph = f"{study.kind} visibility graph" + " of the peaks" * study.peaks
    looking = f", counting only the {study.direction}" * (study.direction != "both")
    return f"{text} Degrees are those of the {graph}, spaced by {study.spacing}{looking}."


def _table(
    study: StudyLabels,
    contents: PageContents,
    rows: pl.DataFrame,
    cells: dict[str, list[str]],
    words: list[str],
) -> PageTable:
    """Put the series and the tail in front, where there are several."""
    labels = ["series"] * (contents.series.height > 1) + ["tail"] * (len(study.tails) > 1)
    view_of = {picture.name: view for view, picture in enumerate(contents.pictures)}
    views = [view_of.get(name) for name in rows["series"]] if "series" in labels else []
    return PageTable(
        {label: rows[label].to_list() for label in labels} | cells, labels + words, views
    )


def _joint_section(study: StudyLabels, joint: pl.DataFrame) -> Section | None:
    if joint.is_empty():
        return None
    rows = joint.head(_MOST_JOINT_ROWS)
    cells = {"time": _times(study, rows["time"]), "count": wording.numbers(rows["count"])}
    cells |= {"tail": rows["tail"].to_list()} if "tail" in rows else {}
    cells["series"] = [wording.named(names) for names in rows["series"].to_list()]
    caption = (
        "The times that lie within listed events of several series, whether or not those stand out."
    )
    caption += f" These are the first {len(rows)} of {len(joint):,}." * (len(rows) < len(joint))
    return Section("Joint events", caption, table=PageTable(cells, ["time", "tail", "series"]))


def _event_section(study: StudyLabels, contents: PageContents) -> Section | None:
    events, rows = contents.events, contents.events.head(MOST_TABLE_ROWS)
    if events.is_empty():
        return None
    times = {"window": "window", "time": "peak", "start": "start", "end": "end"}
    cells = {heading: _times(study, rows[name]) for name, heading in times.items() if name in rows}
    cells["end"] = [
        end + " *" * cut for end, cut in zip(cells["end"], rows["truncated"], strict=True)
    ]
    cells |= {
        "value": wording.numbers(rows["value"]),
        "p": list(map(p_value_text, rows["p_value"])),
    }
    if rows["return_period"].count():
        heading = f"once in, {'years' if is_dated(rows['time']) else 'samples'}"
        cells[heading] = [
            wording.number(period) for period in rows["return_period"].round_sig_figs(3)
        ]
    figures = ("degree", "centrality_rank", "height_rank")
    cells |= {
        name.replace("_", " "): wording.numbers(rows[name]) for name in figures if name in rows
    }
    since = _SINCE[study.tails[0] if len(study.tails) == 1 else "both"]
    cells[since] = [time or "–" for time in _times(study, rows["highest_since"])]
    rules = contents.thresholds["rule"].unique(maintain_order=True).to_list()
    cells["also caught by"] = [_catchers(rules, row) for row in rows[rules].iter_rows()]
    caption = (
        "An event is one rise and fall, given at its peak and with its best degree. p is the "
        "chance that Gaussian fluctuation with this baseline and memory gives such an event "
        "anywhere in the record."
    )
    caption += " A * marks one that an end or a long gap cuts short." * rows["truncated"].any()
    caption += f" The table has the first {len(rows):,} of {len(events):,} events." * (
        len(rows) < len(events)
    )
    words = [*times.values(), since, "also caught by"]
    return Section("Table of events", caption, table=_table(study, contents, rows, cells, words))


def _catchers(rules: list[str], caught: tuple[bool | None, ...]) -> str:
    names = [rule.split("_")[0] for rule in compress(rules, caught)]
    return "all four rules" if len(names) == 4 else ", ".join(names) or "–"


def _rule_section(study: StudyLabels, contents: PageContents) -> Section:
    rules = contents.thresholds
    cells = {
        "rule": [rule.replace("_", " ") for rule in rules["rule"]],
        "setting": rules["setting"].to_list(),
        "threshold": wording.numbers(rules["threshold"]),
        "samples caught": wording.numbers(rules["samples"]),
    }
    caption = "The abnormality index is a height over the mean of the highest third of the peaks."
    caption += " The mean and the percentile are those of the peaks." * study.peaks
    table = _table(study, contents, rules, cells, ["rule", "setting"])
    return Section("Classical rules", caption, table=table)
