import asyncio
import threading
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from mcp_tools.credibility import Ratings
from mcp_tools.records import ScrapeArguments
from mcp_tools.settings import Settings
from mcp_tools.standings import Standings
from mcp_tools.tools import open_tools
from news_common.files import ConfigError
from tests.mcp_tools.calls import titles
from tests.support.web import Article, Reply


def script(web, *results):
    """A provider that ignores every filter."""
    keys = ("url", "title", "published_date", "content")
    web.route("/search", Reply({"results": [dict(zip(keys, r, strict=False)) for r in results]}))


async def test_dates_are_enforced_as_inclusive_days_and_undated_results_stay(web, tools):
    hours_ago = [(datetime.now(UTC) - timedelta(hours=n)).isoformat() for n in (23, 25)]
    dates = {
        "before": "2020-02-29T23:59:59Z",
        "first": "2020-03-01T00:00:00Z",
        "last": "2020-03-03T23:59:59Z",
        "after": "2020-03-03T20:00:00-05:00",
        "undated": None,
        "future": "2999-01-01",
        "recent": hours_ago[0],
        "stale": hours_ago[1],
    }
    script(web, *((f"https://a.example/{name}", name, date) for name, date in dates.items()))
    async with tools() as client:
        window = await client.search(start_date="2020-03-01", end_date="2020-03-03")
        assert titles(await client.search(days=1)) == ["undated", "future", "recent"]
    assert titles(window) == ["first", "last", "undated", "future"]
    assert [article["published"] for article in window["articles"][2:]] == [None, None]


async def test_domain_lists_are_enforced(web, tools):
    hosts = ["www.bbc.com", "notbbc.com", "sport.bbc.com", "127.0.1.2:81"]
    script(web, *((f"https://{host}/a", host) for host in hosts))
    async with tools() as client:
        only = await client.search(
            include_domains=["https://BBC.com/"], exclude_domains="sport.bbc.com"
        )
        never = await client.search(exclude_domains=["bbc.com", "127.0.1.2"])
    assert (titles(only), titles(never)) == (["www.bbc.com"], ["notbbc.com"])
    assert only["articles"][0].items() >= {"publisher": "BBC", "credibility": "high"}.items()
    assert never["articles"][0]["credibility"] == "unverified"


async def test_duplicates_merge_and_bad_results_are_dropped_or_mended(web, tools):
    script(
        web,
        ("https://a.example/strike/amp?utm_source=x", "Strike\x00 \ud800"),
        ("https://a.example/strike#top", "Strike", "2020-03-03", "The port closed."),
        ("javascript:void(0)", "Script"),
        (None, "No address"),
        ("https://b.example/strike", "Strike", "2020-03-03", "The port closed."),
    )
    async with tools() as client:
        merged, copy = (await client.search())["articles"]
    assert (merged["url"], merged["title"]) == ("https://a.example/strike", "Strike \ufffd")
    assert (merged["published"], merged["snippet"]) == ("2020-03-03T00:00:00Z", "The port closed.")
    assert copy["url"] == "https://b.example/strike"


async def test_bad_arguments_are_named_and_blank_options_ignored(web, tools):
    bad = [
        ({"query": "  "}, "query"),
        ({"query": "a" * 8001}, "8000"),
        ({"days": 0}, "days"),
        ({"end_date": "03/04/2020"}, "end_date"),
        ({"start_date": "2020-03-04", "end_date": "2020-03-03"}, "after end_date"),
        ({"include_domains": ["the bbc"]}, "include_domains"),
        ({"exclude_domains": ["bbc.com,cnn.com"]}, "exclude_domains"),
        ({"limit": 3}, "limit"),
    ]
    async with tools() as client:
        for arguments, named in bad:
            error = await client.search(**arguments)
            assert error.startswith("invalid_request: ")
            assert named in error
        assert titles(await client.search(days=None, end_date="", include_domains=None)) == []


async def test_the_cache_survives_a_restart_and_keeps_no_failure(web, tools):
    url = web.add(Article("Port strike", "The port closed on Monday."))
    web.fail_searches()
    web.route(url, Reply(status=500))
    async with tools(cached=True) as client:
        assert (await client.search()).startswith("search_unavailable")
        assert (await client.scrape(url)).startswith("http_error")
        web.unroute("/search")
        web.unroute(url)
        first = await client.search(days=2), await client.scrape(url)
    web.requests.clear()
    async with tools(cached=True) as client:
        assert (await client.search(days=2), await client.scrape(f"{url}?utm_id=1")) == first
        assert web.requests == []
        await client.search(days=2, fresh=True)
        await client.scrape(url, fresh=True)
        assert (len(web.searches), web.hits(url)) == (1, 1)
    async with tools(cached=True, allow_networks=[]) as client:
        assert (await client.scrape(url)).startswith("blocked_address")


async def test_fifty_callers_cause_one_download_though_the_first_gives_up(web, tmp_path):
    asked, given_up = threading.Event(), threading.Event()

    def held(_):
        asked.set()
        given_up.wait(60)
        return Reply(Article("Port strike", "The port closed on Monday.").html())

    url = web.route("/story", held)
    settings = Settings.load(web.env(tmp_path), parsers=1, page_seconds=60, parse_seconds=60)
    # Not through a client: the SDK's does not tell the server that it has given up.
    async with open_tools(settings) as tools:
        calls = [asyncio.create_task(tools.pages.read(ScrapeArguments(url=url))) for _ in range(51)]
        assert await asyncio.to_thread(asked.wait, 60)
        calls[0].cancel()
        await asyncio.wait(calls[:1])
        given_up.set()
        pages = await asyncio.gather(*calls[1:])
    assert {page.markdown for page in pages} == {"The port closed on Monday."}
    assert (web.hits(url), web.hits("/robots.txt")) == (1, 1)


async def test_the_cache_stays_within_its_size(web, tools, tmp_path):
    text = Reply("word " * 60_000, headers={"Content-Type": "text/plain"})
    async with tools(cached=True, cache_megabytes=1) as client:
        for number in range(10):
            assert (await client.scrape(web.route(f"/{number}", text)))["total_chars"] > 290_000
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.val")) <= 2**20


async def test_an_unusable_cache_folder_costs_only_the_cache(web, tools, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    web.add(Article("Port strike", "The port closed on Monday."))
    async with tools(cached=True) as client:
        assert titles(await client.search()) == ["Port strike"]


def ratings(tmp_path, text):
    (tmp_path / "ratings.csv").write_bytes(text.encode())
    return Ratings(tmp_path / "ratings.csv")


def test_the_operators_ratings_override_the_bundled_ones(tmp_path):
    rated = ratings(
        tmp_path,
        "\ufeffOur ratings;;\r\n\r\nRating; DOMAIN ;Reason\r\n"
        "Medium;https://www.BBC.com/;Ours, today\r\n"
        ";;\r\nhigh;github.io;\r\nunverified;blogs.reuters.com;Opinion\r\n",
    )
    assert rated.of("https://news.bbc.com/a") == ("BBC", "medium", "Ours, today")
    assert rated.of("https://www.reuters.com/").credibility == "high"
    assert rated.of("https://blogs.reuters.com/").credibility == "unverified"
    assert rated.of("https://reuters.com.other.example/").credibility == "unverified"
    assert rated.of("https://anyone.github.io/").credibility == "unverified"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.example,high", "no header row"),
        ("domain,rating\na.example,great", "line 2: 'great' is not high"),
        ("domain,rating\na.example,high\n\nwww.a.example,medium", "line 4: a.example is already"),
        ("domain,rating\nThe Courier,high", "not one domain"),
        ("domain,rating,reason\na.example,high,one, two", "4 values under 3 headings"),
        ('domain,rating,reason\na.example,high,"one\nb.example,high,two\n', "not closed"),
        ("domain,rating,Rating\na.example,high,medium", "two columns"),
    ],
)
def test_an_unclear_ratings_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ConfigError, match=cause):
        ratings(tmp_path, text)


@pytest.mark.parametrize(("learning", "asked"), [(False, 3), (True, 1)])
async def test_with_learning_a_failing_provider_is_asked_last(web, tools, learning, asked):
    web.fail_searches()
    web.route("/searxng/search", Reply({"results": [{"url": "https://a.example/a", "title": "A"}]}))
    async with tools(providers="tavily,searxng", learning=learning) as client:
        for _ in range(3):
            assert titles(await client.search()) == ["A"]
    assert len(web.searches) == asked


def test_a_demoted_provider_gets_its_place_back():
    now = [0.0]
    standings = Standings(lambda: now[0])
    first, second = providers = [SimpleNamespace(name=name) for name in ("first", "second")]
    for _ in range(2):
        standings.note("first", failed=False, found=False)
    assert standings.ordered(providers) == [second, first]
    now[0] = 600
    assert standings.ordered(providers) == [first, second]
