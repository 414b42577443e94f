import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import types

from news_agent.tools import results
from news_common.text import is_storable

A, B = "https://one.example/a", "https://two.example/b_(c)"
ARTICLES = [
    {"title": "Port shut", "url": A, "description": "A storm hit."},
    {"title": "Rail busy", "link": B, "content": "Freight moved."},
]


def reply(*texts, data=None, error=False):
    content = [types.TextContent.model_construct(type="text", text=text) for text in texts]
    return types.CallToolResult(content=content, structuredContent=data, isError=error)


def search(result):
    return results.search_result(result, "get_latest_news", 8).documents


@pytest.mark.parametrize(
    "result",
    [
        reply(data={"result": ARTICLES}),
        reply(data={"result": json.dumps({"results": ARTICLES})}),
        reply(json.dumps({"articles": ARTICLES})),
        reply(repr({"results": ARTICLES})),
        reply(*map(json.dumps, ARTICLES)),
        reply(f"Port shut\n{A}\nA storm hit.", f"Rail busy\n{B}\nFreight moved."),
        reply(f"Port shut\n{A}\nA storm hit.\nRail busy\n{B}\nFreight moved."),
        reply(f"Results:\n1. [Port shut]({A}): A storm hit.\n2. [Rail busy]({B}): Freight moved."),
        reply(f"Port shut - {A}\n\nA storm hit.\n\nRail busy ({B})\n\nFreight moved."),
        reply(f"## Port shut\n\nA storm hit.\n\n{A}\n\n## Rail busy\n\nFreight moved.\n\n{B}"),
        reply(
            f"**Title:** Port shut\r\nContent: A storm hit.\r\nSource: {A}\r\n---\r\n"
            f"**Title:** Rail busy\r\nContent: Freight moved.\r\nSource: {B}"
        ),
    ],
)
def test_articles_are_found_in_the_usual_layouts(result):
    assert [(d.source.title, d.source.url, d.text) for d in search(result)] == [
        ("Port shut", A, "A storm hit."),
        ("Rail busy", B, "Freight moved."),
    ]


def test_dates_and_publishers_are_read_from_text():
    text = f"Title: Shut\nSource: Harbour Times\nDate: Mon, 04 Mar 2024 10:00:00 +0100\nURL: {A}"
    (found,) = search(reply(text))
    assert found.source.publisher == "Harbour Times"
    assert found.source.published == datetime(2024, 3, 4, 9, tzinfo=UTC)


def test_news_without_links_is_cited_to_the_tool():
    (found,) = search(reply("Failed talks keep the port of Veldmar shut."))
    assert (found.source.url, found.source.publisher) == (None, "get_latest_news")


@pytest.mark.parametrize(
    "result", [reply(), reply("No recent news found."), reply("[]"), reply(data={"articles": []})]
)
def test_finding_nothing_is_not_a_failure(result):
    assert search(result) == []


@pytest.mark.parametrize(
    "result",
    [
        reply("Error executing tool get_latest_news: search_unavailable: Quota spent", error=True),
        reply(f"Error: Quota spent, see {A}"),
        reply("An error occurred: Quota spent"),
        reply("Failed to fetch news: Quota spent"),
        reply('{"error": "Quota spent"}'),
    ],
)
def test_a_failure_is_not_taken_for_news(result):
    with pytest.raises(results.ToolError, match="Quota spent"):
        search(result)


def test_results_are_cleaned_and_bounded():
    urls = ["javascript:alert(1)", "ftp://a.example", "https://u:p@a.example", "https://[", 7]
    untidy = {
        "url": A + '?q="> x',
        "title": "A\x00\n\ud800" + "t" * 9000,
        "snippet": "s" * 99_000,
        "published": "0001-01-01T00:00:00+14:00",
        "credibility": ["high"],
    }
    articles = [*({"url": url} for url in urls), None, untidy, *[{"url": B}] * 500]

    first, *rest = search(reply(data={"articles": articles}))

    assert first.source.url == A + "?q=%22%3E%20x"
    assert first.source.title.startswith("A \ufffdt")
    assert (len(first.source.title), len(first.text), len(rest)) == (300, 4000, 7)
    assert (first.source.published, first.source.credibility) == (None, "unverified")


def test_a_private_result_without_titles_is_kept_whole():
    text = json.dumps([{"port": "Veldmar", "text": "shut", "days": 18}])
    (whole,) = results.private_documents(reply(text), "ledger__rows", "ports")
    assert (whole.text, whole.source.title, whole.private) == (text, "ledger__rows: ports", True)


def test_a_private_record_keeps_the_fields_beside_its_text():
    record = {"title": "Veldmar", "text": "Shut.", "days_of_stock": 18}
    (found,) = results.private_documents(reply(data=record), "ledger__rows", "")
    assert (found.source.title, found.text) == ("Veldmar", "Shut.\n\ndays_of_stock: 18")


_TEXT = st.lists(
    st.sampled_from([A, "http://", "Title: ", "URL: ", "1. ", "[t](", "\n\n", *"\n )\x00\ud800x"])
).map("".join)
_KEYS = st.sampled_from("articles result url title text links kind failures date source".split())
_DATA = st.recursive(
    st.none() | st.integers() | _TEXT | st.just("listing"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(_TEXT | _DATA.map(json.dumps))
def test_any_result_gives_storable_documents_or_a_tool_error(text):
    documents = results.private_documents(reply(text), "tool", "")
    with suppress(results.ToolError):
        documents += search(reply(text))
    with suppress(results.ToolError):
        documents.append(results.page(reply(text), "tool", A, 100))
    for document in documents:
        assert is_storable(document.model_dump_json() + document.text)
        assert (document.source.url or A).startswith("http")
