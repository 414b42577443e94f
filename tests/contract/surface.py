"""Everything that a program may rely on. Run this module to record additions."""

import inspect
import json
from pathlib import Path
from typing import get_args

import click
import httpx

import news_agent
from mcp_tools.errors import ErrorCode as ToolsErrorCode
from mcp_tools.settings import Settings as ToolsSettings
from news_agent.cli.main import main as command_line
from news_agent.contract.errors import ErrorCode, WarningCode
from news_agent.contract.events import EVENT_ADAPTER
from news_agent.settings import Settings
from tests.support.agent import Agent, ToolsServer

SNAPSHOTS = Path(__file__).with_name("snapshots")
_PROSE = {"description", "summary", "title", "examples", "example", "info", "tags"}
_SAME_MEANING = {"x-default": "default"}
_NAMED_PARTS = {"properties", "$defs", "schemas", "headers"}


def surface(agent_url, tools_uri):
    with httpx.Client(trust_env=False) as client:
        parts = {
            "openapi": client.get(f"{agent_url}/openapi.json").json(),
            "events": EVENT_ADAPTER.json_schema(mode="serialization"),
            "agent_tools": _tools(client, f"{agent_url}/mcp"),
            "news_tools": _tools(client, tools_uri),
        }
    return {name: _without_prose(part) for name, part in parts.items()} | {
        "names": {
            "errors": sorted(ErrorCode),
            "tools_errors": sorted(get_args(ToolsErrorCode)),
            "warnings": sorted(WarningCode),
            "settings": sorted({*Settings.variables(), *ToolsSettings.variables()}),
            "commands": _commands(command_line),
            "python": {name: _callable(getattr(news_agent, name)) for name in news_agent.__all__},
        }
    }


def breaks(old, new, path=""):
    """What `new` has removed, changed or newly requires. Additions are no break."""
    if isinstance(old, dict) and isinstance(new, dict):
        found = [f"{path}/{key} is gone" for key in old if key not in new]
        if "required" in new and "required" not in old and new["required"]:
            found.append(f"{path} is newly required")
        return found + [b for k in old if k in new for b in breaks(old[k], new[k], f"{path}/{k}")]
    if isinstance(old, list) and isinstance(new, list) and not path.endswith("/required"):
        if path.endswith("/positional"):
            return [] if new[: len(old)] == old else [f"{path} is in another order"]
        lost = [item for item in old if all(breaks(item, other) for other in new)]
        return [f"{path} has lost {json.dumps(item)[:80]}" for item in lost]
    if path.endswith("/required") and isinstance(old, list):
        old, new = sorted(old), sorted(new)
    return [] if old == new else [f"{path} was {old!r} and is {new!r}"]


def _without_prose(value, names=False):
    if isinstance(value, list):
        return [_without_prose(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        _SAME_MEANING.get(key, key): _without_prose(item, not names and key in _NAMED_PARTS)
        for key, item in value.items()
        if names or key not in _PROSE
    }


def _tools(client, url):
    headers = {"Accept": "application/json, text/event-stream", "X-User-Id": "contract"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    text = client.post(url, json=request, headers=headers).raise_for_status().text
    reply = json.loads(text[text.index("{") :])
    return {tool.pop("name"): tool for tool in reply["result"]["tools"]}


def _commands(command):
    flags = sorted(o for p in command.params if isinstance(p, click.Option) for o in p.opts)
    children = getattr(command, "commands", {})
    return {"flags": flags} | {name: _commands(child) for name, child in children.items()}


def _callable(value):
    if inspect.isclass(value) and value.__name__.endswith("Client"):
        names = [name for name in dir(value) if not name.startswith("_")]
        return {name: _callable(getattr(value, name)) for name in ["__init__", *names]}
    if not inspect.isfunction(value):
        return {}
    parameters = inspect.signature(value).parameters.values()
    plain = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    return {
        "positional": [p.name for p in plain if p.kind != p.KEYWORD_ONLY],
        "keywords": [p.name for p in plain if p.kind == p.KEYWORD_ONLY],
        "required": [p.name for p in plain if p.default is p.empty],
    }


def recorded(name):
    return json.loads((SNAPSHOTS / f"{name}.json").read_text())


if __name__ == "__main__":
    with ToolsServer({}) as tools, Agent(tools.env) as agent:
        parts = surface(agent.ready().url, tools.ready().env["MCP_URI"])
    for name, part in parts.items():
        path = SNAPSHOTS / f"{name}.json"
        if path.exists() and (found := breaks(recorded(name), part, name)):
            raise SystemExit("\n".join(["These would break programs:", *found]))
        path.write_text(json.dumps(part, indent=1, sort_keys=True) + "\n")
