"""Tool results as documents. Ours are structured; other servers name things their own way."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, get_args

from mcp import types

from news_agent.contract.answers import Credibility, Read, Source
from news_agent.retrieval.documents import Document, Headline, Link
from news_agent.tools import plain_results
from news_agent.tools.untrusted import body, data_of, first, line, moment, text_of, web_url
from news_common.domains import site_of

_MAX_TITLE, _MAX_NAME, _MAX_MESSAGE = 300, 100, 500
_MAX_SNIPPET, _MAX_PRIVATE_TEXT = 4000, 50_000
_MAX_ITEMS, _MAX_PRIVATE_DOCUMENTS = 100, 20
_MAX_LINKS = 25
_LISTS = ("articles", "results", "news", "items", "documents", "data")
_URLS = ("url", "link", "href")
_TEXTS = ("markdown", "text", "content", "body", "snippet", "description", "summary")
_DATES = ("published", "published_date", "published_at", "publishedAt", "publishedDate", "date")


class ToolError(Exception):
    """The tool ran and failed. The message is its own, cleaned."""


@dataclass(frozen=True)
class ProviderFailure:
    provider: str
    code: str
    message: str


@dataclass(frozen=True)
class SearchResult:
    documents: list[Document]
    failures: list[ProviderFailure]


def search_result(result: types.CallToolResult, tool: str, limit: int) -> SearchResult:
    data = _data(result)
    if isinstance(data, str):
        text = body(data, _MAX_PRIVATE_TEXT)
        if plain_results.reports_failure(text):
            raise ToolError(line(text, _MAX_MESSAGE))
        items: list[Any] | None = plain_results.articles_in(text)
        if not items and not plain_results.reports_nothing(text):
            # News with no link can still be cited, as the tool's word.
            source = _source({}, url=None, read="snippet", origin=tool)
            return SearchResult([Document(source=source, text=text)], [])
    elif (items := _items(data)) is None:
        raise ToolError("Its reply has no list of articles.")
    documents = []
    for item in items or ():
        if url := web_url(first(item, *_URLS)):
            origin = line(item.get("provider"), _MAX_NAME) or tool
            source = _source(item, url=url, read="snippet", origin=origin)
            text = body(first(item, "snippet", *_TEXTS), _MAX_SNIPPET)
            documents.append(Document(source=source, text=text))
    failures = [
        ProviderFailure(
            line(failure.get("provider"), _MAX_NAME),
            line(failure.get("code"), _MAX_NAME),
            line(failure.get("message"), _MAX_MESSAGE),
        )
        for failure in _records(data.get("failures") if isinstance(data, dict) else None)
    ]
    return SearchResult(documents[:limit], failures)


def page(result: types.CallToolResult, tool: str, url: str, max_chars: int) -> Document:
    data = _data(result)
    if isinstance(data, str):
        if plain_results.reports_failure(data):
            raise ToolError(line(data, _MAX_MESSAGE))
        heading = data.lstrip()[: _MAX_TITLE + 2].partition("\n")[0]
        data = {"text": data, "title": heading[2:] if heading.startswith("# ") else ""}
    fields = next(iter(_items(data) or ()), data if isinstance(data, dict) else {})
    text = body(first(fields, *_TEXTS, "raw_content"), max_chars)
    links = [
        Link(text=title, url=address)
        for link in _records(fields.get("links"))
        if (title := line(link.get("title"), _MAX_TITLE)) and (address := web_url(link.get("url")))
    ]
    is_listing = fields.get("kind") == "listing"
    if not text and not (is_listing and links):
        raise ToolError("The page has no text.")
    read: Read = "partial" if fields.get("read") == "partial" else "full"
    source = _source(fields, url=web_url(fields.get("url")) or url, read=read, origin=tool)
    if is_listing:
        headlines = [Headline(title=link.text, url=link.url) for link in links]
        return Document(source=source, text=text, headlines=headlines)
    return Document(source=source, text=text, links=links[:_MAX_LINKS])


def private_documents(result: types.CallToolResult, tool: str, asked: str) -> list[Document]:
    """Make a document of each record if all have a title and a text, or else one of the whole."""
    _raise_for_error(result)
    data = data_of(result)
    if not data or data in [{name: []} for name in _LISTS]:
        return []
    records = _items(data) or _records([data])
    if not records or not all(record.get("title") and _text(record) for record in records):
        whole = "\n\n".join(text_of(result)) or json.dumps(data, ensure_ascii=False)
        records = [{"title": f"{tool}: {asked}" if asked else tool, "text": whole}]
    return [
        Document(
            source=_source(record, url=web_url(first(record, *_URLS)), read="full", origin=tool),
            text=_with_other_fields(record),
            private=True,
        ).with_source(credibility="unverified")
        for record in records[:_MAX_PRIVATE_DOCUMENTS]
    ]


def _text(record: Mapping[str, Any]) -> str:
    return body(first(record, *_TEXTS), _MAX_PRIVATE_TEXT)


def _with_other_fields(record: Mapping[str, Any]) -> str:
    shown = {"title", "source", "publisher", *_URLS, next(filter(record.get, _TEXTS))}
    others = [f"{name}: {value}" for name, value in record.items() if name not in shown]
    return body(_text(record) + "\n\n" + "\n".join(others), _MAX_PRIVATE_TEXT)


def _raise_for_error(result: types.CallToolResult) -> None:
    if result.isError:
        message = line(" ".join(text_of(result)), _MAX_MESSAGE)
        if message.startswith("Error executing tool "):
            message = message.partition(": ")[2]
        code, _, sentence = message.partition(": ")
        is_coded = code.islower() and code.isidentifier()
        raise ToolError((sentence if is_coded else message) or "The tool gave no reason.")


def _data(result: types.CallToolResult) -> Any:
    _raise_for_error(result)
    data = data_of(result)
    if isinstance(data, dict) and data.get("error") and not first(data, *_LISTS, *_TEXTS):
        raise ToolError(line(str(data["error"]), _MAX_MESSAGE))
    return data


def _items(data: Any) -> list[dict[str, Any]] | None:
    if isinstance(data, dict):
        lists = [data[name] for name in _LISTS if isinstance(data.get(name), list)]
        data = lists[0] if lists else [data] if first(data, *_URLS) else None
    return _records(data) if isinstance(data, list) else None


def _records(value: object) -> list[dict[str, Any]]:
    items = value[:_MAX_ITEMS] if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def _source(fields: Mapping[str, Any], *, url: str | None, read: Read, origin: str) -> Source:
    publisher = first(fields, "publisher", "source")
    if isinstance(publisher, dict):
        publisher = publisher.get("name")
    publisher = line(publisher, _MAX_NAME) or (site_of(url) if url else origin)
    credibility = fields.get("credibility", "")
    return Source(
        id=0,
        url=url,
        title=line(first(fields, "title", "headline"), _MAX_TITLE) or publisher,
        publisher=publisher,
        published=moment(first(fields, *_DATES)),
        credibility=credibility if credibility in get_args(Credibility) else "unverified",
        read=read,
        story="",
        origin=origin,
        retrieved_at=datetime.now(UTC),
    )
