"""Reading: the story, its details, and what only looks like one."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_tools.errors import ToolError
from mcp_tools.pages.parse import parse_page
from tests.support.web import Reply

FIRST = "Dockworkers at Port Halvern stopped work on Monday, closing all four of its terminals."
SECOND = "The port authority said that thirty-one ships were waiting outside the harbour by noon."
STORY = f"<article><h1>Dockers stop work</h1><p>{FIRST}</p><p>{SECOND}</p></article>"
NAV = '<nav><a href="/">Home</a><a href="/world">World news and analysis every day</a></nav>'
CONSENT = "<p>We and our partners use cookies to personalise ads and to measure how they do.</p>"
LOCKED = {"@type": "NewsArticle", "isAccessibleForFree": "False", "articleBody": SECOND}


def cards(count=6, summary=FIRST):
    return "".join(
        f'<div><h2><a href="/s/{n}?utm_id=1">Harbour story number {n} [live]</a></h2>'
        f'<time datetime="2020-03-0{n + 1}">Then</time><p>{summary}</p></div>'
        for n in range(count)
    )


def linked_data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.fixture
def read(web, scrape):
    def read_html(body, head="", path="/news/page"):
        html = f"<html><head>{head}</head><body>{NAV}{body}</body></html>"
        return scrape(web.route(path, Reply(html)))

    return read_html


def test_the_story_keeps_its_structure_and_loses_what_surrounds_it(read):
    page = read(
        f'<div class="cookie-notice">{CONSENT * 5}</div><div class="layout sidebar-right"><article>'
        f'<h1>Dockers stop work</h1><p class="byline">By the port desk</p><p>{FIRST}</p>'
        "<figure><img><figcaption>Cranes stand idle at the port on Monday.</figcaption></figure>"
        '<p>Read more: <a href="/x">Ferries keep running through the strike</a></p>'
        '<p>Advertisement</p><p style="display:none">Words that no reader sees.</p>'
        '<h2>What they want</h2><p>The <a href="/u">union</a> asks for <b>9</b>%.</p>'
        "<ol><li>More pay</li><li>Fewer cranes<ul><li>Ten at most</li></ul></li></ol>"
        "<blockquote><p>We will stay out.</p></blockquote>"
        "<table><tr><th></th><th>Ships</th></tr><tr><td>Monday</td><td>31</td></tr></table>"
        f"<p>{SECOND}</p><div>{cards(3)}</div></article><aside><p>{SECOND}</p></aside></div>"
        f'<section id="comments">{f"<p>{SECOND}</p>" * 20}</section>'
    )
    assert page["markdown"].split("\n\n") == [
        FIRST,
        "## What they want",
        "The union asks for 9%.",
        "1. More pay\n2. Fewer cranes\n  - Ten at most",
        "> We will stay out.",
        "|  | Ships |\n| --- | --- |\n| Monday | 31 |",
        SECOND,
    ]


@pytest.mark.parametrize(
    "body",
    [
        (
            f'<form><table><tr><td><a href="/">Home</a></td><td>{FIRST}<br><br>'
            f"{SECOND}</td></tr></table></form>"
        ),
        (
            f'<div class="part"><p>{FIRST}</p></div><div class="ad">Buy</div>'
            f'<div class="part"><p>{SECOND}</p></div>'
        ),
        f'<div hidden id="S:1">{STORY}</div>',
        f'<div style="display:none">{STORY}</div>',
        f"<header>{STORY}",
        (
            f"{STORY}<noscript><p>Please enable JavaScript to comment.</p>"
            f"</noscript><aside>{cards(9)}</aside>"
        ),
        "<div>" * 600 + STORY,
    ],
    ids=["table", "parts", "streamed", "faded in", "unclosed", "teasers", "deep"],
)
def test_the_story_is_found_in_any_layout(read, body):
    assert read(body)["markdown"] == f"{FIRST}\n\n{SECOND}"


@pytest.mark.parametrize(
    ("text", "codec", "header", "meta"),
    [
        ("Le café a fermé — « c’est fini ».", "cp1252", "iso-8859-1", ""),
        ("Le café a fermé à midi, déclare le maire.", "cp1252", "", ""),
        ("Le café a fermé.", "utf-8", "utf-8", "iso-8859-1"),
        ("Le café a fermé.", "utf-16", "utf-8", ""),
        ("Le café a fermé.", "utf-8", "hex", "utf-16"),
        ("港湾労働者がストライキを始めた。", "shift_jis", "", "Shift_JIS"),
        ("码头工人开始罢工，镕炉停了。", "gbk", "gb2312", ""),
        ("Портовые рабочие начали забастовку в понедельник, и порт закрылся.", "cp1251", "", ""),
    ],
)
def test_any_common_encoding_is_read(web, scrape, text, codec, header, meta):
    html = f'<html><meta charset="{meta}"><p>{text}</p></html>'.encode(codec)
    headers = {"Content-Type": f"text/html; charset={header}"}
    assert scrape(web.route("/page", Reply(html, headers=headers)))["markdown"] == text


def test_a_long_gallery_and_the_next_story_lose_to_the_story_asked_for(read):
    more = [f"{FIRST} Ship {number} is among those that wait." for number in range(20)]
    rest = f'<div id="read-more"><p>{"</p><p>".join(more)}</p></div>'
    story = STORY.replace("</article>", f"{rest}</article>")
    others = f"<p>{SECOND}</p>" * 30
    gallery = f'<ul class="gallery">{f"<li>{SECOND}</li>" * 200}</ul>'
    page = read(
        f"<main>{story}<article><h1>Floods close the line</h1>{others}</article></main>{gallery}"
    )
    assert page["markdown"].split("\n\n") == [FIRST, SECOND, *more]


def test_details_come_from_linked_data(read):
    story = {
        "@type": "NewsArticle",
        "datePublished": "2020-03-03T18:00:00+01:00",
        "dateModified": "2020-03-09",
        "author": [{"@id": "#desk"}, "By Port Desk and Night Desk"],
        "publisher": {"name": "Harbour &amp; Coast"},
        "inLanguage": "en-GB",
    }
    graph = linked_data({"@graph": [story, {"@id": "#desk", "name": "Wire Desk"}]})
    page = read(STORY, f"<title>Dockers stop work | Harbour and Coast</title>{graph}")
    assert (page["title"], page["publisher"]) == ("Dockers stop work", "Harbour & Coast")
    assert page["authors"] == ["Wire Desk", "Port Desk", "Night Desk"]
    assert (page["published"], page["language"]) == ("2020-03-03T17:00:00Z", "en")


@pytest.mark.parametrize(
    ("markup", "path", "day"),
    [
        ('<meta property="article:modified_time" content="2020-03-09">', "/a", None),
        ('<meta property="article:published_time" content="2999-03-03">', "/a", None),
        ('<p>Updated <time datetime="2020-03-09">9 March</time></p>', "/a", None),
        ('<aside><time datetime="2020-03-09">9 March</time></aside>', "/a", None),
        (
            "Updated <time>9 March 2020</time> Published <time>3 March 2020</time>",
            "/a",
            "2020-03-03",
        ),
        ('<p class="post-date">Am 3. März 2020, aktualisiert 9. März 2020</p>', "/a", "2020-03-03"),
        ("", "/2020/03/03/a", "2020-03-03"),
    ],
)
def test_the_date_is_of_first_publication_or_unknown(read, markup, path, day):
    assert read(markup + STORY, path=path)["published"] == (day and f"{day}T00:00:00Z")


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (
            f"<h1>Before you go on</h1>{CONSENT}<p>You can change your choices at any time.</p>",
            "consent",
        ),
        (f'<div id="consent">{CONSENT}<button>Accept</button></div><p>Imprint</p>', "consent"),
        ("<p>Wir und unsere Partner verwenden Cookies, um Werbung zu zeigen.</p>", "consent"),
        (
            (
                "<noscript>You need to enable JavaScript to run this app.</noscript>"
                '<div id="root"></div>'
            ),
            "JavaScript",
        ),
        ("<div><p>Please enable JavaScript to continue.</p></div>", "JavaScript"),
        (
            "<h1>Just a moment...</h1><p>Verifying you are human. This may take a few seconds.</p>",
            "bot",
        ),
    ],
)
def test_a_wall_is_unreadable(read, body, kind):
    error = read(body)
    assert error.startswith("unreadable: ")
    assert kind in error


def test_a_story_about_cookies_is_read(read):
    text = (
        "The regulator fined a retailer for cookies that were set without consent. Its banner "
        "said “We and our partners use cookies to improve your visit” and had no way to reject "
        "all cookies."
    )
    assert read(f"<article><h1>Cookie fine</h1><p>{text}</p></article>")["markdown"] == text


@pytest.mark.parametrize(
    ("head", "rest"),
    [
        (linked_data(LOCKED), ""),
        (
            linked_data(LOCKED) + "<style>.rest { display: none }</style>",
            f'<p class="rest">{SECOND}</p>',
        ),
        ("", f"<p>Subscribe now to continue reading.</p><p hidden>{SECOND}</p>"),
    ],
)
def test_a_teaser_is_partial_and_the_paywall_is_not_bypassed(read, head, rest):
    page = read(f"<article><p>{FIRST}</p>{rest}</article>", head)
    assert (page["read"], page["markdown"]) == ("partial", FIRST)


@pytest.mark.parametrize("path", ["/", "/world"])
@pytest.mark.parametrize("summary", ["", FIRST, FIRST * 5])
def test_a_front_or_section_page_is_its_linked_headlines(web, read, path, summary):
    head = '<meta property="og:type" content="article">'
    page = read(f"<h1>World</h1><main>{cards(summary=summary)}</main>", head, path)
    assert (page["kind"], page["published"], len(page["links"])) == ("listing", None, 6)
    assert page["links"][0] == {"title": "Harbour story number 0 [live]", "url": f"{web.url}/s/0"}
    assert page["markdown"].startswith(f"- [Harbour story number 0 \\[live\\]]({web.url}/s/0)\n")


PIECES = ["<p>", "</p>", "<table>", "<tr>", "<td>", "<ul>", "<li>", "<pre>", "<h1>", "<br>",
          "<time>", "<a href='//['>", "<span class=caption>", "<base href=x>", "\x00", "&#0;",
          FIRST, linked_data([{"@type": "Article", "author": [[1]], "publisher": 2}])]  # fmt: skip


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_broken_markup_gives_text_or_a_plain_refusal(pieces):
    try:
        page = parse_page("".join(pieces).encode(), "https://a.example/a", "text/html", "")
    except ToolError as error:
        assert error.code == "unreadable"
    else:
        assert page["markdown"]
        assert "\x00" not in page["markdown"]
