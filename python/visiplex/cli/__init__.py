"""The `visiplex` command."""

import gc
import os
import signal
import sys

import click

from visiplex.base.errors import InputError
from visiplex.cli.commands import app
from visiplex.cli.terminal import as_option_names, plain

_BAD_INPUT = 2


def main() -> None:
    """Run a command. Bad input ends it with one line on standard error."""
    gc.freeze()  # Or each collection, and the one at exit, would walk all that imports have made.
    try:
        status = app(prog_name="visiplex", standalone_mode=False)
        sys.stdout.flush()
    except OSError as error:  # of standard output: the rest have become an InputError
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        closed = isinstance(error, BrokenPipeError)
        status = 0 if closed else _fail(f"{error.strerror or error}.", _BAD_INPUT)
    except (InputError, ImportError) as error:
        status = _fail(as_option_names(str(error)), _BAD_INPUT)
    except MemoryError as error:
        status = _fail(f"out of memory: {error}", 1)
    except (KeyboardInterrupt, click.Abort):
        status = 128 + signal.SIGINT
    except click.ClickException as error:
        status = _fail(error.format_message(), _BAD_INPUT)
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    if message:
        print(f"visiplex: error: {plain(message)}", file=sys.stderr)
    return status
