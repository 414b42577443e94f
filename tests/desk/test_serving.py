"""How the desk's files are served."""

import httpx
import pytest
from fastapi.testclient import TestClient

from news_agent import create_app
from news_agent.settings import Settings


def test_the_page_needs_no_user_and_allows_no_outside_or_inline_code(agent):
    page = httpx.get(agent.url, trust_env=False)
    policy = dict(
        rule.split(" ", 1) for rule in page.headers["content-security-policy"].split("; ")
    )
    assert page.headers["content-type"].startswith("text/html")
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["connect-src"] == "'self'"
    assert "unsafe" not in str(policy)


def test_a_module_is_kept_but_revalidated(user):
    first = user.get("/desk/vendor/preact/preact.mjs")
    assert first.headers["content-type"].startswith("text/javascript")
    assert first.headers["cache-control"] == "no-cache"
    assert user.get(first.url, headers={"If-None-Match": first.headers["etag"]}).status_code == 304


@pytest.mark.parametrize("path", ["nothing.js", "views", "..%2Fsettings.py", "%2E%2E/settings.py"])
def test_nothing_else_is_served(user, path):
    assert user.get(f"/desk/{path}").json()["code"] == "not_found"


@pytest.mark.parametrize(("setting", "status"), [("true", 200), ("false", 404)])
def test_it_can_be_turned_off(setting, status):
    client = TestClient(create_app(Settings.load({"NEWS_AGENT_DESK": setting})))
    assert {client.get(path).status_code for path in ("/", "/desk/main.js")} == {status}
