"""The options that commands share. Each is named as its keyword is."""

import csv
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from visiplex.cli.parameters import Argument, Option
from visiplex.reader import DataFile
from visiplex.series.rule import Kind, Span

_COLUMNS, _FILE = "Columns", "Reading the file"


def _column(text: str) -> Option:
    return Option(help=text, section=_COLUMNS)


def _file(text: str) -> Option:
    return Option(help=text, section=_FILE)


File = Annotated[str, Argument(help="A data file, or - for standard input.")]
Files = Annotated[
    list[str],
    Argument(
        help="A file, a Parquet folder, - for standard input, or files of one series each.",
    ),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Write .csv, .parquet, .html, .png, .svg or .pdf.")
]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler.")]
KindOption = Annotated[Kind, Option(help="What blocks the sight between two samples.")]
Value = Annotated[str | None, _column("The column of values.")]
Values = Annotated[list[str] | None, _column("A column of values. Repeat for more.")]
Columns = Annotated[list[str] | None, _column("A series to use. Repeat, or list with commas.")]
By = Annotated[str | None, _column("The column that names the series of a long table.")]
Every = Annotated[str | None, Option(help="Windows: 1q, 1mo, 1w, 1d, or a number of rows.")]
Period = Annotated[str | None, Option(help="How long windows last, if they overlap.")]
Penetrable = Annotated[int, Option(help="Blocking samples that sight may pass through.")]
MaxSpan = Annotated[
    str | None, Option(help="The longest edge: a number of samples, or such as 30d.")
]
MaxEdges = Annotated[int, Option(help="Refuse a graph with more edges.")]


@dataclass(frozen=True)
class Reading:
    """The options of every command that reads data."""

    time: Annotated[str | None, _column("The time column.")] = None
    exclude: Annotated[list[str] | None, _column("A column or series to leave out.")] = None
    transform: Annotated[str | None, _column("log, diff, log_return or anomaly.")] = None
    spacing: Annotated[str | None, _column("How samples are spaced: time, months or rows.")] = None
    dates: Annotated[
        str | None, _file("day-first, month-first, unix, unix-us, excel, a % format.")
    ] = None
    decimal: Annotated[str | None, _file("The decimal mark: . or ,")] = None
    missing: Annotated[list[str] | None, _file("A word or number for a missing value.")] = None
    guess_codes: Annotated[bool, _file("Take a far-off -9999 or the like as missing.")] = True
    encoding: Annotated[str | None, _file("The encoding of a text file.")] = None
    separator: Annotated[str | None, _file("The character between columns.")] = None
    sheet: Annotated[str | None, _file("The name or number of a workbook's sheet.")] = None
    table: Annotated[int | None, _file("Which of several stacked tables, from 1.")] = None
    header: Annotated[int | None, _file("The line of column names, or 0 for none.")] = None
    footer: Annotated[int | None, _file("The first line after the data.")] = None

    def open(self, paths: list[str], value: Any = None) -> dict[str, Any]:
        """The keywords that say what to study, `data` among them."""
        shared = {name: getattr(self, name) for name in ("time", "transform", "spacing")}
        given = {
            f.name: getattr(self, f.name)
            for f in fields(self)
            if getattr(self, f.name) != f.default
        }
        options = {
            name: setting for name, setting in given.items() if name not in (*shared, "exclude")
        }
        if self.sheet is not None and self.sheet.isdecimal():
            options["sheet"] = int(self.sheet)
        files = [DataFile(path, **options) for path in paths]
        data = files[0] if len(files) == 1 else files
        return {"data": data, "exclude": names(self.exclude), **shared}


def names(given: list[str] | None) -> list[str] | None:
    """Names may be listed with commas. One that holds a comma goes in double quotes."""
    return (
        [name for row in csv.reader(given, skipinitialspace=True) for name in row]
        if given
        else None
    )


def span(given: str | None) -> Span | None:
    """'2.5' is a length in numeric times."""
    return float(given) if given and re.fullmatch(r"\d*\.\d+|\d+\.", given) else given
