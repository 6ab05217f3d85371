"""Rows of cells to a table of named text columns."""

import re
from itertools import zip_longest

import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader.codes import declared_codes
from visiplex.reader.header import column_names, find_header
from visiplex.reader.layout import Profile, choose_table, find_body
from visiplex.reader.options import Options
from visiplex.reader.spellings import Kind, kind_of
from visiplex.reader.table import Places, Row, Table, quote
from visiplex.reader.text import Grid

_ONE_NUMBER = re.compile(r"[-+]?[0-9]+(?:[ .,][0-9]{3})*(?:[.,][0-9]+)?")


def tabulate(grid: Grid, options: Options) -> Table:
    rows = [row for row in grid.rows if not options.footer or row.line < options.footer]
    rows = choose_table(_below_header(rows, options), options.table, grid.unit)
    profile = Profile(rows, options.marks)
    if 0 not in profile.kinds:  # a label may start with the mark of a comment
        labelled = (row for row in grid.comments if rows[0].line < row.line <= rows[-1].line + 1)
        data = (r for r in labelled if len(r.cells) == profile.width and profile.is_surely_data(r))
        rows = sorted([*rows, *(Row(r.line, ["#" + r.cells[0], *r.cells[1:]]) for r in data)])
    start, end = find_body(rows, profile, options)
    if not (body := rows[start:end]):
        raise InputError("There are no rows of data below the header.")
    if options.header is None:
        header = find_header(rows[:start], grid.comments, body[0], profile)
    else:
        header = [row for row in (*grid.rows, *grid.comments) if row.line == options.header]
        if options.header and not header:
            raise InputError(f"header={options.header} is an empty {grid.unit}.")
    if header and _starts_with_rule(body):
        start, body = start + 1, body[1:]
    if grid.separator == " ":
        header, body = _align_words(header, body, profile, options)
    if grid.separator and options.separator is None and not header and start:
        _refuse_split_numbers(rows[start - 1], body, grid.separator)
    _refuse_unnamed_numbers(header, body, grid.unit)

    names = column_names(header, max(len(row.cells) for row in (*header, *body)))
    columns = zip_longest(*(row.cells for row in body), fillvalue="")
    frame = pl.DataFrame(
        {name: cells or [""] * len(body) for name, cells in zip_longest(names, columns)}
    ).select(pl.all().replace("", None))
    around = [*rows[:start], *rows[end:], *grid.comments, *header]
    codes = declared_codes(" ".join(row.cells) for row in around)
    skipped = sorted({r.line for r in (*rows[:start], *rows[end:])} - {r.line for r in header})
    notes = [_left_out(skipped, grid.unit)] if skipped else []
    return Table(frame, Places(grid.unit, [row.line for row in body]), notes, codes, grid.separator)


def _below_header(rows: list[Row], options: Options) -> list[Row]:
    return [row for row in rows if row.line > options.header] if options.header else rows


def _starts_with_rule(body: list[Row]) -> bool:
    """Dashes under the header are a rule or absent units, unless they mark gaps further down."""
    dashes = set(body[0].cells)
    if len(body) < 2 or not all(re.fullmatch("-+", cell) for cell in dashes):
        return False
    return all(dashes.isdisjoint(row.cells) for row in body[1:])


def _left_out(lines: list[int], unit: str) -> str:
    if len(lines) == 1:
        return f"{unit.capitalize()} {lines[0]} is not data, and was left out."
    runs: list[list[int]] = []
    for line in lines:
        if not runs or line != runs[-1][-1] + 1:
            runs.append([])
        runs[-1].append(line)
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{unit.capitalize()}s {spans} are not data, and were left out."


def _align_words(
    header: list[Row], body: list[Row], profile: Profile, options: Options
) -> tuple[list[Row], list[Row]]:
    """Spaces show no empty cells and split names in two, so the counts must agree."""
    width = profile.width
    for row in body:
        year_under_way = row is body[-1] and width > 12 and len(row.cells) < width
        if len(row.cells) != width and not year_under_way:
            raise InputError(
                f"line {row.line}: {quote(' '.join(row.cells))} has {len(row.cells)} cells, and "
                f"other lines have {width}. Mark each missing value, or pass header= or footer=."
            )
    if not header or len(names := header[-1].cells) == width:
        return header, body
    line = header[-1].line
    if len(names) == width - 1 and profile.kinds.get(1) is Kind.CLOCK:
        return [Row(line, [names[0], "", *names[1:]])], body
    if len(names) == width - 1 and profile.is_dated and kind_of(names[0]) is Kind.WORD:
        return [Row(line, ["", *names])], body  # R and pandas leave the index unnamed
    if options.header is None and not profile.is_heading(header[-1]):
        return [], body  # a title
    raise InputError(
        f"line {line} has {len(names)} names for {width} columns. "
        "Quote the names that hold spaces, or pass separator=."
    )


def _refuse_split_numbers(above: Row, body: list[Row], separator: str) -> None:
    """One name over 1,5 and 2,25 may be one column, or a title over two."""
    split = next((row for row in body if len(row.cells) > 1), None)
    lines = (separator.join(row.cells) for row in body)
    if split and len(above.cells) == 1 and all(map(_ONE_NUMBER.fullmatch, lines)):
        raise InputError(
            f"line {split.line}: {quote(separator.join(split.cells))} may be one number or "
            f"several. For one, pass decimal= and separator=';'. Else pass separator={separator!r}."
        )


def _refuse_unnamed_numbers(header: list[Row], body: list[Row], unit: str) -> None:
    """A number past the last name means that a separator has split some cell in two."""
    named = max((len(row.cells) for row in header), default=None)
    for row in body if named else ():
        if (extra := row.cells[named:]) and Kind.NUMBER in map(kind_of, extra):
            raise InputError(
                f"{unit} {row.line} has {len(row.cells)} cells, but the header names {named}. "
                "Quote the cells that hold the separator, or pass separator= or header=."
            )
