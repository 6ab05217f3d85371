"""What a person at a terminal reads."""

import re
import sys
from collections.abc import Sequence
from datetime import datetime, time

import polars as pl

MOST_ROWS = 200
_MOST_NOTES = 15
_KEYWORD = re.compile(r"(?<![\w'\"])([a-z_]+)=(?:(False|True)|'([^']*)'|(?=[\w-]))?")


def plain(text: str) -> str:
    """Text from the data on one line, with nothing that a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def as_option_names(message: str) -> str:
    """Spell the keywords in a message as options: min_rows=20 becomes --min-rows 20."""

    def option(match: re.Match[str]) -> str:
        keyword, switch, quoted = match.groups()
        name = keyword.replace("_", "-")
        if switch:
            return f"--{'no-' * (switch == 'False')}{name}"
        follows = message[match.end() : match.end() + 1]
        return (
            f"--{name} '{quoted}'" if quoted is not None else f"--{name}" + " " * follows.isalnum()
        )

    return _KEYWORD.sub(option, message)


def say(lines: Sequence[str]) -> None:
    rest = len(lines) - _MOST_NOTES
    for line in [*lines[:_MOST_NOTES], f"And {rest:,} more notes."] if rest > 1 else lines:
        print(plain(line), file=sys.stderr)


def show(frame: pl.DataFrame, rows: int = 0) -> None:
    """Print a table. No cell is cut short: columns that do not fit go on in a table below.

    rows: of the whole table, if this is its start.
    """
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console, shown = Console(highlight=False), frame.head(MOST_ROWS)
    columns = [[plain(column.name), *_cells(column)] for column in shown]
    widths = [max(map(cell_len, cells)) + 2 for cells in columns]
    pages = [[0]]
    for place in range(1, len(columns)):
        if (
            len(pages[-1]) > 1
            and sum(widths[other] for other in [*pages[-1], place]) > console.width
        ):
            pages.append([0])
        pages[-1].append(place)
    for page in pages:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        for place in page:
            numeric = shown.dtypes[place].is_numeric()
            table.add_column(
                Text(columns[place][0]), justify="right" if numeric else "left", overflow="fold"
            )
        for row in range(1, shown.height + 1):
            table.add_row(*(Text(columns[place][row]) for place in page))
        console.print(table, "")
    if (rows := max(rows, frame.height)) > shown.height:
        say([f"The first {shown.height} of {rows:,} rows. For all, use -o or a pipe."])


def _cells(column: pl.Series) -> list[str]:
    values = column.to_list()
    if all(value.time() == time() for value in values if isinstance(value, datetime)):
        values = [value.date() if isinstance(value, datetime) else value for value in values]
    sizes = [abs(value) for value in values if isinstance(value, float)]
    # Six decimals line up, unless the numbers were short to begin with or are far from 1.
    short = all(float(f"{size:.7g}") == size for size in sizes)
    style = ".7g" if short or not 1e-3 <= max(sizes) < 1e9 else ".6f"
    return [_cell(value, style) for value in values]


def _cell(value: object, style: str) -> str:
    if isinstance(value, float):
        return format(value, style)
    if isinstance(value, list):
        return ", ".join(_cell(item, style) for item in value)
    return "" if value is None else plain(str(value))
