import pytest

from mcp_tools.feeds.lists import feed_urls
from mcp_tools.records import SearchArguments
from mcp_tools.settings import Settings
from mcp_tools.tools import open_tools
from news_common.files import ConfigError
from tests.mcp_tools.calls import failures, titles
from tests.support.web import Reply

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Strike talks</title>
<link rel="alternate" href="/talks"/><summary>Both sides met.</summary>
<published>2020-03-04T10:00:00Z</published><updated>2020-03-09T10:00:00Z</updated></entry>
<entry><title>Strike at no address</title><link href="https://[site]/strike"/></entry></feed>"""


def rss(title="Port strike", date="Tue, 03 Mar 2020 17:00:00 GMT", prolog=""):
    return (
        f'{prolog}<rss version="2.0"><channel><item><title>{title}</title>'
        f"<link>https://a.example/1?utm_source=rss</link><pubDate>{date}</pubDate>"
        "<description>"
        "&lt;p&gt;The café closed.&lt;/p&gt;&lt;p&gt;Ships wait.&lt;/p&gt;</description>"
        "</item></channel></rss>"
    )


def feed(body):
    return Reply(body, headers={"Content-Type": "application/xml"})


async def test_feeds_are_searched_together_and_a_broken_one_is_reported(web, tools):
    latin = rss(prolog='\r\n<?xml version="1.0" encoding="iso-8859-1"?>\r\n').encode("latin-1")
    urls = [
        web.route("/rss", feed(latin)),
        web.route("/atom", feed("\ufeff" + ATOM)),
        web.route("/page", Reply("<html><p>Hello</p></html>")) + "?token=secret",
    ]
    async with tools(providers=["feeds"], feeds=urls, allow_networks=[], cached=True) as client:
        result = await client.search()
        assert titles(await client.search("latest news")) == ["Strike talks", "Port strike"]
    assert [(a["url"], a["published"], a["snippet"]) for a in result["articles"]] == [
        ("https://a.example/1", "2020-03-03T17:00:00Z", "The café closed. Ships wait."),
        (f"{web.url}/talks", "2020-03-04T10:00:00Z", "Both sides met."),
    ]
    assert [f["message"] for f in result["failures"]] == [
        f"{web.url}/page: It is not an RSS or Atom feed."
    ]
    assert (web.hits("/rss"), web.hits("/page")) == (1, 2)


async def test_items_that_share_a_link_are_all_kept(web, tools):
    items = "".join(
        f"<item><title>Strike, day {day}</title><link>https://a.example/live#{day}</link>"
        f"<description>{day} ships wait.</description><pubDate>2020-03-0{day}</pubDate></item>"
        for day in (3, 2, 1, 1)
    )
    url = web.route("/rss", feed(f'<rss version="2.0"><channel>{items}</channel></rss>'))
    async with tools(providers=["feeds"], feeds=[url]) as client:
        pages = [await client.scrape(hit["url"]) for hit in (await client.search())["articles"]]
    assert sorted((page["published"][:10], page["markdown"]) for page in pages) == [
        (f"2020-03-0{day}", f"{day} ships wait.") for day in (1, 2, 3)
    ]


async def test_a_changed_feed_is_noticed_and_nothing_doubtful_is_guessed(web, tools):
    url = web.route("/rss", feed(rss(date="04/03/2020")))
    async with tools(providers=["feeds"], feeds=[url]) as client:
        result = await client.search()
        assert (result["articles"][0]["published"], failures(result)) == (None, [])

        web.route(
            "/rss", feed(rss("Strike &own;", prolog='<!DOCTYPE r [\n<!ENTITY own "grown">\n]>'))
        )
        [title] = titles(await client.search())
        assert title.startswith("Strike")
        assert "grown" not in title

        web.route("/rss", Reply(status=503))
        assert "feeds (http_error)" in await client.search()


@pytest.mark.parametrize(
    ("date", "note"), [("04/03/2020", "NEWS_TOOLS_DATE_ORDER"), ("soon", "Cannot read the date")]
)
async def test_an_unreadable_date_is_a_note_for_the_operator_and_no_failure(
    web, tmp_path, date, note
):
    url = web.route("/rss", feed(rss(date=date)))
    patient = {"provider_seconds": 60, "parse_seconds": 60}
    settings = Settings(providers=["feeds"], feeds=[url], cache_dir=tmp_path, **patient)
    async with open_tools(settings) as tools:
        assert note in await tools.providers[0].prepare()
        result = await tools.news.search(SearchArguments(query="port strike"))
    assert (len(result.articles), result.failures) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff\r\n<OPML><body><outline text="Q & A">'
        '<Outline XMLURL=" https://a.example/f?a=1&copy=2 "/>'
        "</outline><!-- <outline xmlUrl='https://old.example'/> -->\r\n"
        "<outline type='rss' xmlUrl='feed://b.example/f'/></body></OPML>",
        "My feeds\r\n\r\nhttps://a.example/f?a=1&copy=2\r\n# retired\r\nhttps://b.example/f\r\n",
    ],
)
def test_a_list_of_feeds_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "feeds").write_bytes(text.encode())
    assert feed_urls([str(tmp_path / "feeds")]) == [
        "https://a.example/f?a=1&copy=2",
        "https://b.example/f",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<opml><body></body></opml>", "names no feeds"),
        ('<opml><body><outline xmlUrl="https://a.example"/><outl', "cut off"),
        ('<opml><body>\n<outline type="rss" text="A"/></body></opml>', "line 2"),
    ],
)
def test_an_unusable_list_of_feeds_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "feeds").write_text(text)
    with pytest.raises(ConfigError, match=cause):
        feed_urls([str(tmp_path / "feeds")])


def test_the_starter_list_is_chosen_by_group():
    world, more = feed_urls(["starter"]), feed_urls(["starter", "Starter:Business"])
    assert set(world) < set(more) < set(feed_urls(["starter:all"]))
    assert all(url.startswith("https://") for url in feed_urls(["starter:all"]))
    with pytest.raises(ConfigError, match=r"no group 'moon'\. Choose from world, "):
        feed_urls(["starter:moon"])
