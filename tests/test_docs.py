"""Every example in the manual and in the docstrings runs."""

import doctest
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

import visiplex as vx

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(page, run, tmp_path, monkeypatch):
    """Python blocks run in order, and so do the commands after a `$` in console blocks."""
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for language, block in re.findall(r"(?ms)^```(python|console)\n(.*?)^```", text):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        for command in re.findall(r"(?m)^\$ visiplex (.*)", block):
            run(*shlex.split(command, comments=True))
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_examples_in_docstrings():
    names = [module.name for module in pkgutil.walk_packages(vx.__path__, "visiplex.")]
    outcomes = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(outcome.attempted for outcome in outcomes) > 3
    assert not any(outcome.failed for outcome in outcomes)
