"""Each web provider against the replies that its documentation describes."""

import asyncio
import re
import socket

import pytest

from tests.mcp_tools.calls import failures, titles
from tests.support.web import Article, Reply

URL = "https://harbour.example/strike"
PATHS = {
    "tavily": "/search",
    "gdelt": "/gdelt/api/v2/doc/doc",
    "brave": "/brave/res/v1/news/search",
    "searxng": "/searxng/search",
}
STORY = {"url": URL, "title": "Port strike"}
FOUND = {
    "tavily": {"results": [STORY | {"published_date": "Tue, 03 Mar 2020 17:00:00 GMT"}]},
    "gdelt": {"articles": [STORY | {"seendate": "20200303T170000Z", "language": "English"}]},
    "brave": {
        "type": "news",
        "results": [
            {"url": URL, "title": "Port <strong>strike</strong>", "page_age": "2020-03-03T17:00:00"}
        ],
    },
    "searxng": {"results": [STORY | {"publishedDate": "2020-03-03T18:00:00+01:00"}]},
}
EMPTY = {
    "tavily": {"results": []},
    "gdelt": {},
    "brave": {"type": "news"},
    "searxng": {"results": [], "unresponsive_engines": []},
}
REFUSALS = {
    "tavily": [
        (
            401,
            {"detail": {"error": "Unauthorized: invalid API key."}},
            "unauthenticated",
            "TAVILY_API_KEY",
        ),
        (429, {"detail": {"error": "Too many requests"}}, "throttled", "Too many"),
        (432, {"detail": {"error": "Plan limit"}}, "quota_spent", "NEWS_TOOLS_FEEDS=starter"),
        (
            429,
            {"error": {"message": "Hourly cap", "retry_after_seconds": 9}},
            "throttled",
            "Hourly",
        ),
        (200, {"results": ["odd"]}, "bad_reply", "documented"),
    ],
    "gdelt": [
        (200, "The specified phrase is too short.", "refused", "too short"),
        (200, "Please limit requests to one every 5 seconds.", "throttled", "5 seconds"),
        (429, "Please limit requests to one every 5 seconds.", "throttled", "429"),
        (200, '{"articles": [{"url": ', "bad_reply", "malformed"),
    ],
    "brave": [
        (
            422,
            {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}},
            "unauthenticated",
            "BRAVE_API_KEY",
        ),
        (429, {"error": {"code": "RATE_LIMITED", "detail": "Slow down"}}, "throttled", "Slow down"),
        (200, "<html>Sign in to the network</html>", "bad_reply", "documented"),
    ],
    "searxng": [
        (403, "Forbidden", "refused", "search.formats"),
        (
            200,
            {"results": [], "unresponsive_engines": [["bing", "timeout"]]},
            "provider_error",
            "bing",
        ),
    ],
}


@pytest.mark.parametrize("name", PATHS)
async def test_results_emptiness_and_refusals_are_told_apart(web, tools, name):
    async with tools(providers=[name], brave_api_key="key") as client:
        web.route(PATHS[name], Reply(FOUND[name]))
        [article] = (await client.search())["articles"]
        assert article.items() >= (STORY | {"provider": name}).items()
        assert article["published"] == "2020-03-03T17:00:00Z"

        web.route(PATHS[name], Reply(EMPTY[name]))
        assert await client.search() == {"articles": [], "failures": []}

    for status, body, code, cause in [*REFUSALS[name], (502, "<html>", "provider_error", "502")]:
        web.route(PATHS[name], Reply(body, status))
        # No time is left for a second attempt.
        hurried = {"search_seconds": 1.5, "provider_seconds": 1.5}
        async with tools(providers=[name], brave_api_key="key", **hurried) as client:
            error = await client.search()
        assert error.startswith("search_unavailable: ")
        assert f"{name} ({code})" in error
        assert cause in error


async def test_each_provider_is_asked_in_its_own_terms_and_within_its_limits(web, tools):
    for name, path in PATHS.items():
        web.route(path, Reply(EMPTY[name]))
    query = "Is the UK port (strike) over? " + " ".join(f"word{n}" for n in range(200))
    async with tools(providers=list(PATHS), brave_api_key="key") as client:
        await client.search(
            query,
            days=3,
            end_date="2020-03-03",
            include_domains=["www.A.example"],
            language="de-AT",
        )
    tavily, gdelt, brave, searxng = web.requests
    assert tavily.headers["X-Tavily-Access-Mode"] == "keyless"
    assert "Authorization" not in tavily.headers
    assert 390 < len(tavily.json["query"]) <= 400
    wanted = {"topic": "news", "start_date": "2020-02-29", "end_date": "2020-03-04"}
    assert (
        tavily.json.items()
        >= (wanted | {"include_domains": ["a.example"], "language": "de"}).items()
    )
    assert (
        gdelt.query["query"]
        == '"United Kingdom" port strike over word0 word1 domain:a.example sourcelang:german'
    )
    assert gdelt.query["startdatetime"] == "20200301000000"
    assert gdelt.query["enddatetime"] == "20200303235959"
    assert brave.headers["X-Subscription-Token"] == "key"
    assert len(brave.query["q"]) <= 400
    assert len(brave.query["q"].split()) == 50
    assert brave.query["freshness"] == "2020-03-01to2020-03-03"
    assert brave.query["search_lang"] == "de"
    assert searxng.query["q"].endswith(" site:a.example")
    assert (
        searxng.query.items() >= {"format": "json", "categories": "news", "language": "de"}.items()
    )


async def test_a_tavily_key_is_sent_as_a_bearer_token(web, tools):
    async with tools(tavily_api_key="key") as client:
        await client.search()
    assert web.requests[0].headers["Authorization"] == "Bearer key"
    assert "X-Tavily-Access-Mode" not in web.requests[0].headers


async def test_gdelts_stray_backslashes_are_mended(web, tools):
    web.route(
        PATHS["gdelt"],
        Reply(r'{"articles": [{"url": "URL", "title": "Port\'s \"end\""}]}'.replace("URL", URL)),
    )
    async with tools(providers=["gdelt"]) as client:
        assert titles(await client.search()) == ['Port\'s "end"']


async def test_a_failing_provider_is_passed_over_and_reported(web, tools):
    web.fail_searches()
    web.route(PATHS["gdelt"], Reply(FOUND["gdelt"]))
    async with tools(providers=["tavily", "gdelt", "searxng"]) as client:
        result = await client.search()
    assert (titles(result), failures(result)) == (["Port strike"], [("tavily", "provider_error")])
    assert web.hits(PATHS["searxng"]) == 0


async def test_a_silent_provider_is_passed_over_at_its_deadline(tools):
    # It accepts nothing, so no request of this test can turn up in the next.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        both = {"providers": ["tavily", "gdelt"], "tavily_url": url, "gdelt_url": url}
        async with tools(**both, provider_seconds=0.1) as client:
            assert re.search(r"tavily \(timeout\).*gdelt \(timeout\)", await client.search())


async def test_one_day_can_be_searched_and_only_that_day_comes_back(web, tools):
    for day in (2, 3, 4):
        web.add(Article(f"Port strike, day {day}", "Ships wait.", published=f"2020-03-0{day}"))
    async with tools() as client:
        found = await client.search(start_date="2020-03-03", end_date="2020-03-03")
    assert titles(found) == ["Port strike, day 3"]


async def test_a_general_search_goes_beyond_the_news_where_the_provider_can(web, tools):
    web.route(PATHS["searxng"], Reply(EMPTY["searxng"]))
    web.route("/brave/res/v1/web/search", Reply({"type": "search", "web": {"results": [STORY]}}))
    async with tools(providers=["tavily", "searxng", "brave"], brave_api_key="key") as client:
        assert titles(await client.search(general=True, max_results=50)) == ["Port strike"]
    tavily, searxng, brave = web.requests
    assert tavily.json["topic"] == searxng.query["categories"] == "general"
    assert brave.query["count"] == "20"


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("US EU AI rules", '"United States" "European Union" "artificial intelligence" rules'),
        ("U.S. tariffs", '"United States" tariffs'),
        ("Xi Jinping at the G7 summit", '"Xi Jinping" "G7 summit"'),
        ("price of the iPhone 17", 'price "iPhone 17"'),
        ("grève de la SNCF", "grève SNCF"),
    ],
)
async def test_gdelt_is_sent_short_names_in_a_form_that_it_accepts(web, tools, query, sent):
    web.route(PATHS["gdelt"], Reply({}))
    async with tools(providers=["gdelt"]) as client:
        await client.search(query)
    assert web.requests[0].query["query"] == sent


async def test_gdelt_may_take_longer_than_the_others(web, tools):
    web.route(PATHS["gdelt"], Reply(FOUND["gdelt"], delay=2.1))
    async with tools(providers=["gdelt"], provider_seconds=2) as client:
        assert titles(await client.search()) == ["Port strike"]


@pytest.mark.parametrize("allowed", [[], ["127.0.0.0/8"]])
async def test_a_turn_that_is_too_far_off_is_refused_at_once(web, tools, allowed):
    async with tools(rates=["tavily=2/600"], allow_networks=allowed) as client:
        results = await asyncio.gather(*(client.search(f"query {n}") for n in range(5)))
    assert len(web.searches) == 2
    assert sum("tavily (throttled)" in result for result in results) == 3


@pytest.mark.parametrize("rates", [[], ["tavily=1/1"]], ids=["unknown limit", "known limit"])
async def test_no_search_is_lost_to_a_limit_of_one_call_a_second(web, tools, rates):
    web.add(Article("Port strike", "Ships wait."))
    served = web.limit_searches(1)
    async with tools(rates=rates) as client:
        results = await asyncio.gather(*(client.search(f"port strike {n}") for n in range(4)))
    assert [(titles(r), failures(r)) for r in results] == [(["Port strike"], [])] * 4
    assert len(served) == 4


async def test_a_provider_that_asks_for_a_long_rest_gets_it_and_the_cause_is_kept(web, tools):
    spent = {"error": {"message": "Hourly cap.", "retry_after_seconds": 600}}
    web.route("/search", Reply(spent, 429))
    async with tools() as client:
        for _ in range(2):
            assert re.search("spent for .*Hourly cap.*FEEDS=starter", await client.search())
    assert len(web.searches) == 1
