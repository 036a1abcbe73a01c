"""Steps in Chromium that several tests take."""

import os
from pathlib import Path

from tests.support import ROOT, needs

AXE = ROOT / "tests/typescript/node_modules/axe-core/axe.min.js"


def go(page, path):
    page.goto(page.server.url + path)
    return page


def save(page):
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")


def faults_of(page, name):
    """What axe finds, and any overflow, wide in light mode and narrow in dark. SCREENSHOTS names a folder for both."""
    needs(AXE.exists(), "axe-core")
    page.evaluate(AXE.read_text())
    faults, size = [], page.viewport_size
    for width, scheme in ((1280, "light"), (400, "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({preload: false})")["violations"]
        faults += [(scheme, fault["id"], node["html"]) for fault in found for node in fault["nodes"]]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((width, "too wide"))
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}-{scheme}.png"))
    page.set_viewport_size(size)
    return faults
