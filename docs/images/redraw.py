"""Redraws the pictures in this folder from simulated data. Needs playwright and Chromium."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import visiplex as vx

market = vx.models.market(stocks=16, years=5, seed=0).drop("crisis")
warming = vx.models.warming(seed=0).drop("spike")
# Each picture is its report from the top down to one element.
PICTURES = {
    "snapshots": (vx.snapshots(market), "A simulated market", "#view"),
    "extremes": (vx.extremes(warming), "A simulated warming record", "#figure-1"),
}

with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1048, "height": 1600})
    for name, (result, title, last) in PICTURES.items():
        result.write_html(report := Path(folder, f"{name}.html"), title=title)
        page.goto(report.as_uri())
        box = page.locator(last).bounding_box()
        clip = {"x": 0, "y": 16, "width": 1048, "height": box["y"] + box["height"] - 16}
        page.screenshot(path=Path(__file__).with_name(f"{name}.png"), clip=clip)
