"""Where the table lies among the rows of a text, and what its columns are called."""

import math
import re

from visiplex.base.errors import InputError
from visiplex.reader.codes import DECLARATION, declared_codes
from visiplex.reader.draft import Draft
from visiplex.reader.names import heads_times, is_time_name, literal, plain, unnamed, unused
from visiplex.reader.options import Options
from visiplex.reader.rows import Profile, Row, choose_table, find_body
from visiplex.reader.spellings import CellKind, kind_of, quote

_FIELDS = {"open", "high", "low", "close", "adjclose", "volume"}
_UNIT = r"[(\[].*[)\]]|-*|[0-9]+[sdn]"  # or a column's width and type, as the USGS gives them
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
        header = _find_header(above, comments, body[0], profile)
    elif options.header and not header:
        raise InputError(f"header={options.header} is an empty {draft.unit}.")
    if draft.separator == " ":
        body = [_fitted(row, row is body[-1], profile, draft) for row in body]
        header = _fitted_header(header, profile, options)
    if not (options.separator or header) and above and len(above[-1].cells) == 1:
        _refuse_split_numbers(body, draft.separator)
    _tell_surroundings([r for r in above if r.line not in {h.line for h in header}], below, draft)
    draft.codes |= declared_codes([" ".join(r.cells) for r in (*above, *below, *comments, *header)])
    return _column_names(header, _width(header, body, draft.unit)), body


def _tell_surroundings(above: list[Row], below: list[Row], draft: Draft) -> None:
    for first, last in ((rows[0].line, rows[-1].line) for rows in (above, below) if rows):
        span, verb = (f" {first} is", "was") if first == last else (f"s {first}-{last} are", "were")
        draft.notes.append(f"{draft.unit.capitalize()}{span} not data, and {verb} left out.")


def _fitted(row: Row, is_last: bool, profile: Profile, draft: Draft) -> Row:
    """Spaces show no empty cells and split labels in two, so each row must have every cell."""
    width, count = profile.width, len(row.cells)
    if count == width or (is_last and width > 12 and count < width):  # the year under way
        return row
    is_remark = set(map(kind_of, row.cells[width:])) == {CellKind.WORD}
    if is_remark and width - 1 in profile.kinds and not profile.count(row)[2]:
        draft.notes[:] = ["Words after the last column were left out."]
        return Row(row.line, row.cells[:width], mended=True)
    cause = f"line {row.line}: {quote(' '.join(row.cells))} has {count} cells, not {width}."
    raise InputError(f"{cause} Mark each missing value, or pass header= or footer=.")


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
        cause = f"line {split.line}: {quote(separator.join(split.cells))} may be one number."
        advice = f"If so, pass decimal= and separator=';'. If not, pass separator={separator!r}."
        raise InputError(f"{cause} {advice}")


def _width(header: list[Row], body: list[Row], unit: str) -> int:
    """A number past the last name means that a separator has split some cell in two."""
    named = max((len(row.cells) for row in header), default=0)
    for row in body if named else ():
        if CellKind.NUMBER in map(kind_of, row.cells[named:]):
            counts = f"{unit} {row.line} has {len(row.cells)} cells, but the header names {named}."
            raise InputError(f"{counts} Quote split cells, or pass separator= or header=.")
    return max(named, *(len(row.cells) for row in body))


def _find_header(above: list[Row], comments: list[Row], first: Row, profile: Profile) -> list[Row]:
    """Return the rows that name the columns: none, one, or one for each level."""
    # Up to four rows, with no empty line between them.
    block = [row for n, row in enumerate(above[:-5:-1]) if row.line == above[-1].line - n][::-1]
    if not (full := [row for row in block if _names_most(row, profile)]):
        return _header_in_comments(comments, first, profile)
    if len(full) > 1 and block[-1] is not full[-1] and len(block[-1].cells) == 1:
        return [*full, block[-1]]  # pandas names the index in a row of its own
    timed = [row for row in full if profile.is_heading(row) or any(map(is_time_name, row.cells))]
    names = _row_of_names(timed, full, profile)
    if _repeats(names) or any(_repeats(row) and _count_fields(row) for row in full):
        return [row for row in block if any(row.cells[1:]) and not _holds_units(row)] or [names]
    # With no dates to go by, the lower row may be names, units, or data with a stray word.
    is_lower = len(full) > 1 and names is full[-1] and len(full[-2].cells) == len(names.cells)
    if is_lower and not timed and not profile.is_dated:
        stray = f"line {names.line}: {quote(names.cell(profile.key))} is not a number."
        raise InputError(f"{stray} If that line names the columns, pass header={names.line}.")
    return [names]


def _names_most(row: Row, profile: Profile) -> bool:
    """Whether a row has names for the value columns, as a title has not."""
    if len(row.cells) > 1 and profile.is_heading(row):
        return True
    if len(row.cells) == 1 and profile.is_dated and not heads_times(row.cells[0]):
        return False
    columns = [column for column in profile.kinds if column or profile.width == 1] or [0]
    named = sum(bool(row.cell(column)) for column in columns)
    return 2 * named > len(columns) and any(kind_of(c) is not CellKind.NUMBER for c in row.cells)


def _header_in_comments(comments: list[Row], first: Row, profile: Profile) -> list[Row]:
    """NumPy and many data centres write the header as a comment. 'rate: 300' is a setting."""
    width = max(profile.width, 1 + profile.is_dated)
    fitting = [row for row in comments if row.line < first.line and len(row.cells) == width]
    fitting = [row for row in fitting if not re.search(r"[:=](\s|[-0-9])", " ".join(row.cells))]
    timed = [row for row in fitting if any(map(heads_times, row.cells))]
    return timed[:1] or [row for row in fitting if row.line == first.line - 1]


def _row_of_names(timed: list[Row], full: list[Row], profile: Profile) -> Row:
    """Tell the names from a title above them, and from units below such as 'yr degC'."""
    if timed:
        named = [r for r in timed if not re.fullmatch("(?i)yr|year|day|yy.*", r.cell(profile.key))]
        return named[-1] if timed[0] in named else timed[0]
    named = [row for row in full if not _holds_units(row)] or full
    return max(reversed(named), key=lambda row: sum(map(bool, row.cells)))


def _holds_units(row: Row) -> bool:
    return all(re.fullmatch(_UNIT, cell) for cell in row.cells[1:] or row.cells)


def _repeats(row: Row) -> bool:
    return len(set(row.cells) - {""}) < sum(map(bool, row.cells))


def _count_fields(row: Row) -> int:
    return len(_FIELDS & set(map(plain, row.cells)))


def _column_names(header: list[Row], width: int) -> list[str]:
    """Flatten the header rows into one distinct name for each column."""
    cells = _flatten(header, width) if len(header) > 1 else header[0].cells if header else []
    names: dict[str, None] = {}
    for position in range(width):
        name = " ".join(cells[position].split()) if position < len(cells) else ""
        if declaration := re.search(DECLARATION, name):
            name = name[: declaration.start()].rstrip(" ([,;:") or name
        names[unused(literal(name) or unnamed(position), names)] = None
    return list(names)


def _flatten(header: list[Row], width: int) -> list[str]:
    """Join the levels as '<series> <field>'. A merged cell names the columns up to the next."""
    levels = []
    for row in sorted((row for row in header if len(row.cells) > 1), key=_count_fields):
        name = ""
        levels.append([name := row.cell(column) or name for column in range(1, width)])
    corner = next((row.cells[0] for row in reversed(header) if row.cells[0]), "")
    return [corner, *(" ".join(filter(None, words)) for words in zip(*levels, strict=True))]
