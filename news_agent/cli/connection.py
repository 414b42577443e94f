"""Every command talks through the client: to `--url`, or to a private service in this process."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any, TypeVar

import click
from anyio.from_thread import start_blocking_portal

from news_agent.cli.options import Target
from news_agent.client import Client
from news_agent.client.session import is_on_this_machine
from news_agent.contract.records import Page
from news_common.environment import environment, export_network_variables, read_secret

Item = TypeVar("Item")


@contextmanager
def connect(target: Target) -> Iterator[Client]:
    with remote_client(target) or _private_client(target) as client:
        yield client


def all_items(list_page: Callable[..., Page[Item]]) -> Iterator[Item]:
    """Yield a list's items, fetching each page only when it is reached."""
    page = list_page()
    yield from page.items
    while page.next:
        page = list_page(cursor=page.next)
        yield from page.items


def service_url(target: Target) -> str | None:
    """Return the address of the service to use, or None when the command works alone."""
    if target.demo and target.url:
        raise click.UsageError("--demo works alone. For --url, start `news-agent serve --demo`.")
    return None if target.demo else target.url or environment().get("NEWS_AGENT_URL")


def remote_client(target: Target) -> Client | None:
    if not (url := service_url(target)):
        return None
    env = environment()
    export_network_variables(env)
    # This machine's secret is no business of another.
    secret = read_secret(env, "NEWS_AGENT_GATEWAY_SECRET") if is_on_this_machine(url) else None
    return Client(
        url,
        user_id=target.user,
        api_key=read_secret(env, "NEWS_AGENT_API_KEY"),
        gateway_secret=secret,
        headers=dict(map(_header, target.headers)),
    )


def _header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    if not (colon and name.strip()):
        raise click.BadParameter("write it as 'Name: value'.", param_hint="--header")
    return name.strip(), value


@contextmanager
def _private_client(target: Target) -> Iterator[Client]:
    with ExitStack() as stack:
        with _spinner("Starting"):
            from news_agent.api.server import private_server
            from news_agent.cli.local import local_settings

            settings = local_settings(demo=target.demo)
            # In a thread of its own, so that prompts and drawing never hold up a run.
            portal = stack.enter_context(start_blocking_portal())
            serving = portal.wrap_async_context_manager(private_server(settings))
            server = stack.enter_context(serving)
        # Nobody else will finish this process's run, so leave in a way that cancels it.
        for stop in (s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")):
            if signal.getsignal(stop) == signal.SIG_DFL:
                signal.signal(stop, lambda number, _: sys.exit(128 + number))
                stack.callback(signal.signal, stop, signal.SIG_DFL)
        with Client(server.url, user_id=target.user, gateway_secret=server.secret) as client:
            yield client


def _spinner(label: str) -> AbstractContextManager[Any]:
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(label)
