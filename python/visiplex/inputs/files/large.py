"""The fast way through a large text file: study its head, and let Polars parse the rest."""

from dataclasses import replace

import polars as pl

from visiplex.inputs.files.dates import iso_parser
from visiplex.inputs.files.grids import tabulate
from visiplex.inputs.files.options import Options
from visiplex.inputs.files.sources import Source
from visiplex.inputs.files.table import Places, Table
from visiplex.inputs.files.text import decode, split_rows

_PLAIN_NUMBER = r"^-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
_MAYBE_THOUSANDS = r"^-?[1-9][0-9]{0,2}(?:\.[0-9]{3})?$"


def scan_text(source: Source, options: Options) -> Table | None:
    """Read a file that goes on as it begins. Any surprise raises, and lines are not counted."""
    head = source.head[: source.head.rfind(b"\n") + 1]
    if options.table or options.footer or b"\r" in head.replace(b"\r\n", b""):
        return None
    text = decode(head, options.encoding)
    if not head.endswith(text.encode()):  # Polars reads only UTF-8
        return None
    grid = split_rows(text, options)
    table = tabulate(grid, options)
    lines, separator = table.places.lines, grid.separator
    if not lines or lines[-1] != grid.rows[-1].line or separator in (None, " "):
        return None

    sample = table.frame
    schema = {column.name: _plain_type(column, options) for column in sample}
    scan = pl.scan_csv(
        source.whole,
        has_header=False,
        skip_lines=lines[0] - 1,
        separator=separator or ",",
        schema=schema,
        null_values=None if pl.String in list(schema.values())[1:] else ["NA", "null"],
        glob=False,
    )
    columns = [
        _finished(column, schema[column.name], options).alias(column.name) for column in sample
    ]
    frame = scan.select(columns).collect(engine="streaming")
    if all(column.has_nulls() for column in frame):
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return replace(table, frame=frame, places=Places())


def _plain_type(sample: pl.Series, options: Options) -> type[pl.DataType]:
    """The type of numbers that need no tidying. The rest stay text for the usual rules."""
    if not sample.count() or not sample.str.contains(_PLAIN_NUMBER).all():
        return pl.String
    if not sample.str.contains("[.eE]").any():
        return pl.Int64
    unsure = options.decimal == "," or sample.str.contains(_MAYBE_THOUSANDS).all()
    return pl.String if unsure else pl.Float64


def _finished(sample: pl.Series, dtype: type[pl.DataType], options: Options) -> pl.Expr:
    column = pl.col(sample.name)
    if dtype != pl.String:
        return column
    example = sample[0] or ""
    parser = iso_parser(sample.name, example)
    if parser is not None and not options.dates and (sample.str.len_bytes() == len(example)).all():
        return parser
    return column.str.strip_chars().replace("", None)
