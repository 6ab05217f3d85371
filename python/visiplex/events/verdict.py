"""What a study of extremes found, in sentences for the terminal and the page."""

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.base.results import counted
from visiplex.events.options import SIGNIFICANT, EventOptions
from visiplex.inputs.seasons import DAYS_A_YEAR
from visiplex.inputs.times import is_dated
from visiplex.reports import wording
from visiplex.reports.timeline import stamps

_MOST_NAMED = 4
_NAMED_CYCLES = {
    1: "a yearly cycle",
    7 / DAYS_A_YEAR: "a weekly cycle",
    1 / DAYS_A_YEAR: "a daily cycle",
}


def on_events(events: pl.DataFrame, series: int, options: EventOptions, monthly: bool) -> list[str]:
    """How many events stand out, and how far to trust that count."""
    if events.is_empty():
        return ["No event was found."]
    if events["p_value"].null_count() == events.height:
        return ["There are too few samples to tell whether any event stands out."]
    standing, bound = events.filter(pl.col("p_value") <= SIGNIFICANT), f"p ≤ {SIGNIFICANT}"
    if standing.is_empty():
        return [f"No event stands out from ordinary fluctuation: none has {bound}."]
    found = f"{counted(standing.height, 'event')} stand{'s' * (standing.height == 1)} out"
    where = f", in {standing['series'].n_unique():,} of {series:,} series" * (series > 1)
    if series == 1 and standing.height <= _MOST_NAMED:
        where = f", at {wording.joined(stamps(standing['time'].sort(), monthly))}"
    sentences = [f"{found} from ordinary fluctuation ({bound}){where}."]
    if (by_chance := SIGNIFICANT * series * len(options.tails)) >= 0.25:
        sentences.append(f"Chance alone would give up to about {by_chance:,.{by_chance < 10:d}f}.")
    if series == 1 and max(standing["tail"].unique_counts()) >= max(options.top, 10):
        sentences.append("So many suggest a heavy tail, with more beyond this list.")
    return sentences


def on_missing(series: pl.DataFrame) -> list[str]:
    """`series` has a row for each. A study of nothing but missing values is refused."""
    empty = series.filter(pl.col("rows") > 0, pl.col("missing") == pl.col("rows"))
    if empty.height == series.height:
        count, names = int(empty["rows"].sum()), listing(empty["series"])
        raise InputError(f"all {count:,} values of {names} are missing, so there are no extremes.")
    notes = []
    if empty.height:
        notes.append(
            f"All values of {listing(empty['series'], 6)} are missing, so no event is listed."
        )
    if absent := int(series["absent"].max() or 0):  # type: ignore[arg-type]
        most = "Up to " * (series["absent"].n_unique() > 1)
        verbs = "is absent, and counts" if absent == 1 else "are absent, and count"
        notes.append(f"{most}{counted(absent, 'row')} {verbs} as missing.")
    return notes


def on_fits(cases: pl.DataFrame, options: EventOptions) -> list[str]:
    """What was taken out as a baseline, and why there are no return periods."""
    series = cases.gather_every(len(options.tails))
    parts = _parts_of_one(series) if series.height == 1 else _parts_of_many(series)
    notes = []
    if parts:
        notes.append(f"Taken out before the graph was built: {wording.joined(parts)}.")
    elif options.direction == "past" and not options.plain:
        notes.append("No baseline was taken out, since it would be fitted to later data too.")
    for (reason,), own in cases.drop_nulls("reason").group_by("reason", maintain_order=True):
        which = f" for {counted(own['series'].n_unique(), 'series')}" * (series.height > 1)
        tail = f" in the {own['tail'][0]} tail" * (own["tail"].n_unique() < len(options.tails))
        notes.append(f"There are no return periods{which}{tail}: {reason}.")
    return notes


def _parts_of_one(series: pl.DataFrame) -> list[str]:
    trend, shifts, cycles, spread = series[["trend", "shifts", "cycles", "spread"]].row(0)
    return [
        *[f"a {trend} trend"] * bool(trend),
        *[counted(shifts, "level shift")] * bool(shifts),
        *(_cycle(length, is_dated(series["first"])) for length in cycles),
        *["a changing spread"] * spread,
    ]


def _parts_of_many(series: pl.DataFrame) -> list[str]:
    counts = {
        "a trend": series["trend"].count(),
        "level shifts": (series["shifts"] > 0).sum(),
        "seasons": (series["cycles"].list.len() > 0).sum(),
        "a changing spread": series["spread"].sum(),
    }
    return [f"{part} in {count:,} series" for part, count in counts.items() if count]


def _cycle(length: float, in_years: bool) -> str:
    if not in_years:
        return f"a cycle of {length:.4g} steps"
    if named := [name for years, name in _NAMED_CYCLES.items() if abs(length / years - 1) < 0.002]:
        return named[0]
    days = length * DAYS_A_YEAR
    sizes = {"years": length, "days": days, "hours": 24 * days, "minutes": 1440 * days}
    unit = next((unit for unit, size in sizes.items() if size >= 2), "seconds")
    return f"a cycle of {sizes.get(unit, 86_400 * days):.4g} {unit}"
