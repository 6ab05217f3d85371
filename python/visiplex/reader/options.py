"""The options that settle what a file leaves open."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, TypedDict, Unpack

from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.reader.spellings import as_float


class ReadOptions(TypedDict, total=False):
    """The keywords of `read` and `load`."""

    time: str | None
    dates: str | None
    decimal: str | None
    missing: str | float | Sequence[str | float] | None
    guess_codes: bool
    encoding: str | None
    separator: str | None
    sheet: str | int | None
    table: int | None
    header: int | None
    footer: int | None


@dataclass(frozen=True)
class Options:
    """`ReadOptions`, checked and with their defaults."""

    time: str | None = None
    dates: str | None = None
    decimal: str | None = None
    missing: str | float | Sequence[str | float] | None = None
    guess_codes: bool = True
    encoding: str | None = None
    separator: str | None = None
    sheet: str | int | None = None
    table: int | None = None
    header: int | None = None
    footer: int | None = None

    def __post_init__(self) -> None:
        for option in ("time", "dates", "encoding", "separator"):
            if not isinstance(given := getattr(self, option), str | None):
                raise InputError(f"{option}= must be text, not {given!r}.")
        check_choice("decimal=", self.decimal, (None, ".", ","))
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"separator= must be one character, not {self.separator!r}.")
        if self.header is not None and self.header is not False:
            check_count("header=", self.header)
        for option in ("table", "footer"):
            if (given := getattr(self, option)) is not None:
                check_count(f"{option}=", given, least=1)
        if not all(isinstance(mark, str | Real) for mark in self._missing):
            raise InputError(f"missing= must be words or numbers, not {self.missing!r}.")
        object.__setattr__(self, "missing", tuple(self._missing))

    @property
    def _missing(self) -> list[object]:
        if isinstance(self.missing, Iterable) and not isinstance(self.missing, str):
            return list(self.missing)
        return [] if self.missing is None else [self.missing]

    @cached_property
    def marks(self) -> frozenset[str]:
        """The words that the user calls missing, in lower case."""
        words = (str(mark).strip().lower() for mark in self._missing)
        return frozenset(word for word in words if as_float(word) is None)

    @property
    def codes(self) -> set[float]:
        """The numbers that the user calls missing."""
        return {code for mark in self._missing if (code := as_float(str(mark))) is not None}


@dataclass(frozen=True, init=False)
class DataFile:
    """A path with the options of `read`. It serves wherever a path does."""

    path: str
    options: Options

    def __init__(self, path: str | os.PathLike[str], **options: Unpack[ReadOptions]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"path must be text or a Path, not {type(path).__name__}.")
        earlier = path.options if isinstance(path, DataFile) else Options()
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        object.__setattr__(self, "path", os.fsdecode(path))
        object.__setattr__(self, "options", replace(earlier, **given))

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        if self.path == "-":
            return "standard input"
        return self.path if self.path.isprintable() else repr(self.path)

    @property
    def name(self) -> str:
        return str(self) if self.path == "-" else Path(self.path).name
