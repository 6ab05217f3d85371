import html
import os
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real files, which is kept outside the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data files are absent")
    return folder


@pytest.fixture
def run(tmp_path):
    """Runs the command in an empty folder, and checks its exit status."""

    def command(*arguments, status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "visiplex", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    return command


MARKUP = [
    "</script><script>alert(1)",
    "<b>bold</b>",
    "<a href='x'>a</a>",
    "%{x}",
    "$a^2$",
    "&amp;",
    "<!--",
    "{{ 7*7 }}",
]


@pytest.fixture(scope="session")
def markup():
    """Names that HTML, plotly or Jinja would read as markup."""
    return MARKUP


@pytest.fixture(scope="session")
def walks():
    """Makes a frame of daily random walks."""

    def make(names="abcd", rows=400, start=date(2020, 1, 1)):
        steps = np.random.default_rng(0).normal(size=(len(names), rows))
        times = np.datetime64(start) + np.arange(rows)
        return pl.DataFrame({"time": times, **dict(zip(names, steps.cumsum(axis=1), strict=True))})

    return make


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        # Far from UTC, so that a date which depends on the viewer's zone shows up.
        yield browser.new_context(offline=True, timezone_id="Pacific/Auckland")
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's page. The test fails if the page complains or asks for anything."""
    page, path, trouble = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda ask: ask.url != path.as_uri() and trouble.append(ask.url))

    def open_page(result, **options):
        result.write_html(path, **options)
        page.goto(path.as_uri())
        page.wait_for_function("() => [...document.querySelectorAll('.figure')].every(f => f.data)")
        return page

    yield open_page
    page.close()
    assert trouble == []


@pytest.fixture
def words(tmp_path):
    """The text of a result's page, which must be small."""

    def read(result, **options):
        result.write_html(path := tmp_path / "page.html", **options)
        assert path.stat().st_size < 8_000_000
        body = path.read_text("utf-8").partition("<body>")[2].partition("<script>")[0]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())

    return read
