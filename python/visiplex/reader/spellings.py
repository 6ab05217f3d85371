"""How numbers, dates and missing values are spelled."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

MISSING = r"(?i)^([-–—.*?_]*|n\.?a\.?|n/[ad]|#n/?[av]|<na>|[-+]?nan|nat|null|none|nil|missing|\\n)$"

_CURRENCY = r"(?:(?:US|[ACRS]|HK|NZ)?\$|[€£¥₹₩₽₺¢]|USD|EUR|GBP|CHF|JPY)"
# A star or hash after a number is a flag, as for an estimate.
ORNAMENT = rf"\s*(?:{_CURRENCY}|%)\s*|[*#]$"
_DIGITS = r"(?:[0-9]+(?:[.,'’][0-9]+|\s[0-9]{3})*\.?|[.,][0-9]+)(?:[eEdD][-+]?[0-9]+)?"
_SIGN = rf"[-+−–(]?(?:{_CURRENCY}\s*[-+−–(]?)?"
NUMBER = rf"^(?:{_SIGN}{_DIGITS}(?:{ORNAMENT})?\)?|[-+]?(?i:inf|infinity))$"

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar janvier janv enero ene gennaio gen janeiro januari jän jan",
    "february februar février févr fév febrero febbraio fevereiro fev februari feb",
    "march märz mär mrz mars marzo março maart mrt mar",
    "april avril avr abril abr aprile apr",
    "may mai mayo maggio mag maio mei",
    "june juni juin junio giugno giu junho jun",
    "july juli juillet juil julio luglio lug julho jul",
    "august août agosto ago augustus aug",
    "september septembre septiembre settembre setembro set sept sep",
    "october oktober okt octobre octubre ottobre ott outubro out oct",
    "november novembre noviembre novembro nov",
    "december dezember dez décembre déc diciembre dicembre dic dezembro dec",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:[0-9]{4}|[0-9]{2})"
_GAP = r"[-/., ]{1,3}"
_DATES = (
    # Two numbers and a point are a decimal, so a point may part only three.
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{4}年[0-9]{1,2}月[0-9]{1,2}日",
    rf"[0-9]{{1,2}}(?:[-/]|\. ?)[0-9]{{1,2}}(?:[-/]|\. ?){_YEAR}",
    rf"{_DAY}[-/. ]{{0,2}}jan[-/., ]{{0,2}}{_YEAR}",
    rf"jan{_GAP}{_DAY}{_GAP}{_YEAR}|[0-9]{{4}}{_GAP}jan{_GAP}{_DAY}",
    # Months, quarters and weeks.
    r"[0-9]{4}(?:[-/]|[- ]?m)(?:0?[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/][0-9]{4}",
    rf"jan{_GAP}{_YEAR}|[0-9]{{4}}:?{_GAP}jan",
    r"[0-9]{4}[-: ]?q[1-4]|q[1-4][-/ ]?[0-9]{4}|[0-9]{4}-?w[0-9]{2}|[0-9]{8}",
)
_CLOCK = (
    r"(?P<hour>[0-9]{1,2})(?::?(?P<minute>[0-9]{2})(?::?(?P<second>[0-9]{2})"
    r"(?P<fraction>[.,][0-9]+)?)?)?\s?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt|[ecmp][sd]t|ces?t)? ?(?P<offset>[-+][0-9]{2}(?::?[0-9]{2})?)?"
)
_STAMP = rf"(?i)(?:{WEEKDAY})?(?P<date>{'|'.join(_DATES)})(?:(?:t|[-_:]|,? +){_CLOCK})?"
_TIME_OF_DAY = r"(?i)[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:\s?[ap]m|z)?"

CellKind = Enum("CellKind", "MISSING NUMBER DATE CLOCK WORD")
VALUES = (CellKind.NUMBER, CellKind.DATE, CellKind.CLOCK)


@lru_cache(1 << 12)
def kind_of(cell: str, marks: frozenset[str] = frozenset()) -> CellKind:
    """Say what a trimmed cell looks like. `marks` are the user's words for a missing value."""
    if cell.removeprefix("-").replace(".", "", 1).isdecimal():
        return CellKind.NUMBER
    if re.match(MISSING, cell) or cell.lower() in marks:
        return CellKind.MISSING
    if match_stamp(cell):
        return CellKind.DATE
    if re.match(NUMBER, cell):
        return CellKind.NUMBER
    return CellKind.CLOCK if re.fullmatch(_TIME_OF_DAY, cell) else CellKind.WORD


def is_mostly(kind: CellKind, cells: Iterable[str | None], marks: frozenset[str]) -> bool:
    """Whether at least half of the cells of text that are not missing are of one kind."""
    kinds = [kind_of(" ".join(cell.split()), marks) for cell in cells if cell]
    return 2 * kinds.count(kind) >= len(kinds) - kinds.count(CellKind.MISSING) > 0


def match_stamp(cell: str) -> re.Match[str] | None:
    """Find the date and the parts of the clock in a cell. Any month's name counts as 'jan'."""
    words = re.sub(r"[^\W\d_]{3,}", lambda w: "jan" if w[0].lower() in MONTHS else w[0], cell)
    return re.fullmatch(_STAMP, words)


def as_float(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def quote(text: str, most: int = 60) -> str:
    """Show a cell in a one-line message."""
    return repr(text if len(text) <= most else text[:most] + "...")
