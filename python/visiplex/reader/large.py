"""The fast way through a large text file: study its head, and let Polars parse the rest."""

import re
from dataclasses import replace

import polars as pl

from visiplex.reader.dates import iso_parser
from visiplex.reader.grids import tabulate
from visiplex.reader.names import is_label_name, matching
from visiplex.reader.options import Options
from visiplex.reader.sources import Source
from visiplex.reader.table import Places, Table
from visiplex.reader.text import decode, split_rows

_HEAD_LINES = 300
_PLAIN_NUMBER = r"^-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
_MAYBE_THOUSANDS = r"^-?[1-9][0-9]{0,2}(?:\.[0-9]{3})?$"


def scan_text(source: Source, options: Options) -> Table | None:
    """Read a file that goes on as it begins. Any surprise raises, and lines are not counted."""
    head = b"\n".join(source.head.split(b"\n", _HEAD_LINES)[:-1]) + b"\n"
    # Polars knows neither lone carriage returns nor a space before a quote.
    if options.table or options.footer or re.search(rb'\r[^\n]|[,;\t|] +"', head):
        return None
    text = decode(head, options.encoding)
    if not head.endswith(text.encode()):  # nor any encoding but UTF-8
        return None
    grid = split_rows(text, options)
    table = tabulate(grid, options)
    lines, separator = table.places.lines, grid.separator
    if not lines or lines[-1] != grid.rows[-1].line or not separator or separator == " ":
        return None

    def parse(schema: dict[str, type[pl.DataType]]) -> pl.DataFrame:
        scan = pl.scan_csv(
            source.whole,
            has_header=False,
            skip_lines=lines[0] - 1,
            separator=separator,
            schema=schema,
            glob=False,
        )
        texts = (column for column in table.frame if schema[column.name] == pl.String)
        tidied = (_tidied(column, options) for column in texts)
        return scan.with_columns(tidied).collect(engine="streaming")

    try:
        frame = parse({column.name: _plain_type(column, options) for column in table.frame})
    except pl.exceptions.ComputeError:  # a missing mark or a fraction further down
        frame = parse(dict.fromkeys(table.frame.columns, pl.String))
    first = frame.to_series()
    # Under a first column of labels, comments and footers would pass for rows.
    if first.dtype == pl.String:
        bare_end = first[-1] and frame.width > 1 and set(frame.row(-1)[1:]) == {None}
        if bare_end or first.str.starts_with("#").any():
            return None
    if all(column.has_nulls() for column in frame):
        if frame.width == 1:  # an empty line is no row, but "" is
            return None
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return replace(table, frame=frame, places=Places())


def _plain_type(sample: pl.Series, options: Options) -> type[pl.DataType]:
    """The type of numbers that need no tidying. The rest stay text for the usual rules."""
    plain = sample.count() and sample.str.contains(_PLAIN_NUMBER).all()
    if not plain or is_label_name(sample.name) or sample.str.contains(r"^0[0-9]+\.").any():
        return pl.String
    if not sample.str.contains("[.eE]").any():
        return pl.Int64
    unsure = options.decimal == "," or sample.str.contains(_MAYBE_THOUSANDS).all()
    return pl.String if unsure else pl.Float64


def _tidied(sample: pl.Series, options: Options) -> pl.Expr:
    example = sample[0] or ""
    chosen = options.time is None or matching([sample.name], options.time)
    uniform = (sample.str.len_bytes() == len(example)).all()
    parser = iso_parser(sample.name, example) if chosen and uniform and not options.dates else None
    if parser is None:
        return pl.col(sample.name).str.strip_chars().replace("", None)
    return parser.alias(sample.name)
