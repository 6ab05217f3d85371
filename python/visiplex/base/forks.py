"""Keeps calls that need Polars from hanging in a forked process.

A fork copies Polars' thread pool but not its threads, so any query in the child waits for ever.
There, such a call goes to the helper process, or fails at once.
"""

import os
import re
import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from visiplex.base.errors import ForkError

_Options = ParamSpec("_Options")
_Result = TypeVar("_Result")

_POLARS_THREAD = re.compile(r"polars-\d|async-executor")
_FORKED_WITHOUT_EXEC = 0x40  # among the flags of /proc/self/stat; see proc(5)


def fork_safe(function: Callable[_Options, _Result]) -> Callable[_Options, _Result]:
    """Where Polars would hang, call the function in the helper process."""

    @wraps(function)
    def anywhere(*arguments: _Options.args, **options: _Options.kwargs) -> _Result:
        if not _polars_hangs:
            return function(*arguments, **options)
        return _remotely(partial(anywhere, *arguments, **options))

    return anywhere


def fork_safe_member(name: str, function: Callable[..., Any], method: bool) -> Callable[..., Any]:
    """Like `fork_safe`, for a method or the getter of a property, which does not pickle."""

    @wraps(function)
    def anywhere(self: object, *arguments: Any, **options: Any) -> Any:
        if not _polars_hangs:
            return function(self, *arguments, **options)
        member = partial(getattr(self, name), *arguments, **options) if method else None
        return _remotely(member or partial(getattr, self, name))

    return anywhere


def require_polars() -> None:
    """Fail at once where Polars would hang."""
    if _polars_hangs:
        raise ForkError


def needs_polars(function: Callable[_Options, _Result]) -> Callable[_Options, _Result]:
    """Make a function call `require_polars` first."""

    @wraps(function)
    def checked(*arguments: _Options.args, **options: _Options.kwargs) -> _Result:
        require_polars()
        return function(*arguments, **options)

    return checked


def _remotely(call: Callable[[], _Result]) -> _Result:
    from visiplex.base.helper import in_helper  # subprocess is slow to import

    return in_helper(call)


def _polars_has_threads() -> bool:
    try:
        names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
    except OSError:  # not Linux, or a thread has just ended
        return True
    return any(map(_POLARS_THREAD.match, names))


def _imported_after_fork() -> bool:
    """Whether this is a forked child that may have inherited a Polars at work."""
    if sys.platform != "linux" or "polars" not in sys.modules:
        return False
    flags = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[6])
    return bool(flags & _FORKED_WITHOUT_EXEC) and not _polars_has_threads()


def _before_fork() -> None:
    global _child_would_hang
    _child_would_hang = _polars_hangs or _polars_has_threads()


def _in_child() -> None:
    global _polars_hangs
    _polars_hangs = _child_would_hang


_polars_hangs = _child_would_hang = _imported_after_fork()
if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
