"""One more interpreter, for calls that this process cannot make or cannot interrupt."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from visiplex.base.pickling import dumps

_Result = TypeVar("_Result")

_process: subprocess.Popen[bytes] | None = None
_lock = threading.Lock()


def in_helper(function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Make a call in the helper, which starts on first use and ends with this process or Ctrl-C."""
    global _process
    request = dumps((Path.cwd(), function, arguments))
    with _lock:
        process = _process if _process is not None and _process.poll() is None else _start()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except BaseException as failure:
            # A helper that stopped halfway through a message cannot be asked again.
            process.kill()
            process.communicate()
            if isinstance(failure, EOFError | OSError | pickle.UnpicklingError):
                raise RuntimeError(
                    f"visiplex's helper process ended with status {process.returncode}."
                ) from failure
            raise
        _process = process
    result: _Result
    result, error = pickle.loads(answer)
    if error is not None:
        raise error
    return result


def _start() -> subprocess.Popen[bytes]:
    paths = list(map(str, sys.path))
    script = f"import sys; sys.path[:] = {paths!r}; import {__name__} as helper; helper.serve()"
    return subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )


def serve() -> None:
    """Answer the calls that come on standard input, until it closes."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # A stray print must not join an answer.
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            pickle.dump(_answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _answer(request: bytes) -> bytes:
    try:
        folder, function, arguments = pickle.loads(request)
        os.chdir(folder)
        return dumps((function(*arguments), None))
    except Exception as error:
        return dumps((None, error))


def _forget() -> None:
    """A forked child must not talk to its parent's helper."""
    global _process, _lock
    _process, _lock = None, threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget)
