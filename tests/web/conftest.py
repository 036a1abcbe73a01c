import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session, since Playwright's event loop would be in the way of async tests."""
    program = needs(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(serve, chromium):
    """Opens a new server's inbox in real Chromium. The page's `server` is that server."""
    problems = []

    def open_inbox(**options):
        server, page = serve(), chromium.new_context(**options).new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security" in said.text and problems.append(said.text))
        page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
        page.goto(server.sign_in)
        page.server = server
        return page

    yield open_inbox
    for context in chromium.contexts:
        context.close()
    assert problems == []
