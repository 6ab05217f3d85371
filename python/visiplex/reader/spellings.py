"""How numbers, dates and missing values are spelled. Python and Polars share these patterns."""

import re
from enum import Enum, auto

MISSING = (
    r"(?i)^(?:|[-–—.*?_]+|n\.?a\.?|n/[ad]|#n/?a|<na>|[-+]?nan|nat|null|none|nil|missing|\\n|#nv)$"
)

_CURRENCY = r"(?:(?:US|[ACRS]|HK|NZ)?\$|[€£¥₹₩₽₺¢]|USD|EUR|GBP|CHF|JPY)"
ORNAMENT = rf"\s*(?:{_CURRENCY}|%)\s*"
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

_MONTH = "(?:" + "|".join(MONTHS) + ")"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:[0-9]{4}|[0-9]{2})"
_GAP = r"[-/., ]{1,3}"
# Two numbers and a point are a decimal, so a point may part only three.
CALENDAR = "|".join(
    (
        r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        r"[0-9]{4}年[0-9]{1,2}月[0-9]{1,2}日",
        rf"[0-9]{{1,2}}(?:[-/]|\. ?)[0-9]{{1,2}}(?:[-/]|\. ?){_YEAR}",
        rf"{_DAY}[-/. ]{{0,2}}{_MONTH}[-/., ]{{0,2}}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"[0-9]{{4}}{_GAP}{_MONTH}{_GAP}{_DAY}",
    )
)
PERIOD = "|".join(
    (
        r"[0-9]{4}(?:[-/]|[- ]?m)(?:0?[1-9]|1[0-2])",
        r"(?:0?[1-9]|1[0-2])[-/][0-9]{4}",
        rf"{_MONTH}{_GAP}{_YEAR}|[0-9]{{4}}{_GAP}{_MONTH}",
        r"[0-9]{4}[-: ]?q[1-4]|q[1-4][-/ ]?[0-9]{4}|[0-9]{4}-?w[0-9]{2}",
    )
)
CLOCK = (
    r"(?P<hour>[0-9]{1,2})(?::?(?P<minute>[0-9]{2})(?::?(?P<second>[0-9]{2})"
    r"(?:[.,](?P<fraction>[0-9]+))?)?)?\s?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt|[ecmp][sd]t|ces?t)? ?(?P<offset>[-+][0-9]{2}(?::?[0-9]{2})?)?"
)
STAMP = rf"(?i)^{_WEEKDAY}(?P<date>{CALENDAR}|{PERIOD}|[0-9]{{8}})(?:(?:t|[-_:]|,? +){CLOCK})?$"
TIME_OF_DAY = r"(?i)^[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:\s?[ap]m|z)?$"


class Kind(Enum):
    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()
    WORD = auto()


VALUES = (Kind.NUMBER, Kind.DATE, Kind.CLOCK)


def kind_of(cell: str, marks: frozenset[str] = frozenset()) -> Kind:
    """Say what a trimmed cell looks like. `marks` are the user's words for a missing value."""
    if cell.isdecimal():
        return Kind.NUMBER
    if re.match(STAMP, cell):
        return Kind.DATE
    if re.match(NUMBER, cell):
        return Kind.NUMBER
    if re.match(MISSING, cell) or cell.lower() in marks:
        return Kind.MISSING
    return Kind.CLOCK if re.match(TIME_OF_DAY, cell) else Kind.WORD


def as_float(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
