"""The list of commands. Each is a function in the module of its name, loaded when it is run."""

import importlib

import click

import visiplex as vx
from visiplex.cli.parameters import as_command

_COMMANDS = ["demo", "snapshots", "extremes", "graph", "features", "irreversibility"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"visiplex.cli.{cmd_name}")
        return as_command(getattr(module, cmd_name), module.EXAMPLE)


@click.command(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Example: visiplex demo",
)
@click.version_option(vx.__version__, message="visiplex %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Visibility graphs of time series. Results are a table on a terminal, and CSV in a pipe."""
    if context.invoked_subcommand is None:
        print(context.get_help())
