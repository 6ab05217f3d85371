"""The list of commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import visiplex as vx
from visiplex.cli import extremes, features, graph, irreversibility, snapshots
from visiplex.cli.demo import run_demo

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Example: visiplex demo",
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Visibility graphs of time series. Results are a table on a terminal, and CSV in a pipe."""
    if version:
        print(f"visiplex {vx.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


@app.command(epilog="Example: visiplex demo -o reports")
def demo(
    output: Annotated[
        Path, Option("--output", "-o", help="The folder for the two reports.")
    ] = Path("visiplex-demo"),
    seed: Annotated[int, Option(help="The seed of the simulations.")] = 0,
) -> None:
    """Run both studies on simulated data, and write their reports."""
    run_demo(output, seed)


for module in (snapshots, extremes, graph, features, irreversibility):
    command = getattr(module, module.__name__.rpartition(".")[2])
    app.command(epilog=f"Example: {module.EXAMPLE}")(command)
