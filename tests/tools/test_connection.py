"""Against someone else's server, as it hangs, dies and comes back."""

import asyncio
import os
import signal
import socket
import sys
from contextlib import aclosing, contextmanager
from datetime import date
from functools import partial
from types import SimpleNamespace

import pytest

from news_agent.contract.errors import NewsAgentError
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.tools.connection import CallFailed, Connection
from news_agent.tools.servers import Server
from news_agent.tools.spares import SpareSessions
from tests.support.processes import free_port, wait_until
from tests.tools.conftest import OTHER_SERVER, start_other_server


def child(seconds=60, args=(OTHER_SERVER,)):
    server = Server(command=sys.executable, args=args, allowed_tools=["get_latest_news", "act"])
    return Connection("other", server, seconds)


async def pid_of(connection, keywords="port"):
    result = await connection.call(
        "get_latest_news", lambda _: {"keywords": keywords}, repeatable=True
    )
    return int(result.content[0].text.partition("news.example/")[2].split()[0])


@contextmanager
def impatient(connection):
    """A short deadline, only for the steps that must miss it."""
    seconds, connection._seconds = connection._seconds, 0.3
    try:
        yield
    finally:
        connection._seconds = seconds


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def test_a_server_with_one_argument_and_plain_text_works(other_uri):
    async with Toolbox.open(Settings(mcp_uri=other_uri), {}) as toolbox:
        found = await toolbox.search("the port", start=date(2024, 3, 1))
        page = await toolbox.read("news.example/a")

    (hit,) = found.documents
    assert (hit.source.title, hit.text) == ("On the port", "It closed.")
    assert (hit.source.publisher, hit.source.published) == ("news.example", None)
    assert (page.source.title, page.source.url) == ("A page", "https://news.example/a")
    assert page.text.endswith("The text of https://news.example/a.")


async def test_a_hanging_call_ends_at_its_deadline_and_holds_up_no_other(other_uri):
    async with Toolbox.open(Settings(mcp_uri=other_uri, tool_timeout_seconds=100), {}) as toolbox:
        hanging = asyncio.create_task(toolbox.search("hang"))
        assert (await toolbox.search("port")).documents
        with (
            impatient(toolbox._news),
            pytest.raises(NewsAgentError, match="NEWS_AGENT_TOOL_TIMEOUT_SECONDS"),
        ):
            await toolbox.search("hang")
        assert (await toolbox.search("port")).documents
        assert not hanging.done()
        hanging.cancel()


async def test_a_server_that_never_speaks_holds_up_neither_start_nor_end():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"
        async with Toolbox.open(Settings(mcp_uri=uri, tool_timeout_seconds=0.3), {}) as toolbox:
            with pytest.raises(NewsAgentError, match="does not answer") as failure:
                await toolbox.search("port")
    assert failure.value.code == "search_unavailable"


async def test_a_wrong_path_is_explained(other_uri):
    async with Toolbox.open(Settings(mcp_uri=other_uri + "x"), {}) as toolbox:
        (health,) = await toolbox.connected()
    assert health.state == "down"
    assert "usually ends in /mcp" in health.error


async def test_an_http_server_may_start_late_restart_and_die_in_a_call(tmp_path, monkeypatch):
    restart_seconds = "news_agent.tools.connection._RESTART_SECONDS"
    monkeypatch.setattr(restart_seconds, 1000)
    port = free_port()
    # Longer than the test may take: no step may end by waiting for the deadline.
    settings = Settings(mcp_uri=f"http://127.0.0.1:{port}/mcp", tool_timeout_seconds=1000)
    async with Toolbox.open(settings, {}) as toolbox:
        with pytest.raises(NewsAgentError, match="cannot be reached"):
            await toolbox.search("port")

        with await asyncio.to_thread(start_other_server, port) as first:
            assert (await toolbox.search("port")).documents
            first.popen.kill()

        meanwhile = asyncio.create_task(toolbox.search("port"))
        with await asyncio.to_thread(start_other_server, port):
            assert (await meanwhile).documents
            monkeypatch.setattr(restart_seconds, 0)
            with pytest.raises(NewsAgentError, match="MCP server news-tools"):
                await toolbox.search(f"die-once {tmp_path / 'died'}")
        assert (await toolbox.connected())[0].state == "down"


async def test_a_dead_child_is_replaced_and_only_safe_calls_are_repeated(tmp_path):
    async with aclosing(child()) as connection:
        first = await pid_of(connection)
        second = await pid_of(connection, f"die-once {tmp_path / 'searching'}")
        assert second != first

        order = {"order": f"die-once {tmp_path / 'acting'}"}
        with pytest.raises(CallFailed, match="lost its connection"):
            await connection.call("act", lambda _: order, repeatable=False)

        third = await pid_of(connection)
        to_child = connection._link.session._write_stream
        os.kill(third, signal.SIGKILL)
        # Until the closed pipe is seen, a call might have reached it.
        await asyncio.to_thread(wait_until, lambda: not to_child.statistics().open_send_streams)
        assert not (await connection.call("act", lambda _: order, repeatable=False)).isError
        last = await pid_of(connection)
    assert not is_running(last)


async def test_a_caller_that_leaves_just_as_its_reply_comes_breaks_no_other_call():
    async with aclosing(child()) as connection:
        before = await pid_of(connection)
        leaving = asyncio.create_task(pid_of(connection))
        # The library asks its routers just before it delivers a reply.
        router = SimpleNamespace(route_response=lambda *_: leaving.cancel() and False)
        connection._link.session.add_response_router(router)
        await asyncio.wait([leaving])

        assert leaving.cancelled()
        assert await pid_of(connection) == before


async def test_a_frozen_child_is_replaced():
    async with aclosing(child()) as connection:
        frozen = await pid_of(connection)
        os.kill(frozen, signal.SIGSTOP)

        with impatient(connection):
            with pytest.raises(CallFailed, match="no answer"):
                await pid_of(connection)
            await asyncio.to_thread(wait_until, lambda: not is_running(frozen))

        assert await pid_of(connection) != frozen


async def test_closing_ends_a_child_that_is_still_starting(tmp_path):
    mark = tmp_path / "pid"
    script = f"import os, time; open({str(mark)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    async with aclosing(child(args=["-c", script])):
        pid = await asyncio.to_thread(wait_until, lambda: mark.exists() and mark.read_text())
    assert not is_running(int(pid))


async def test_a_session_with_a_queue_is_relieved_by_another(other_uri):
    first = Connection("other", Server(url=other_uri, allowed_tools=["get_latest_news", "act"]), 60)
    async with aclosing(first), aclosing(SpareSessions(first, 60)) as sessions:
        pid = await pid_of(first)
        assert sessions.least_busy() is first
        hang = partial(first.call, "act", lambda _: {"order": "hang"}, repeatable=False)
        queue = asyncio.gather(*(hang() for _ in range(16)), return_exceptions=True)
        await asyncio.to_thread(wait_until, lambda: first.open_calls == 16)
        async with asyncio.timeout(30):
            while (spare := sessions.least_busy()) is first:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        assert await pid_of(spare) == pid
        queue.cancel()
    assert not spare.tools
