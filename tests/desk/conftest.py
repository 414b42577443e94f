import os
import tomllib
from contextlib import ExitStack
from importlib.resources import files

import pytest

from tests.deploy.conftest import nginx, tools  # noqa: F401 - fixtures
from tests.desk.browser import CHROMIUM, DESKTOP, chromium
from tests.desk.visitor import Visitor
from tests.support.stories import days_ago
from tests.support.web import Article


# Not for the session: Playwright holds the thread's event loop, which later async tests need.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("NO CHROMIUM, so this was not run.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, web):
    """Open an address in a new browser profile, with the demo's strike on the scripted web."""
    demo = tomllib.loads((files("mcp_tools") / "data" / "demo.toml").read_text("utf-8"))
    for one in demo["article"]:
        if "Port Halvern" in one["text"]:
            publisher, published = demo["publishers"][one["site"]], days_ago(one["days_ago"] + 0.01)
            web.add(Article(one["title"], one["text"], publisher, published))
    visitors = []
    with ExitStack() as contexts:

        def open_address(url, device=DESKTOP, **options):
            context = contexts.enter_context(browser.new_context(**device, **options))
            visitors.append(Visitor(context.new_page(), url))
            return visitors[-1]

        yield open_address
    assert [fault for visitor in visitors for fault in visitor.faults] == []
