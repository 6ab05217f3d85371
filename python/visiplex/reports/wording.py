"""The phrases that the pages share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from visiplex.base.results import counted
from visiplex.reports.timeline import stamps, zone_of

TRANSFORMED = {
    None: "{}",
    "log": "logarithm of {}",
    "diff": "change in {}",
    "log_return": "log return of {}",
    "anomaly": "seasonal anomaly of {}",
}


def number(value: Any, digits: int = 6) -> str:
    """A figure for a sentence or a table. A null is a dash."""
    if value is None:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{float(value):,.{digits}g}"


def numbers(column: pl.Series) -> list[str]:
    """Figures for a table, with the same decimals throughout."""
    largest = np.nanmax(np.abs(column.cast(pl.Float64).to_numpy()), initial=0)
    if not column.dtype.is_float() or not 1e-3 < largest < 1e9:
        return list(map(number, column))
    most = max(4 - int(np.floor(np.log10(largest))), 2)
    decimals = next((d for d in range(most) if column.round(d).equals(column)), most)
    return ["–" if value is None else f"{value:,.{decimals}f}" for value in column]


def named(names: Sequence[str], most: int = 6) -> str:
    """'“a”, “b” and “c”', with a long list cut short."""
    words = [f"“{name}”" for name in names[:most]]
    return joined(words + [f"{len(names) - most:,} more"] * (len(names) > most))


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def columns(names: Sequence[str], value: str | None = None) -> str:
    """What was read from a wide table or, with `value`, from a long one."""
    if value is not None:
        return f"column “{value}” for {counted(len(names), 'series')} ({named(names)})"
    return f"column{'s' * (len(names) != 1)} {named(names)}"


def provenance(
    what: str,
    source: str | None,
    rows: int,
    times: pl.Series | None,
    missing: int,
    *,
    monthly: bool = False,
    transform: str | None = None,
) -> str:
    """Which data a page is about. Only the first and last of `times` count."""
    span = ""
    if times is not None and len(times):
        first, last = stamps(times.gather([0, -1]), monthly)
        span = f", from {first} to {last}" + (f" ({zone})" if (zone := zone_of(times)) else "")
    gaps = (
        f"{counted(missing, 'value')} {'is' if missing == 1 else 'are'}"
        if missing
        else "No value is"
    )
    origin = f"Read {what}" + (f" from {source}" if source else "")
    study = f" The study is of the {TRANSFORMED[transform].format('each value')}." * bool(transform)
    return f"{origin}: {counted(rows, 'row')}{span}. {gaps} missing.{study}"
