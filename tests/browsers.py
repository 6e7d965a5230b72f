"""Headless Chromium, which talks to nothing but the server that a test has started."""

import os
import runpy
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--no-sandbox", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu",
    "--no-first-run", "--no-pings", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]  # fmt: skip
PATIENCE_MS = 180_000


@contextmanager
def chromium():
    if not (program := runpy.run_path(str(Path(__file__).parents[1] / "run.py"))["find_chromium"]()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium. Run `python run.py test`.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def tab(browser, url, size=(1280, 760)):
    """It fails on a script error, on a breach of the page's own policy, and on a request to anywhere else."""
    faults, origin = [], "/".join(url.split("/")[:3])
    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: origin in asked.url or faults.append(asked.url))
        page.goto(url)
        yield page
    assert not faults
