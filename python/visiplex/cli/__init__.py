"""The `visiplex` command."""

import signal
import sys

from visiplex.base.errors import InputError
from visiplex.cli.commands import app
from visiplex.cli.terminal import as_option_names, plain

_BAD_INPUT = 2


def main() -> None:
    """Run a command. Bad input ends it with one line on standard error."""
    try:
        status = app(prog_name="visiplex", standalone_mode=False)
    except (InputError, ImportError) as error:
        status = _fail(as_option_names(str(error)), _BAD_INPUT)
    except MemoryError as error:
        status = _fail(f"out of memory: {error}", 1)
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except Exception as error:
        if not hasattr(error, "format_message"):  # only Typer's errors of usage have one
            raise
        status = _fail(error.format_message(), _BAD_INPUT)
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    if message:
        print(f"visiplex: error: {plain(message)}", file=sys.stderr)
    return status
