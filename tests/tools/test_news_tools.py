"""Against our own tools server."""

import sys
from datetime import UTC, date, datetime

import pytest

from news_agent.contract.errors import NewsAgentError
from news_agent.settings import Settings
from news_agent.tools import Toolbox
from news_agent.tools.servers import news_server
from tests.support.processes import Process, free_port
from tests.support.web import Article, Reply, Web

TEXT = "\n\n".join(
    f"The port of Veldmar closed berth {n} on Monday, after a storm damaged two of its cranes."
    for n in range(12)
)
PUBLISHED = datetime(2024, 3, 4, 9, tzinfo=UTC)


@pytest.fixture
def web():
    with Web() as web:
        yield web


async def test_the_child_searches_reads_and_reports_failures(web):
    url = web.add(Article("Storm closes Veldmar port", TEXT, published=PUBLISHED))
    for number in range(12):
        web.add(Article(f"The council debates the new tram line, day {number}", "Trams."))

    async with Toolbox.open(Settings(), web.env()) as toolbox:
        assert toolbox.health()[0].state == "connecting"
        found = await toolbox.search("Veldmar port", start=date(2024, 3, 1), end=date(2024, 3, 5))
        (hit,) = found.documents
        assert (hit.source.url, hit.source.published) == (url, PUBLISHED)
        assert (hit.source.read, hit.source.origin, hit.private) == ("snippet", "tavily", False)
        assert web.searches[0]["start_date"] <= "2024-03-01"

        page = await toolbox.read(url)
        assert (page.source.title, page.source.read) == ("Storm closes Veldmar port", "full")
        assert "berth 11" in page.text

        linking = web.route("/a/b", Reply(f'<p>{TEXT[:88]} See <a href="{url}">the log</a>.</p>'))
        links = (await toolbox.read(linking)).links
        assert [(link.text, link.url) for link in links] == [("the log", url)]

        await toolbox.search("Hafen", language="de", general=True)
        assert (web.searches[-1]["language"], web.searches[-1]["topic"]) == ("de", "general")

        front = await toolbox.read(web.origin("Harbour Times") + "/")
        assert url in [headline.url for headline in front.headlines]

        assert (await toolbox.search("zeppelins")).documents == []
        for unreadable in (web.origin("Harbour Times") + "/missing", "file:///notes.txt"):
            with pytest.raises(NewsAgentError) as failure:
                await toolbox.read(unreadable)
            assert failure.value.code == "page_unreadable"

        web.fail_searches()
        with pytest.raises(NewsAgentError, match="tavily") as failure:
            await toolbox.search("cranes")
        assert failure.value.code == "search_unavailable"


async def test_the_token_is_sent_and_a_wrong_one_is_reported(web):
    port = free_port()
    argv = [sys.executable, "-m", "mcp_tools", "--http", "--port", str(port)]
    uri = f"http://127.0.0.1:{port}/mcp"
    with Process(argv, web.env() | {"NEWS_TOOLS_TOKEN": "right"}) as process:
        process.wait_for_url(f"http://127.0.0.1:{port}/healthz")

        async with Toolbox.open(Settings(mcp_uri=uri, tools_token="right"), {}) as toolbox:
            assert (await toolbox.search("port")).documents == []
        async with Toolbox.open(Settings(mcp_uri=uri, tools_token="wrong"), {}) as toolbox:
            with pytest.raises(NewsAgentError, match="refused the credentials"):
                await toolbox.search("port")


async def test_an_address_may_hold_a_password(other_uri):
    async with Toolbox.open(Settings(mcp_uri=other_uri.replace("//", "//u:p@")), {}) as toolbox:
        assert (await toolbox.search("port")).documents


def test_the_child_gets_its_own_settings_and_none_of_ours():
    own = {"NEWS_TOOLS_PROVIDERS": "brave", "BRAVE_API_KEY": "b", "TAVILY_API_KEY": "t"}
    ours = {"OPENAI_API_KEY": "o", "POSTGRES_CHECKPOINTER_URI": "p", "NEWS_AGENT_ADMIN_TOKEN": "a"}
    assert news_server(Settings(), own | ours).env == own
