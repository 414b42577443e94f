"""Fetching: politeness, limits, formats and parts."""

import asyncio
import threading

import pytest
import typst

from tests.support.web import Article, Reply

TEXT = {"Content-Type": "text/plain"}


def test_a_page_comes_with_its_details_after_redirects(web, scrape):
    url = web.add(Article("Port strike", "The port closed.\nShips wait.", published="2020-03-03"))
    page = scrape(web.route("/moved", Reply(status=301, headers={"Location": url})))
    assert (
        page.items()
        >= {
            "url": url,
            "title": "Port strike",
            "publisher": "Harbour Times",
            "published": "2020-03-03T12:00:00Z",
            "language": "en",
            "markdown": "The port closed.\n\nShips wait.",
            "read": "full",
            "next_offset": None,
        }.items()
    )
    assert {r.headers["User-Agent"].partition("/")[0] for r in web.requests} == {"news-tools"}


def test_the_scheme_may_be_left_out(web, scrape):
    url = web.add(Article("Port strike", "The port closed."))
    assert scrape(url.removeprefix("http://"))["url"] == url
    assert scrape("file:///notes.txt").startswith("invalid_url: ")


def test_the_parts_of_a_long_page_join_up(web, scrape):
    url = web.add(Article("Log", "\n".join(f"Ship {n} left the port at dawn." for n in range(20))))
    parts, offset = [], 0
    while offset is not None:
        page = scrape(url, max_chars=200, offset=offset)
        parts.append(page["markdown"])
        offset = page["next_offset"]
    assert "".join(parts) == scrape(url)["markdown"]
    assert all(len(part) <= 200 and part.startswith("Ship") for part in parts)
    assert scrape(url, offset=9999).startswith("invalid_request: offset")


RULES = (
    "User-agent: *\nDisallow: /\n\nUser-agent: News-Tools\nDisallow: /a\n"
    "Allow: /a/open\nDisallow: /*.x$"
)


@pytest.mark.parametrize(
    ("robots", "path", "allowed"),
    [
        (Reply(RULES), "/b", True),
        (Reply(RULES), "/a/shut", False),
        (Reply(RULES), "/a/open", True),
        (Reply(RULES), "/b/c.x", False),
        (Reply("\ufeffUser-agent: *\nDisallow: /"), "/b", False),
        (Reply("User-agent: reader\nDisallow: /"), "/b", True),
        (Reply("User-agent: *\nDisallow: /", 403), "/b", True),
        (Reply(status=503), "/b", False),
    ],
)
def test_robots_txt_is_obeyed_at_every_hop(web, scrape, robots, path, allowed):
    web.route("/robots.txt", robots, publisher="Strict")
    url = web.route(path, Reply("The port closed.", headers=TEXT), publisher="Strict")
    result = scrape(web.route("/moved", Reply(status=302, headers={"Location": url})))
    assert (web.hits(url) == 1) is allowed
    assert ("robots_forbidden: " in result) is not allowed


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Reply(status=404), "http_error"),
        (Reply(status=402), "paywalled"),
        (Reply(status=503, headers={"cf-mitigated": "challenge"}), "unreadable"),
        (Reply(b"\x89PNG\x00", headers={"Content-Type": "image/png"}), "unreadable"),
        (Reply(b"%PDF-1.7 cut off"), "unreadable"),
        (Reply(""), "unreadable"),
    ],
)
def test_what_cannot_be_read_is_an_error_with_a_code(web, scrape, reply, code):
    assert scrape(web.route("/page", reply)).startswith(f"{code}: ")


def test_a_pdf_is_read_with_its_details(web, scrape):
    sentence = "The port closed on Monday and thirty ships waited outside the harbour for a berth. "
    source = (
        '#set document(title: "Report", author: "Port desk", '
        "date: datetime(year: 2020, month: 3, day: 3))\n"
    )
    pdf = typst.compile((source + sentence * 3).encode(), ignore_system_fonts=True)
    page = scrape(web.route("/report", Reply(pdf, headers={"Content-Type": "application/pdf"})))
    assert (page["title"], page["authors"], page["language"]) == ("Report", ["Port desk"], "en")
    assert (page["published"][:10], page["markdown"]) == ("2020-03-03", (sentence * 3).strip())


async def test_a_refusal_names_the_setting_behind_it(web, tools):
    loop = web.route("/loop", Reply(status=302, headers={"Location": "/loop"}))
    inner = web.add(Article("Private", "Not for strangers."))
    async with tools(allow_networks=["127.0.0.1/32"], max_page_bytes=1000) as client:
        assert "NEWS_TOOLS_ALLOW_NETWORKS" in await client.scrape(inner)
        assert "NEWS_TOOLS_MAX_REDIRECTS" in await client.scrape(loop)
        assert "NEWS_TOOLS_MAX_PAGE_BYTES" in await client.scrape(
            web.route("/big", Reply("a" * 1001))
        )
    assert {request.host for request in web.requests} == {"127.0.0.1"}


async def test_a_public_host_gets_few_requests_at_once_and_an_allowed_one_any(web, tools):
    # The scripted web plays the proxy, so that a public name never leaves this machine.
    inside, most, together = [], [], threading.Barrier(6)

    def slow(request):
        inside.append(request)
        most.append(len(inside))
        threading.Event().wait(0.1)
        inside.pop()
        return Reply("Read.", headers=TEXT)

    web.route("/slow", slow)
    own = web.route("/own", lambda _: Reply(f"Read {together.wait(20)}.", headers=TEXT))
    async with tools(proxy=web.url, requests_per_host=2) as client:
        for url in ("http://example.com/slow", own):
            pages = await asyncio.gather(*(client.scrape(f"{url}?n={n}") for n in range(6)))
            assert [page["read"] for page in pages] == ["full"] * 6
    assert max(most) <= 2
