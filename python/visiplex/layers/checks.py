"""What a multiplex needs of its input."""

from collections.abc import Sequence

from visiplex.base import limits
from visiplex.base.errors import InputError, listing
from visiplex.base.results import counted

AXIS_HINT = " If the array holds a series in each row, pass axis=1."


def check_layers(names: Sequence[str], rows: int, from_array: bool) -> None:
    if len(names) < 2:
        found = f"only {listing(names)}" if names else "none"
        raise InputError(
            f"a multiplex needs two series or more, and the data has {found}. "
            "Name them with columns=, or give by= for a long table."
        )
    if len(names) > limits.LAYERS:
        raise InputError(
            f"a multiplex may have {limits.LAYERS:,} series, and the data has {len(names):,} "
            f"of {rows:,} rows.{AXIS_HINT * from_array}"
        )


def default_min_rows(rows: int, series: int) -> int:
    """For one multiplex. A few rows of many series is more likely an array on its side."""
    return 20 if series > rows else min(20, rows)


def too_few_rows(where: str, rows: int, series: int, min_rows: int, from_array: bool) -> InputError:
    return InputError(
        f"no two of the {series:,} series share min_rows={min_rows} rows {where} "
        f"{counted(rows, 'row')}.{AXIS_HINT * (from_array and series > rows)}"
    )


def constant_note(names: Sequence[str]) -> str:
    return f"A constant series is no layer, which leaves out {listing(names)}."
