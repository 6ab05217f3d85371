"""Keeps calls that need Polars working in a forked process.

A fork copies Polars' thread pool but not its threads, so any query in the child waits for ever.
There, such calls go to a fresh interpreter, which lives as long as the child does.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

_Options = ParamSpec("_Options")
_Result = TypeVar("_Result")


class _Deputy:
    """The fresh interpreter, started on first use."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def call(self, *call: Any) -> Any:
        request = pickle.dumps((Path.cwd(), *call))
        with self._lock:
            script = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as m; m.serve()"
            process = self._process or subprocess.Popen(
                [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            assert process.stdin
            assert process.stdout
            # One that is interrupted halfway cannot be asked again.
            self._process = None
            try:
                process.stdin.write(request)
                process.stdin.flush()
                result, error = pickle.load(process.stdout)
            except BaseException:
                process.kill()
                raise
            self._process = process
        if error is not None:
            raise error
        return result


_deputy: _Deputy | None = None
_polars_was_running = False


def fork_safe(function: Callable[_Options, _Result]) -> Callable[_Options, _Result]:
    @wraps(function)
    def anywhere(*arguments: _Options.args, **options: _Options.kwargs) -> _Result:
        if _deputy is None:
            return function(*arguments, **options)
        result: _Result = _deputy.call(anywhere, arguments, options)
        return result

    return anywhere


def serve() -> None:
    """Answer calls on standard input until it closes."""
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            folder, function, arguments, options = pickle.load(sys.stdin.buffer)
            answer: tuple[Any, Exception | None]
            try:
                os.chdir(folder)
                answer = function(*arguments, **options), None
            except Exception as error:
                answer = None, error
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.flush()


def _before_fork() -> None:
    global _polars_was_running
    try:
        names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
    except OSError:  # not Linux, or a thread has just ended
        names = ["polars-0"]
    _polars_was_running = any(name.removeprefix("polars-")[:1].isdigit() for name in names)


def _in_child() -> None:
    global _deputy
    _deputy = _Deputy() if _polars_was_running or _deputy else None


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
