import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_tools.archive.build import build_index
from mcp_tools.archive.index import ArticleIndex
from mcp_tools.dates import known_date, parse_date
from mcp_tools.query import Query
from news_common.files import ConfigError
from tests.mcp_tools.calls import failures, titles
from tests.support.web import Article

STRIKE = {"title": "Port strike", "text": "The café closed, too.", "date": "2020-03-04"}
MARCH_4 = datetime(2020, 3, 4, tzinfo=UTC)


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def indexed(tmp_path, name, content, query="strike", order=None):
    (tmp_path / "files").mkdir()
    (tmp_path / "index").mkdir()
    (tmp_path / "files" / name).write_bytes(content.encode() if type(content) is str else content)
    build_index(tmp_path / "files", tmp_path / "index", order)
    return [match.entry for match in ArticleIndex(tmp_path / "index").search(Query(query, 5))]


SAVED_FORMS = {
    "a.jsonl": "\ufeff\r\n" + json.dumps({key.upper(): v for key, v in STRIKE.items()}) + "\r\n",
    "a.jsonl.gz": gzip.compress(json.dumps(STRIKE).encode(), mtime=0),
    "a.json": json.dumps({"articles": [STRIKE]}, indent=2),
    "a.csv": 'Headline,Body,Published At\nPort strike,"The café closed, too.","March 4, 2020"\n',
    "b.CSV": (
        "Export;;\r\n;;\r\nDATE;Title;Text\r\n"
        "04.03.2020;Port strike;The café closed, too.\r\n;;\r\n"
    ).encode("cp1252"),
    "c.csv": (
        'title,text,date\nPort strike,"<p>The caf&eacute; closed, <b>too</b>'
        '.</p>",04/03/2020\nB,C,25/03/2020'
    ),
    "a.tsv": "title\ttext\tdate\nPort strike\tThe café closed, too.\t43894\n".encode("utf-16"),
    "a.md": '---\ntitle: "Port strike"\ndate: 2020-03-04\n---\n\nThe café closed, too.\n',
    "2020-03-04-port.md": "# Port strike\n\nThe café closed, too.\n",
    "a.txt": "Title: Port strike\r\nDate: 4 March 2020\r\n\r\nThe café closed, too.",
    "a.html": Article("Port strike", STRIKE["text"], published=MARCH_4).html(),
}
SAVED_FORMS |= {
    f"{name}.gz": gzip.compress(SAVED_FORMS[name].encode()) for name in ("a.txt", "a.html")
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_an_archive_reads_the_same_however_it_was_saved(tmp_path, name):
    [entry] = indexed(tmp_path, name, SAVED_FORMS[name])
    assert (entry.title, entry.text, entry.published) == ("Port strike", STRIKE["text"], MARCH_4)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "title,text,date\nA,B,04/03/2020", "line 2.*NEWS_TOOLS_DATE_ORDER"),
        ("a.csv", "text,date\nA,13/03/2020\nB,03/13/2020\nC,04/03/2020", "line 4.*day first"),
        ("a.csv", "title,text,date\nA,B,March 2020", "line 2: cannot read the date 'March 2020'"),
        ("a.csv", "title,words\nA,B", "needs a column called text"),
        ("a.jsonl", '{"text": "A"}\n{"text": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"words": "A"}', "line 1: no field is called text"),
        ("a.csv", "id,text,Erschienen\n1,B,04.03.2020", "line 2: the column 'Erschienen' holds d"),
        ("a.jsonl", '{"text": "A", "filed_at": 1583280000}', "the column 'filed_at' holds dates"),
        ("a.jsonl", "", "holds no articles"),
    ],
)
def test_an_unclear_archive_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(ConfigError, match=cause):
        indexed(tmp_path, name, content)


@pytest.mark.parametrize(
    "content",
    [
        "text\nThe strike ended.",
        "id;text\n20200304;The strike ended.",
        "text,date,seen\nThe strike ended.,,2020-03-04",
        "id;text\n1;The strike ended.",
        "Summary,\nid,text\n1,The strike ended.",
    ],
)
def test_a_table_needs_only_its_text_column(tmp_path, content):
    [entry] = indexed(tmp_path, "a.csv", content)
    assert entry.text == "The strike ended."


def test_a_document_that_trips_the_parser_is_passed_over_by_name(tmp_path):
    with pytest.raises(ConfigError, match=r"holds no articles.*a\.html: It could not be parsed"):
        indexed(tmp_path, "a.html", '<link rel="canonical" href="https://[site"><p>Closed.</p>')


def test_the_operator_can_settle_the_order_of_dates(tmp_path):
    [entry] = indexed(tmp_path, "a.csv", "title,text,date\nStrike,B,03/04/2020", order="mdy")
    assert entry.published == MARCH_4


def test_scripts_without_spaces_are_searchable(tmp_path):
    content = "title,text\n港,港湾労働者がストライキを始めた。\n天気,明日は晴れ。"
    [entry] = indexed(tmp_path, "a.csv", content, query="労働者")
    assert entry.text == "港湾労働者がストライキを始めた。"


@pytest.mark.parametrize(
    "text",
    [
        "Tue, 03 Mar 2020 19:00:00 EST",
        "4 Mar 2020 02:00 GMT+2",
        "Wed, 04 Mar 2020 08:00:00 SGT",
        "Wed, 04 Mar 2020 05:30:00 IST",
        "mer., 04 mars 2020",
        "Mi, 04 Mär 2020 01:00:00 +0100",
        "2020-03-04 00:00:00+00",
        "20200304T000000Z",
        "4. März 2020",
        "4 de marzo de 2020",
        "2020年3月4日",
        "2020/03/04",
        "20200304",
        "04-Mar-20",
        "1583280000",
        "1583280000000",
    ],
)
def test_dates_are_read_in_their_common_spellings(text):
    assert parse_date(text) == MARCH_4


def test_a_time_in_an_unknown_zone_is_unknown():
    assert known_date("Wed, 04 Mar 2020 08:00:00 XYZT") is None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"0139-/.:+TZ ", "2020", "Mar", "GMT", "99999"]), max_size=12))
def test_a_date_from_the_web_is_in_the_past_or_unknown(parts):
    date = known_date("".join(parts))
    assert date is None or date.date() <= datetime.now(UTC).date()


async def test_archive_articles_are_found_by_their_best_part_and_read_offline(web, tools, tmp_path):
    long = "Trains ran as usual on the coast. " * 40 + "The mediator met the dockers. It rained."
    talks = {"title": "Talks", "text": long, "source": "Our desk"}
    linked = STRIKE | {"url": "https://gone.example/a?utm_id=1", "author": "The port desk"}
    archive = write(tmp_path / "a.jsonl", linked, talks)
    async with tools(providers=["archive"], archive=archive) as client:
        [hit] = (await client.search("mediators"))["articles"]
        assert "The mediator met the dockers." in hit["snippet"]
        assert hit["snippet"].startswith(("Trains", "The mediator"))
        page = await client.scrape(hit["url"])
        assert (page["markdown"], page["publisher"]) == (long, "Our desk")
        assert (await client.scrape("http://www.gone.example/a"))["authors"] == ["The port desk"]

        both = "strike talks"
        assert titles(await client.search(both, start_date="2020-03-05")) == ["Talks"]
        assert len(titles(await client.search(both, days=1, end_date="2020-03-04"))) == 2
        assert titles(await client.search(both, include_domains="gone.example")) == ["Port strike"]
        assert titles(await client.search(both, exclude_domains="gone.example")) == ["Talks"]

        write(archive, talks | {"text": "The mediator left."})
        assert titles(await client.search("strike")) == []
        assert (await client.scrape(hit["url"]))["markdown"] == "The mediator left."

        archive.write_text("{broken")
        result = await client.search("mediator")
        assert (titles(result), failures(result)) == (["Talks"], [("archive", "misconfigured")])
    assert web.requests == []
    assert len(list(tmp_path.glob("cache/archives/*/*"))) == 1


@pytest.mark.parametrize("damaged", ["*", "meta.json", "*.store", "*.val"])
async def test_a_damaged_index_or_cache_is_rebuilt(web, tools, tmp_path, damaged):
    archive = write(tmp_path / "a.jsonl", STRIKE)
    url = web.add(Article("Log", "A ship left the port at dawn.\n" * 3 + "It rained. " * 4000))
    for run in range(3):
        async with tools(providers=["archive"], archive=archive, cached=True) as client:
            result = await client.search("strike")
            assert (titles(result), failures(result)) == (["Port strike"], [])
            assert (await client.scrape(url))["title"] == "Log"
        if run == 0:
            files = [path for path in (tmp_path / "cache").rglob(damaged) if path.is_file()]
            assert files
            for path in files:
                path.write_bytes(b"?" * path.stat().st_size)
    assert web.hits(url) == (2 if damaged in ("*", "*.val") else 1)


async def test_the_archive_is_searched_beside_the_web_and_weak_matches_come_last(
    web, tools, tmp_path
):
    for number in (1, 2):
        web.add(Article(f"Port strike, day {number}", "Dockers stayed out."))
    archive = write(tmp_path / "a.jsonl", STRIKE, {"title": "Port wine", "text": "A fine year."})
    async with tools(providers=["archive", "tavily"], archive=archive) as client:
        result = await client.search("dockers port strike")
    assert titles(result) == [
        "Port strike",
        "Port strike, day 1",
        "Port strike, day 2",
        "Port wine",
    ]


async def test_the_demo_is_recent_labelled_as_fiction_and_never_cached(web, tools, tmp_path):
    async with tools(providers=["demo"], cached=True) as client:
        articles = (await client.search("Port Halvern strike", days=1))["articles"]
        pages = [await client.scrape(article["url"]) for article in articles]
    assert all(page["publisher"].endswith("(fictional)") for page in pages)
    assert sum("About 2,400 dockworkers" in page["markdown"] for page in pages) == 3
    assert sum("million crowns a day" in page["markdown"] for page in pages) == 2
    assert not any(
        b"Halvern" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )
