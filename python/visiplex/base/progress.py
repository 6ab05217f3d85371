"""Shows on standard error that work goes on, if that is a terminal."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

_Step = TypeVar("_Step")


def working(doing: str) -> AbstractContextManager[object]:
    """A spinner."""
    return _console().status(doing) if _is_watched() else nullcontext()


def tracked(steps: Iterable[_Step], label: str, total: int) -> Iterable[_Step]:
    """A bar."""
    if total < 2 or not _is_watched():
        return steps
    from rich.progress import track

    return track(steps, label, total, console=_console(), transient=True)


def _is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(stderr=True)
