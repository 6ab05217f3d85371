"""Bytes to text, and text to rows of cells."""

import csv
import io
import re
from dataclasses import dataclass, field

from visiplex.base.errors import InputError
from visiplex.reader.options import Options
from visiplex.reader.table import Row

# A table has too few letters to tell one legacy code page from another.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# A spreadsheet's #N/A or #DIV/0! is a cell.
_COMMENT = re.compile(r"\s*(?:#(?!N/?[AV]\b|[A-Z/0]+[!?]|#{3,}[,;\t])+|%+ |//|```)")
# A line with another separator, whose commas all stand inside numbers: 1,5;2,5 or 1880 -0,19.
_DECIMAL_COMMAS = re.compile(
    r"(?=.*[;\t|])(?:[^,]|(?<=[0-9]),(?=[0-9]))*"
    r"|[-/:.0-9]+(?: -?(?:0|[1-9][0-9.]*)(?:,[0-9]+)?| [A-Za-z*]{1,4})+"
)
# The gaps in 11 Jun 2034 or June 11, 2034, or before a time of day, are no sign of a separator.
_SPACED_DATE = re.compile(
    r"\b(?:[0-9]{1,2} [^\W\d_]{3,9}|[^\W\d_]{3,9} [0-9]{1,2},) [0-9]{4}\b|[0-9] [0-9]{1,2}:[0-9]{2}"
)
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 25, 8000


@dataclass
class Grid:
    """The rows of a text file or a sheet that are not empty."""

    rows: list[Row]
    comments: list[Row] = field(default_factory=list)
    separator: str | None = None
    unit: str = "line"


def decode(raw: bytes, encoding: str | None) -> str:
    import chardet

    encoding = (
        encoding
        or (chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"])
    )
    if encoding is None:
        raise InputError("This is neither text nor a known format. If it is text, pass encoding=.")
    try:
        return raw.decode(encoding).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise InputError(f"The text cannot be read as {encoding!r}. Pass encoding=.") from error


def split_rows(text: str, options: Options) -> Grid:
    """Split text into cells, and set its comment lines apart."""
    if (at := text.find("\0")) >= 0:
        line_number = text.count("\n", 0, at) + 1
        raise InputError(f"line {line_number} holds a zero byte. If this is text, pass encoding=.")
    lines = io.StringIO(text.rstrip("\x1a"), newline=None).readlines()
    comments = {}
    for index, line in enumerate(lines):
        if mark := _COMMENT.match(line):
            comments[index + 1], lines[index] = line[mark.end() :].strip().lstrip("#"), "\n"
    separator = options.separator or _sniff(lines, options.decimal)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]

    rows, line_number = [], 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if reader.line_num > line_number:
                _check_quotes(lines[line_number - 1 : reader.line_num], line_number, separator)
            if row := trimmed(cells):
                rows.append(Row(line_number, row))
            elif lines[line_number - 1].strip() == '""':  # how one column writes a missing value
                rows.append(Row(line_number, [""]))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line_number} cannot be split into cells: {error}.") from error
    between = None if separator == " " else separator
    remarks = [Row(number, trimmed(words.split(between))) for number, words in comments.items()]
    return Grid(rows, remarks, separator)


def trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _check_quotes(lines: list[str], first: int, separator: str) -> None:
    """A cell may hold line breaks, but a stray quote must not swallow the rows below it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(f"line {first} opens a quote that is never closed.") from error


def _sniff(lines: list[str], decimal: str | None) -> str:
    """Find the separator from lines near the middle of the text, away from titles and footers."""
    from clevercsv import Sniffer

    filled = [line for line in lines[:: len(lines) // 1000 + 1] if re.search(r"[^\s,;]", line)]
    if filled and (stated := re.fullmatch(r'(?i)"?sep=(.)"?\s*', filled[0])):  # Excel's hint
        return stated[1]
    # Prose has spaces and commas of its own, so prefer lines that are largely digits.
    data = [line for line in filled if len(re.findall("[0-9]", line)) * 4 > len(line)] or filled
    count = max(2, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS // max(map(len, data), default=1)))
    middle = data[max(0, len(data) - count) // 2 :][:count]
    sample = "\n".join(re.sub(" +", " ", line.strip(" \n")) for line in middle)
    sample = _SPACED_DATE.sub(lambda date: re.sub(",? ", "-", date[0]), sample)
    has_decimal_commas = all(map(_DECIMAL_COMMAS.fullmatch, sample.split("\n")))
    commas_part = not has_decimal_commas and (decimal != "," or '"' in sample)
    candidates = [";", "\t", "|", " "] + ([","] if commas_part else [])
    dialect = Sniffer().sniff(sample, candidates) if sample else None
    # With one column any separator will do, so long as it is not in the cells.
    return dialect.delimiter if dialect and dialect.delimiter else "\t" if "," in sample else ","
