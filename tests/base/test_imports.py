"""Imports run one way, inside functions too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import visiplex

ROOT = Path(visiplex.__file__).parent
ORDER = [
    "_core",
    "base",
    "reader",
    "inputs",
    "reports",
    "series",
    "theory",
    "models",
    "layers",
    "events",
    "describe",
]
ORDER += ["expressions", "sklearn", "__init__", "cli", "__main__"]


def name_of(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in ROOT.rglob("*.py")}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES or name == "visiplex._core" else node.module


def place(module):
    return ORDER.index([*module.split("."), "__init__"][1])


def test_each_package_imports_only_those_before_it_and_no_modules_form_a_circle():
    graph = {
        module: {name for name in imports_of(path) if name.partition(".")[0] == "visiplex"}
        for module, path in MODULES.items()
    }
    assert [(a, b) for a, used in graph.items() for b in used if place(b) > place(a)] == []
    TopologicalSorter(graph).prepare()
