"""A provider that a user adds: the manual's example, and one with a bug."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic import SecretStr

from mcp_tools.cli import _probe
from mcp_tools.providers.gdelt import Gdelt
from mcp_tools.query import Query
from mcp_tools.settings import Settings
from news_common.files import ConfigError
from tests.mcp_tools.calls import failures, titles
from tests.support.web import Article


def test_the_manuals_provider_requires_its_key_and_sends_it():
    manual = (Path(__file__).parents[2] / "docs" / "tools-server.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(code, module := {})

    def example(key):
        settings = SimpleNamespace(example_api_key=key, rates=[])
        return module["Example"](SimpleNamespace(settings=settings))

    with pytest.raises(ConfigError, match="NEWS_TOOLS_EXAMPLE_API_KEY"):
        example(None)
    call = example(SecretStr("key")).call(Query("port strike", count=5))
    assert call.headers == {"Authorization": "Bearer key"}


@pytest.mark.parametrize("method", ["__init__", "call", "hits"])
async def test_a_provider_with_a_bug_fails_alone(web, tools, monkeypatch, capsys, method):
    def bug(*_):
        raise ZeroDivisionError("secret")

    monkeypatch.setattr(Gdelt, method, bug)
    web.add(Article("Port strike", "The port closed."))
    both = {"providers": ["gdelt", "tavily"], "gdelt_url": web.url}

    async with tools(**both) as client:
        found = await client.search()
    assert (titles(found), failures(found)) == (["Port strike"], [("gdelt", "internal_error")])
    assert found["failures"][0]["message"] == "Its code raised ZeroDivisionError."

    assert not await _probe(Settings.load(web.env(), **both))
    broken, working = map(json.loads, capsys.readouterr().out.splitlines()[-2:])
    assert "ZeroDivisionError" in broken["message"]
    assert (broken["ok"], working["ok"]) == (False, True)
