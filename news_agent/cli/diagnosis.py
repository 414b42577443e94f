"""Try each part that a run depends on, and say what to change where one fails."""

import asyncio
import json
import re
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import anyio

from news_agent.client import Client
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.settings import Settings
from news_common.files import ConfigError
from news_common.text import one_line

if TYPE_CHECKING:
    from news_agent.tools import ServerHealth, Toolbox

_PATIENCE_SECONDS = 90
_SETTING = re.compile(r"\b[A-Z]+_[A-Z_]+\b")
_REMOTE_ADVICE: dict[str, str] = {
    ErrorCode.UNAUTHENTICATED: "Set NEWS_AGENT_API_KEY to a key that the gateway knows.",
    ErrorCode.FORBIDDEN: "Check NEWS_AGENT_API_KEY and --user.",
    ErrorCode.STORE_UNAVAILABLE: "Run `news-agent doctor` beside the service.",
}
_WAIT = "Try again later, or check your plan with the provider."
_PROVIDER_ADVICE = {
    "unauthenticated": "Check its API key.",
    "throttled": _WAIT,
    "quota_spent": _WAIT,
    "internal_error": "`NEWS_TOOLS_LOG_LEVEL=debug news-tools --probe` shows where.",
}


@dataclass(frozen=True)
class Diagnosis:
    part: str
    ok: bool
    detail: str


def _failed(part: str, cause: object, advice: str = "") -> Diagnosis:
    """A cause that names a setting has already said what to change."""
    line = one_line(str(cause), 400).rstrip(".") + "."
    return Diagnosis(part, False, line if _SETTING.search(line) else f"{line} {advice}".rstrip())


def examine_remote(client: Client) -> list[Diagnosis]:
    try:
        client.list_threads(limit=1)
    except NewsAgentError as error:
        advice = _REMOTE_ADVICE.get(error.code, "Check --url, and that the service is running.")
        return [_failed("service", error, advice)]
    return [Diagnosis("service", True, f"{client.url} lets you in, and its database answers")]


async def examine_settings(settings: Settings) -> list[Diagnosis]:
    checks = {
        "database": _database,
        "models": _models,
        "tools": _tools,
        "plug-ins": _plugins,
        "local checker": _local_checker,
        "address": _address,
    }

    async def examine(part: str) -> list[Diagnosis]:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await checks[part](settings)
        except ConfigError as error:
            return [_failed(part, error)]
        except TimeoutError:
            return [_failed(part, f"No answer in {_PATIENCE_SECONDS} s", "Check its address.")]

    return [finding for found in await asyncio.gather(*map(examine, checks)) for finding in found]


async def _database(settings: Settings) -> list[Diagnosis]:
    from news_agent.store import open_store

    try:
        async with open_store(settings) as store:
            return [Diagnosis("database", True, store.description)]
    except NewsAgentError as error:
        return [_failed("database", error, "Check POSTGRES_CHECKPOINTER_URI, and that it is up.")]


async def _models(settings: Settings) -> list[Diagnosis]:
    from news_agent.models import Models

    async with Models.open(settings.model_copy(update={"model_retries": 0})) as models:
        if models is None:
            detail = "none, so answers are extracts; OPENAI_API_KEY or OPENAI_BASE_URL adds one"
            return [Diagnosis("models", True, detail)]
        findings = []
        for probe in await models.probe():
            part = f"{probe.role} model"
            server = probe.server
            advice = f"Check {server.url_setting}, {server.key_setting} and {server.model_setting}."
            if probe.ok:
                findings.append(Diagnosis(part, True, f"{server.model} {probe.detail}"))
            else:
                findings.append(_failed(part, probe.detail, advice))
        return findings


async def _plugins(settings: Settings) -> list[Diagnosis]:
    from news_agent.plugins import Plugins

    names = Plugins(settings).names
    return [Diagnosis("plug-ins", True, ", ".join(names))] if names else []


async def _local_checker(settings: Settings) -> list[Diagnosis]:
    if not settings.check_model:
        return []
    from news_agent.checking import Checker

    await Checker.open(settings)
    return [Diagnosis("local checker", True, settings.check_model)]


async def _address(settings: Settings) -> list[Diagnosis]:
    from news_agent.api.access import refuse_open_network

    refuse_open_network(settings)
    return []


async def _tools(settings: Settings) -> list[Diagnosis]:
    from news_agent.tools import Toolbox

    async with Toolbox.open(settings) as toolbox:
        ours, *others = await toolbox.connected()
        if not _is_whole(ours):
            advice = (
                "Check MCP_URI and NEWS_TOOLS_TOKEN, or unset MCP_URI."
                if settings.mcp_uri
                else "`news-tools --probe` names the setting at fault."
            )
            findings = [_failed("tools server", ours.error, advice)]
        else:
            where = "at MCP_URI" if settings.mcp_uri else "a child process"
            findings = [Diagnosis("tools server", True, f"{where}: {', '.join(ours.tools)}")]
            findings += await (_search(toolbox) if settings.mcp_uri else _providers())
    for server in others:
        part = f"MCP server {server.name}"
        if _is_whole(server):
            findings.append(Diagnosis(part, True, ", ".join(server.tools) or "no tool is allowed"))
        else:
            findings.append(_failed(part, server.error, f"Mend it in {settings.mcp_servers}."))
    return findings


def _is_whole(server: "ServerHealth") -> bool:
    """A server that is up has an error when it lacks a tool that we count on."""
    return server.state == "up" and not server.error


async def _providers() -> list[Diagnosis]:
    """A search stops at the first provider that works, so the tools try each one for us."""
    from news_agent.tools.servers import NEWS_TOOLS_ARGUMENTS

    command = [sys.executable, *NEWS_TOOLS_ARGUMENTS, "--probe"]
    probe = await anyio.run_process(command, check=False)
    findings = []
    for report in map(json.loads, probe.stdout.splitlines()):
        part, message = f"provider {report['provider']}", report["message"]
        advice = _PROVIDER_ADVICE.get(
            report["code"],
            "Check its address and the network, or take it out of NEWS_TOOLS_PROVIDERS.",
        )
        findings.append(
            Diagnosis(part, True, message) if report["ok"] else _failed(part, message, advice)
        )
    return findings or [_failed("providers", probe.stderr.decode(errors="replace"))]


async def _search(toolbox: "Toolbox") -> list[Diagnosis]:
    advice = "`news-tools --probe` beside the tools server tries each provider."
    try:
        found = await toolbox.search("top news")
    except NewsAgentError as error:
        return [_failed("search", error, advice)]
    count = len(found.documents)
    return [
        Diagnosis("search", True, f"{count} articles")
        if count
        else _failed("search", "A search for the top news found no article.", advice),
        *(
            _failed(
                f"provider {fault.provider}",
                fault.message,
                _PROVIDER_ADVICE.get(fault.code, advice),
            )
            for fault in found.failures
        ),
    ]
