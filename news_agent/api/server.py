"""Listen, serve, and stop without losing a run."""

import asyncio
import secrets
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import structlog
import uvicorn
from pydantic import SecretStr
from uvicorn.loops.auto import auto_loop_factory

from news_agent.api.app import build_app
from news_agent.settings import Settings
from news_common.garbage import collect_as_a_server
from news_common.listening import listen

log = structlog.get_logger()

# Longer than any gateway keeps an idle connection, or it reuses one that we are just closing.
_IDLE_CONNECTION_SECONDS = 125
_LAST_REPLIES_SECONDS = 5
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@dataclass(frozen=True)
class PrivateServer:
    url: str
    secret: str
    """Send it as `X-Gateway-Secret`."""


def serve(settings: Settings, on_ready: Callable[[str], None] | None = None) -> None:
    """Serve until SIGTERM or Ctrl-C. `on_ready` is called with the base URL."""

    async def until_stopped() -> None:
        async with _listening(settings, own_runs_only=False) as url:
            stop = _stop_on_signal()
            collect_as_a_server()
            log.info("server.ready", url=url)
            if on_ready:
                on_ready(url)
            await stop.wait()
            log.info("server.stopping")

    with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        runner.run(until_stopped())


@asynccontextmanager
async def private_server(settings: Settings) -> AsyncIterator[PrivateServer]:
    """Serve this process alone: nobody else has the secret, and no other's runs are taken."""
    secret = secrets.token_urlsafe(32)
    private = settings.model_copy(
        update={
            "host": "127.0.0.1",
            "port": 0,
            "gateway_secret": SecretStr(secret),
            "public_url": None,
        }
    )
    async with _listening(private, own_runs_only=True) as url:
        yield PrivateServer(url, secret)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to us: uvicorn would stop listening before the runs are drained."""
        yield


@asynccontextmanager
async def _listening(settings: Settings, *, own_runs_only: bool) -> AsyncIterator[str]:
    app = build_app(settings, own_runs_only=own_runs_only)
    config = uvicorn.Config(
        app,
        lifespan="off",  # Entered below, where a failure stays an exception with its message.
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
        timeout_graceful_shutdown=_LAST_REPLIES_SECONDS,
    )
    server = _Server(config)

    async def stop_serving(serving: asyncio.Task[None]) -> None:
        server.should_exit = True
        await serving

    stack = AsyncExitStack()
    try:
        # The port comes first: a second `serve` must fail before it touches the first one's store.
        options = {"host_option": "NEWS_AGENT_HOST", "port_option": "NEWS_AGENT_PORT"}
        listener = stack.enter_context(listen(settings.host, settings.port, **options))
        await stack.enter_async_context(app.router.lifespan_context(app))
        stack.push_async_callback(stop_serving, asyncio.create_task(server.serve([listener])))
        stack.push_async_callback(app.state.service.runs.drain)
        yield _url(listener)
    finally:
        # Closed without the caller's exception, which task groups would wrap in a group.
        await stack.aclose()


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _stop_on_signal() -> asyncio.Event:
    """Return an event that the first signal sets. A second Ctrl-C ends the process at once."""
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()

    def on_signal(number: int) -> None:
        if stop.is_set() and number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        stop.set()

    # Windows has no such handlers. There, Ctrl-C cancels the task, which drains too.
    with suppress(NotImplementedError):
        for number in _STOP_SIGNALS:
            loop.add_signal_handler(number, on_signal, number)
    return stop
