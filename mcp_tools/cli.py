"""The `news-tools` command."""

import argparse
import asyncio
import json
import signal
import sys

import structlog
from uvicorn.loops.auto import auto_loop_factory

from mcp_tools.errors import ToolError
from mcp_tools.providers.base import Provider
from mcp_tools.providers.faults import contained
from mcp_tools.query import Query
from mcp_tools.settings import PRODUCT, VERSION, Settings
from mcp_tools.tools import open_tools
from news_common.files import ConfigError
from news_common.garbage import collect_as_a_server, collect_seldom
from news_common.guard import FetchError
from news_common.logs import configure_logs
from news_common.tracing import start_tracing

log = structlog.get_logger()


def main() -> None:
    options = _parser().parse_args()
    collect_seldom()
    # Nothing needs saving, and a thread that waits on stdin would hold up a tidy exit.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        settings = Settings.load()
        # On stdio, standard error is the user's terminal.
        level = settings.log_level or ("info" if options.http else "error")
        configure_logs(level, settings.log_format)
        if options.probe:
            sys.exit(0 if asyncio.run(_probe(settings)) else 1)
        with asyncio.Runner(loop_factory=auto_loop_factory() if options.http else None) as runner:
            runner.run(_serve(settings, options))
    except ConfigError as error:
        print(f"{PRODUCT}: {error}", file=sys.stderr)
        sys.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=PRODUCT,
        description="An MCP server that searches the news and reads pages. It speaks stdio "
        "unless --http is given, and takes NEWS_TOOLS_* settings from the environment or .env.",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--http", action="store_true", help="serve /mcp and /healthz")
    mode.add_argument(
        "--probe", action="store_true", help="try each provider, index the archive, report and exit"
    )
    parser.add_argument("--host", default="127.0.0.1", help="with --http (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="with --http (default: %(default)s)")
    parser.add_argument("--version", action="version", version=f"{PRODUCT} {VERSION}")
    return parser


async def _probe(settings: Settings) -> bool:
    async with open_tools(settings) as tools:
        reports = await asyncio.gather(*map(_report, tools.providers))
    for report in reports:
        print(json.dumps(report, ensure_ascii=False))
    return all(report["ok"] for report in reports)


async def _report(provider: Provider) -> dict[str, object]:
    try:
        with contained(provider.name):
            loaded = await provider.prepare()
            found = await provider.search(Query("world economy", count=5, fresh=True))
            said = [loaded or f"{len(found.hits)} articles.", *map(str, found.problems)]
        code = found.problems[0].code if found.problems else None
    except (ToolError, FetchError) as error:
        code, said = error.code, [f"{error.code}: {error}"]
    return {"provider": provider.name, "ok": not code, "code": code, "message": " ".join(said)}


async def _serve(settings: Settings, options: argparse.Namespace) -> None:
    async with open_tools(settings) as tools:
        # The SDK is slow to import: a bad setting is reported first, and the parsers warm up.
        from mcp_tools.http_app import listen, serve_http
        from mcp_tools.server import create_server
        from news_common.stdio import serve_stdio

        start_tracing(PRODUCT)
        server = create_server(tools)
        listener = listen(options.host, options.port, settings) if options.http else None
        collect_as_a_server()
        async with asyncio.TaskGroup() as group:
            preparing = [group.create_task(_prepare(provider)) for provider in tools.providers]
            if listener:
                log.info("listening", host=options.host, port=listener.getsockname()[1])
                await serve_http(server, listener, settings)
            else:
                await serve_stdio(server)
            for task in preparing:
                task.cancel()


async def _prepare(provider: Provider) -> None:
    try:
        with contained(provider.name):
            await provider.prepare()
    except (ToolError, FetchError) as error:
        if error.code != "internal_error":  # That has been logged, with its frames.
            log.error("provider_unready", provider=provider.name, code=error.code, cause=str(error))
