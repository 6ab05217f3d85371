import os
import shutil
from datetime import date

import numpy as np
import polars as pl
import pytest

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
