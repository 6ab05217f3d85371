"""Where the table lies among the rows of a text, and what its columns are called."""

import math
import re

from visiplex.base.errors import InputError
from visiplex.reader.codes import declared_codes
from visiplex.reader.draft import Draft
from visiplex.reader.header import column_names, find_header
from visiplex.reader.options import Options
from visiplex.reader.rows import Profile, Row, choose_table, find_body
from visiplex.reader.spellings import CellKind, kind_of, quote

_ONE_NUMBER = r"[-+]?[0-9]+(?:[ .,][0-9]{3})*(?:[.,][0-9]+)?"


def find_table(every: list[Row], comments: list[Row], draft: Draft) -> tuple[list[str], list[Row]]:
    """The names and the data among a sample of rows. What lies around them is told to `draft`."""
    options = draft.options
    rows = [row for row in every if (options.header or 0) < row.line < (options.footer or math.inf)]
    profile = Profile(rows := choose_table(rows, options.table, draft.unit), options.marks)
    if 0 not in profile.kinds:  # a label may start with the mark of a comment, as in #2
        inner = (row for row in comments if rows[0].line < row.line <= rows[-1].line + 1)
        data = (r for r in inner if len(r.cells) == profile.width and profile.is_surely_data(r))
        rows = sorted([*rows, *(Row(r.line, ["#" + r.cells[0], *r.cells[1:]], True) for r in data)])
    start, end = find_body(rows, profile, options)
    above, body, below = rows[:start], rows[start:end], rows[end:]
    if not body:
        raise InputError("There are no rows of data below the header.")
    header = [row for row in (*every, *comments) if row.line == options.header]
    if options.header is None:
        header = find_header(above, comments, body[0], profile)
    elif options.header and not header:
        raise InputError(f"header={options.header} is an empty {draft.unit}.")
    if draft.separator == " ":
        body = [_fitted(row, row is body[-1], profile, draft) for row in body]
        header = _fitted_header(header, profile, options)
    if not (options.separator or header) and above and len(above[-1].cells) == 1:
        _refuse_split_numbers(body, draft.separator)
    _tell_surroundings([r for r in above if r.line not in {h.line for h in header}], below, draft)
    draft.codes |= declared_codes([" ".join(r.cells) for r in (*above, *below, *comments, *header)])
    return column_names(header, _width(header, body, draft.unit)), body


def _tell_surroundings(above: list[Row], below: list[Row], draft: Draft) -> None:
    for first, last in ((rows[0].line, rows[-1].line) for rows in (above, below) if rows):
        span = f" {first} is" if first == last else f"s {first}-{last} are"
        draft.notes.append(f"{draft.unit.capitalize()}{span} not data, and left out.")


def _fitted(row: Row, is_last: bool, profile: Profile, draft: Draft) -> Row:
    """Spaces show no empty cells and split labels in two, so each row must have every cell."""
    width, count = profile.width, len(row.cells)
    if count == width or (is_last and width > 12 and count < width):  # the year under way
        return row
    is_remark = set(map(kind_of, row.cells[width:])) == {CellKind.WORD}
    if is_remark and width - 1 in profile.kinds and not profile.count(row)[2]:
        draft.notes[:] = ["Words after the last column were left out."]
        return Row(row.line, row.cells[:width], mended=True)
    raise InputError(
        f"line {row.line}: {quote(' '.join(row.cells))} has {count} cells, and other lines "
        f"have {width}. Mark each missing value, or pass header= or footer=."
    )


def _fitted_header(header: list[Row], profile: Profile, options: Options) -> list[Row]:
    if not header or len(names := header[-1].cells) == profile.width:
        return header
    line, lacks_one = header[-1].line, len(names) == profile.width - 1
    if lacks_one and profile.kinds.get(1) is CellKind.CLOCK:
        return [Row(line, [names[0], "", *names[1:]])]
    if lacks_one and profile.is_dated and kind_of(names[0]) is CellKind.WORD:
        return [Row(line, ["", *names])]  # R and pandas leave the index unnamed
    if options.header is None and not profile.is_heading(header[-1]):
        return []  # a title
    counts = f"line {line} has {len(names)} names for {profile.width} columns."
    raise InputError(f"{counts} Quote the names that hold spaces, or pass separator=.")


def _refuse_split_numbers(body: list[Row], separator: str) -> None:
    """One name over 1,5 and 2,25 may be one column, or a title over two."""
    split = next((row for row in body if len(row.cells) > 1), None)
    if split and all(re.fullmatch(_ONE_NUMBER, separator.join(row.cells)) for row in body):
        raise InputError(
            f"line {split.line}: {quote(separator.join(split.cells))} may be one number or "
            f"several. For one, pass decimal= and separator=';'. Else pass separator={separator!r}."
        )


def _width(header: list[Row], body: list[Row], unit: str) -> int:
    """A number past the last name means that a separator has split some cell in two."""
    named = max((len(row.cells) for row in header), default=0)
    for row in body if named else ():
        if CellKind.NUMBER in map(kind_of, row.cells[named:]):
            raise InputError(
                f"{unit} {row.line} has {len(row.cells)} cells, but the header names {named}. "
                "Quote the cells that hold the separator, or pass separator= or header=."
            )
    return max(named, *(len(row.cells) for row in body))
