"""Makes a command of a function, with an option for each of its annotated parameters."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import click


class Option:
    """By default it is named as its parameter is. `section` is its heading in the help."""

    def __init__(self, *names: str, help: str, section: str = "Options") -> None:
        self.names, self.help, self.section = names, help, section


@dataclass(frozen=True)
class Argument:
    help: str


class _Command(click.Command):
    notes: dict[str | None, Option | Argument]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            note = self.notes.get(parameter.name, Option(help=""))
            if isinstance(note, Argument):
                sections["Argument"] = [(parameter.human_readable_name, note.help)]
            elif line := parameter.get_help_record(ctx):
                sections.setdefault(note.section, []).append(line)
        for heading, lines in sections.items():
            with formatter.section(heading):
                formatter.write_dl(lines)


def as_command(function: Callable[..., None], example: str) -> click.Command:
    """A parameter whose type is a dataclass stands for all the fields of that class."""
    own = dict(inspect.signature(function).parameters)
    bundles: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(bundle).parameters for name, bundle in bundles.items()}
    parameters = [p for name, p in own.items() if name not in bundles]
    parameters += [p for some in fields.values() for p in some.values()]

    def call(**given: Any) -> None:
        given = {name: list(v) or None if isinstance(v, tuple) else v for name, v in given.items()}
        for name, bundle in bundles.items():
            given[name] = bundle(**{field: given.pop(field) for field in fields[name]})
        function(**given)

    command = _Command(
        function.__name__,
        callback=call,
        params=list(map(_parameter, parameters)),
        help=function.__doc__,
        epilog=f"\b\nExample: {example}",
    )
    command.notes = {p.name: get_args(p.annotation)[1] for p in parameters}
    return command


def _parameter(parameter: inspect.Parameter) -> click.Parameter:
    kind, note = get_args(parameter.annotation)
    if get_origin(kind) in (Union, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    if many := get_origin(kind) is list:
        (kind,) = get_args(kind)
    if isinstance(note, Argument):
        return click.Argument([parameter.name], nargs=-1 if many else 1, required=True)
    name = parameter.name.replace("_", "-")
    names = note.names or (f"--{name}/--no-{name}" if kind is bool else f"--{name}",)
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    return click.Option(
        [*names, parameter.name],
        type=click.Path(path_type=Path) if kind is Path else kind,
        is_flag=kind is bool or None,
        multiple=many,
        default=parameter.default,
        show_default=bool(parameter.default),
        help=note.help,
    )
