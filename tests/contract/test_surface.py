"""Public names are promises."""

import re
from pathlib import Path

import pytest

from mcp_tools.settings import Settings as ToolsSettings
from news_agent.settings import Settings
from news_common.settings import environment
from tests.contract.surface import breaks, recorded, surface

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def today(extractive_agent, tools_server):
    return surface(extractive_agent.url, tools_server.env["MCP_URI"])


@pytest.mark.parametrize("name", ["openapi", "events", "agent_tools", "news_tools", "names"])
def test_nothing_promised_is_broken_and_every_addition_is_recorded(today, name):
    assert breaks(recorded(name), today[name]) == []
    assert breaks(today[name], recorded(name)) == [], "Run: python -m tests.contract.surface"


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ({"properties": {"a": {}}}, {"properties": {"a": {}, "b": {}}}, False),
        ({"properties": {"a": {}}}, {"properties": {"b": {}}}, True),
        ({"enum": ["a"]}, {"enum": ["b", "a"]}, False),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}, True),
        ({"type": "string"}, {"type": "integer"}, True),
        ({"required": ["a"]}, {"required": ["a", "b"]}, True),
        ({}, {"required": ["a"]}, True),
        ({"positional": ["a", "b"]}, {"positional": ["b", "a"]}, True),
    ],
)
def test_a_break_is_told_from_an_addition(old, new, is_break):
    assert bool(breaks(old, new)) is is_break


def test_the_manual_lists_every_setting_with_its_default():
    manual = (ROOT / "docs" / "configuration.md").read_text()
    rows = dict(re.findall(r"^\| `([A-Z_]+)` \|([^|]*)\|", manual, re.MULTILINE))
    assert rows.keys() == Settings.variables().keys()
    stated = {name: cell.strip("` ") for name, cell in rows.items() if "`" in cell}
    assert Settings.load(stated) == Settings()
    blank = [Settings.variables()[name] for name, cell in rows.items() if not cell.strip()]
    assert not any(getattr(Settings(), field) for field in blank)


def test_the_example_env_file_names_only_settings_and_changes_none(monkeypatch):
    known = Settings.variables() | ToolsSettings.variables()
    for name in known:
        monkeypatch.delenv(name, raising=False)
    path = ROOT / ".env.example"
    assert set(re.findall(r"^(\w+)=", path.read_text(), re.MULTILINE)) <= known.keys()
    assert Settings.load(environment(path)) == Settings()


def test_links_between_the_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page.name}: {file}#{anchor}"
