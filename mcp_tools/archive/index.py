"""A full-text index of articles, on disk or in memory."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import tantivy
from tantivy import Filter, Occur

from mcp_tools.words import content_words
from news_common.domains import parent_domains, url_key

if TYPE_CHECKING:
    from mcp_tools.query import Query

FORMAT = 4
"""Raise it when a change here or in the readers makes older indexes wrong."""

# Thai, Japanese, Chinese and Korean are indexed by character, kept apart by this one.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\ud7af]+")
_APART = "\x1f"
_UNDATED = -(2**62)
_MOST_TERMS = 40
# Alone, as in "top news", these name no subject.
_ROUNDUP = frozenset({"top", "main", "major", "breaking", "headlines", "stories"})
_SNIPPET_CHARS = 400
_SENTENCE_END = re.compile(r"[.!?…][\"”’)]?\s+|[。！？\n]\s*")


@dataclass(frozen=True)
class Entry:
    url: str
    title: str
    text: str
    publisher: str = ""
    published: datetime | None = None
    authors: list[str] = field(default_factory=list)
    language: str | None = None


class Match(NamedTuple):
    entry: Entry
    snippet: str
    loose: bool


class ArticleIndex:
    def __init__(self, folder: Path | None = None) -> None:
        schema = tantivy.SchemaBuilder()
        for name in ("title", "text"):
            schema.add_text_field(name, stored=True, tokenizer_name="news", index_option="freq")
        for name in ("key", "domains"):
            schema.add_text_field(name, tokenizer_name="raw", index_option="basic")
        schema.add_integer_field("published", indexed=True, fast=True)
        schema.add_bytes_field("about", stored=True)
        self._schema = schema.build()
        self._analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
            .filter(Filter.remove_long(80))
            .filter(Filter.lowercase())
            .filter(Filter.ascii_fold())
            .filter(Filter.stemmer("english"))
            .build()
        )
        self._index = tantivy.Index(self._schema, str(folder) if folder else None)
        self._index.config_reader("manual")
        self._index.register_tokenizer("news", self._analyzer)

    def __len__(self) -> int:
        return self._index.searcher().num_docs

    def fill(self, entries: Iterable[Entry]) -> "ArticleIndex":
        writer = self._index.writer(num_threads=1)
        for entry in entries:
            document = tantivy.Document(
                title=_spaced(entry.title),
                text=_spaced(entry.text),
                key=url_key(entry.url),
                domains=parent_domains(entry.url),
            )
            moment = int(entry.published.timestamp()) if entry.published else _UNDATED
            document.add_integer("published", moment)
            about = [entry.url, entry.publisher, entry.published, entry.authors, entry.language]
            document.add_bytes("about", json.dumps(about, default=str).encode())
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        return self

    def get(self, url: str) -> Entry | None:
        searcher = self._index.searcher()
        hits = searcher.search(self._term("key", url_key(url)), 1, count=False).hits
        return _entry(searcher.doc(hits[0][1])) if hits else None

    def search(self, query: "Query") -> list[Match]:
        """Find entries, each with its best part. A query such as "latest news" gets the newest."""
        asked = content_words(query.text)
        words = "" if _ROUNDUP.issuperset(map(str.lower, asked)) else " ".join(asked)
        terms = list(dict.fromkeys(self._analyzer.analyze(_spaced(words))))[:_MOST_TERMS]
        matching = _any([self._term(name, term) for term in terms for name in ("title", "text")])
        clauses = [(Occur.Must, matching if terms else tantivy.Query.all_query())]
        searcher = self._index.searcher()
        hits = searcher.search(
            tantivy.Query.boolean_query(clauses + self._filters(query)),
            query.count,
            count=False,
            order_by_field=None if terms else "published",
        ).hits
        snippets = tantivy.SnippetGenerator.create(searcher, matching, self._schema, "text")
        snippets.set_max_num_chars(_SNIPPET_CHARS)
        found = []
        for _, address in hits:
            document = searcher.doc(address)
            entry, fragment = _entry(document), snippets.snippet_from_doc(document).fragment()
            shown = self._analyzer.analyze(f"{document['title'][0]} {fragment}")
            loose = len(set(terms).intersection(shown)) < min(3, len(terms) * 0.4)
            found.append(
                Match(entry, _whole_sentences(entry.text, fragment.replace(_APART, "")), loose)
            )
        return found

    def _filters(self, query: "Query") -> list[tuple[Occur, tantivy.Query]]:
        required = []
        if query.start or query.end:
            bounds = [int(when.timestamp()) if when else None for when in (query.start, query.end)]
            first, last = bounds
            within = tantivy.Query.range_query(
                self._schema, "published", tantivy.FieldType.Integer, first, last
            )
            required.append(_any([within, self._term("published", _UNDATED)]))
        if query.include_domains:
            required.append(_any([self._term("domains", d) for d in query.include_domains]))
        return [(Occur.Must, tantivy.Query.const_score_query(part, 0)) for part in required] + [
            (Occur.MustNot, self._term("domains", domain)) for domain in query.exclude_domains
        ]

    def _term(self, name: str, value: object) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, name, value, "freq")


def _spaced(text: str) -> str:
    return _UNSPACED.sub(lambda run: _APART + _APART.join(run[0]) + _APART, text)


def _any(queries: list[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])


def _entry(document: tantivy.Document) -> Entry:
    url, publisher, published, authors, language = json.loads(document["about"][0])
    moment = datetime.fromisoformat(published) if published else None
    title, text = (document[name][0].replace(_APART, "") for name in ("title", "text"))
    return Entry(url, title, text, publisher, moment, authors, language)


def _whole_sentences(text: str, fragment: str) -> str:
    """Widen the fragment to the sentences it touches, when those are of a normal length."""
    start = max(text.find(fragment), 0)
    end = start + (len(fragment) or _SNIPPET_CHARS // 2)
    earliest = max(start - _SNIPPET_CHARS, 0)
    starts = [found.end() for found in _SENTENCE_END.finditer(text, earliest, start)]
    ending = _SENTENCE_END.search(text, end, end + _SNIPPET_CHARS)
    if ending or len(text) <= end + _SNIPPET_CHARS:
        end = ending.end() if ending else len(text)
    return text[starts[-1] if starts else start if earliest else 0 : end].strip()
