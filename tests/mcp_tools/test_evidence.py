"""A page is read as a person sees it, since a checked quotation rests on that."""

import pytest

from tests.mcp_tools.test_extraction import FIRST, NAV, SECOND, STORY, cards, linked_data
from tests.support.web import Reply


@pytest.fixture
def read(web, scrape):
    def read_html(body, head=""):
        html = f"<html><head>{head}</head><body>{NAV}{body}</body></html>"
        return scrape(web.route("/news/page", Reply(html)))

    return read_html


def within_story(markup):
    return STORY.replace(f"<p>{SECOND}", f"{markup}<p>{SECOND}")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<del>300</del> <ins>30</ins>", "30"),
        ("<s>300</s> <strike>200</strike> 30", "30"),
        ('<span style="color: red; text-decoration: line-through">300</span> 30', "30"),
        ('<style>b, .was {text-decoration: line-through}</style><i class="was">300</i> 30', "30"),
        ('<style>.was:hover {text-decoration: line-through}</style><i class="was">30</i>', "30"),
        ("5<sup>3</sup>", "5³"),
        ("10<sup>-6</sup>", "10⁻⁶"),
        ("2<sup>1.5</sup>", "2^(1.5)"),
        ("120<sup>1</sup>", "120¹"),
        ('120<sup><a href="#note">1</a></sup>', "120"),
        ('120<a href="#note"><sup>1</sup></a>', "120"),
        ("120<sup>[1]</sup>", "120"),
        ("2<sup>1</sup>/<sub>4</sub>", "2 1/4"),
        ("21<sup>st</sup> CO<sub>2</sub>", "21st CO2"),
        ('<time datetime="2020-03-03">3 March</time>', "3 March"),
        ("thir&shy;ty", "thirty"),
    ],
)
def test_a_value_is_the_one_that_a_reader_sees(read, markup, text):
    page = read(within_story(f"<p>Officials gave {markup} as the figure.</p>"))
    assert page["markdown"].split("\n\n") == [
        FIRST,
        f"Officials gave {text} as the figure.",
        SECOND,
    ]


def test_merged_and_struck_cells_stay_in_their_columns(read):
    page = read(
        within_story(
            '<table><tr><th>Port</th><th colspan="2">Ships</th></tr>'
            '<tr><td rowspan="2">North</td><td>31</td><td rowspan="2">4</td></tr>'
            "<tr><td>28</td></tr><tr><td>South</td><td><del>9</del></td><td>7</td></tr></table>"
        )
    )
    assert page["markdown"].split("\n\n")[1].splitlines() == [
        "| Port | Ships | Ships |",
        "| --- | --- | --- |",
        "| North | 31 | 4 |",
        "| North | 28 | 4 |",
        "| South |  | 7 |",
    ]


@pytest.mark.parametrize("head", ["", linked_data({"@type": "LiveBlogPosting"})])
@pytest.mark.parametrize(
    ("post", "when"),
    [
        (
            '<article><header><time datetime="2020-03-03T{0}:00+01:00">Today</time></header>'
            '<div class="post-content"><p>{1}</p></div></article>',
            "2020-03-03 {} UTC+01:00",
        ),
        ('<div class="update"><span class="timestamp">{0}</span><p>{1}</p></div>', "{}"),
        ("<li><time>{0}</time><p>{1}</p></li>", "{}"),
        ("<time>{0}</time><p>{1}</p>", "{}"),
    ],
)
def test_each_post_of_a_live_blog_keeps_its_time(read, head, post, when):
    tolls = {"15:40": 19, "12:05": 12, "09:15": 3}
    texts = {at: f"Officials now say that {n} people died in the flood." for at, n in tolls.items()}
    posts = "".join(post.format(at, text) for at, text in texts.items())
    page = read(f"<main><h1>Flood: live</h1><p>{FIRST}</p><div>{posts}</div></main>", head)
    assert page["markdown"].split("\n\n") == [
        FIRST,
        *(f"({when.format(at)}) {text}" for at, text in texts.items()),
    ]


@pytest.mark.parametrize("level", ["h1", "h2"])
def test_a_second_article_is_left_out_however_long(read, level):
    paragraphs = "".join(f"<p>The river rose by {n} metres in the night.</p>" for n in range(30))
    second = f"<article><{level}>Floods close the line</{level}>{paragraphs}</article>"
    assert read(f"<main>{STORY}{second}</main>")["markdown"] == f"{FIRST}\n\n{SECOND}"


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>World</h1>{cards(3).replace('div>', 'article>')}",
        f"<article><h1>World</h1><p>The latest from abroad.</p>{cards(4)}</article>",
        f'<article><h1><a href="/lead">Lead story</a></h1><p>{FIRST * 4}</p></article>{cards()}',
        f"<h1>World</h1>{cards(5).replace('<div>', '').replace('</div>', '')}",
    ],
)
def test_headlines_with_summaries_are_a_listing(read, body):
    assert read(f"<main>{body}</main>")["kind"] == "listing"


@pytest.mark.parametrize("box", ["article", "div"])
def test_a_short_story_above_other_headlines_is_no_listing(read, box):
    page = read(STORY.replace("article", box) + f"<section>{cards(4, 'More soon.')}</section>")
    assert page["markdown"].startswith(f"{FIRST}\n\n{SECOND}")


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("Access Denied", "Your request was stopped by our security service. Reference 18.2f."),
        ("404 - Page not found | Harbour Times", "Try the search box, or go to our front page."),
        ("Harbour Times", "Sorry, the page you were looking for has moved or no longer exists."),
        ("Seite nicht gefunden", "Bitte prüfen Sie die Adresse und versuchen Sie es erneut."),
        ("Security check", "One more step is needed before you can go on to this site."),
    ],
)
def test_an_error_notice_with_status_200_is_unreadable(read, heading, text):
    assert read(f"<h1>{heading}</h1><p>{text}</p>").startswith("unreadable: ")


@pytest.mark.parametrize("heading", ["Access denied to aid convoy", "Missing sailor not found"])
def test_a_story_that_is_headed_like_an_error_is_read(read, heading):
    assert read(f"<h1>{heading}</h1><p>{FIRST}</p>")["markdown"] == FIRST


def test_a_refresh_is_followed_as_a_redirect_is(web, read):
    def refresh(content, body="<p>This story has moved to a new address.</p>"):
        return read(body, f'<meta http-equiv="Refresh" content="{content}">')

    url = web.route("/news/new", Reply(STORY))
    assert refresh("5; URL='new'")["url"] == url
    assert refresh("600; url=new", STORY)["url"] == f"{web.url}/news/page"
    assert refresh("0;url=file:///notes.txt").startswith("invalid_url: ")
    web.route("/back", Reply('<meta http-equiv="refresh" content="0;/news/page">'))
    assert refresh("0;/back").startswith("too_many_redirects: ")


async def test_a_refresh_passes_the_address_guard(web, tools):
    inner = web.route("/inner", Reply(STORY), publisher="Intranet")
    stub = web.route("/stub", Reply(f'<meta http-equiv="refresh" content="0; url={inner}">'))
    async with tools(allow_networks=["127.0.0.1/32"]) as client:
        assert (await client.scrape(stub)).startswith("blocked_address: ")
    assert web.hits(inner) == 0


def test_an_article_comes_with_the_links_in_its_own_text(web, read):
    cited = '<p>It cites <a href="/report?utm_id=1">the audit</a> and <a href="#x">a note</a>.</p>'
    page = read(within_story(cited) + f"<aside>{cards(3)}</aside>")
    assert page["links"] == [{"title": "the audit", "url": f"{web.url}/report"}]
