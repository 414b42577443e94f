"""Split a document into passages, and join chosen passages so that they read coherently."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from news_agent.retrieval.boilerplate import without_quizzes
from news_agent.retrieval.documents import Document
from news_agent.text.sentences import Span, needs_context, split_passages
from news_agent.text.words import term_set

GAP = "[…]"
"""Stands, as a paragraph of its own, where text was left out."""

Term = tuple[str, ...]
"""The stems that count as one word of a query."""

_MOST_CONTEXT = 2
_LONGEST_STAMP = 140
# The line that opens a live blog's post: "10:42 a.m. ET", "## 14.05 GMT: Port opens", "3 hr ago".
_STAMP = re.compile(
    r"\b(?:[01]?\d|2[0-3])(?::[0-5]\d(?!\d)|[.h][0-5]\d ?(?:[ap]\.?m\b|[A-Z]{2,4}\b|Uhr))"
    r"|\b\d\d? ?(?:h|hr|hour|m|min|minute)s? ago\b"
)
_TABLE_RULE = re.compile(r"\|[-:| ]+$")


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    text: str
    terms: frozenset[str]


@dataclass(frozen=True, eq=False)
class Page:
    """A document, with its passages in order."""

    document: Document
    passages: list[Passage]
    _places: dict[Term, list[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Document, split: Callable[[str], list[Span]] = split_passages) -> "Page":
        text = without_quizzes(document.text)
        pieces = ((start, end, text[start:end]) for start, end in split(text))
        passages = [Passage(*piece, term_set(piece[2])) for piece in pieces if piece[2] != GAP]
        return cls(document, passages)

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return term_set(self.document.source.title)

    @cached_property
    def terms(self) -> frozenset[str]:
        """Those of its text, its title and its publisher's name."""
        publisher = term_set(self.document.source.publisher)
        return publisher.union(self.title_terms, *(one.terms for one in self.passages))

    def holds(self, term: Term) -> bool:
        return not self.terms.isdisjoint(term)

    def places(self, term: Term) -> list[int]:
        """List the numbers of the passages that hold a term."""
        if term not in self._places:
            passages = enumerate(self.passages) if self.holds(term) else ()
            self._places[term] = [at for at, one in passages if not one.terms.isdisjoint(term)]
        return self._places[term]

    def with_context(self, at: int) -> list[int]:
        """List a passage after those it needs: its post's time, its table's header, its speaker."""
        lead_in = self.with_antecedents(at)
        stamp = self._stamps[: bisect_left(self._stamps, lead_in[0])][-1:]
        return sorted({*stamp, *self._headers.get(at, ()), *lead_in})

    def with_antecedents(self, at: int) -> range:
        """List a passage after those just before it that say who speaks or who is meant."""
        first = at
        while first > max(0, at - _MOST_CONTEXT) and self.leans(first) and self._follows(first):
            first -= 1
        return range(first, at + 1)

    def leans(self, at: int) -> bool:
        """Whether a passage needs the one before: it has a pronoun, or goes on with a quotation."""
        passage, text = self.passages[at], self.document.text
        before = text[text.rfind("\n", 0, passage.start) + 1 : passage.start]
        is_quoted = before.count("“") > before.count("”") or before.count('"') % 2 == 1
        return is_quoted or needs_context(passage.text)

    def text_of(self, places: range) -> str:
        return self.document.text[self.passages[places[0]].start : self.passages[places[-1]].end]

    def is_label(self, at: int) -> bool:
        """Whether a passage only introduces others: a post's time, or a table's header."""
        is_bare_stamp = at in self._stamps and not self.passages[at].text.startswith("#")
        return is_bare_stamp or at in self._headers.get(at, ())

    @cached_property
    def _stamps(self) -> list[int]:
        """The lines that give each post's time. One alone is only the page's own date."""
        found = [
            at
            for at, one in enumerate(self.passages)
            if len(one.text) <= _LONGEST_STAMP and _is_stamp(one.text)
        ]
        return found if len(found) > 1 else []

    @cached_property
    def _headers(self) -> dict[int, list[int]]:
        """For each line of a table, the lines of that table's header."""
        headers: dict[int, list[int]] = {}
        for at, passage in enumerate(self.passages):
            if at and _TABLE_RULE.match(passage.text):
                headers[at - 1] = headers[at] = [at - 1, at]
            elif at - 1 in headers and passage.text.startswith("|"):
                headers[at] = headers[at - 1]
        return headers

    def _follows(self, at: int) -> bool:
        return self.is_adjacent(self.passages[at - 1].end, self.passages[at].start)

    def is_adjacent(self, end: int, start: int) -> bool:
        """Whether no words stand between two places in the text."""
        return not self.document.text[end:start].strip(" \t\r\n-*•>")

    def excerpt(self, spans: Iterable[Span]) -> Document:
        """Cut the document to these spans, and mark the gaps between them."""
        joined: list[Span] = []
        for start, end in sorted(spans):
            follows = joined and self.is_adjacent(joined[-1][1], start)
            joined.append((joined.pop()[0] if follows else start, end))
        pieces = (self.document.text[start:end] for start, end in joined)
        return self.document.with_text(f"\n\n{GAP}\n\n".join(pieces))


def _is_stamp(line: str) -> bool:
    is_prose = line.startswith("|") or (line.endswith((".", '"', "”")) and not line.endswith("m."))
    return not is_prose and _STAMP.search(line) is not None
