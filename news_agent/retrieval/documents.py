"""A source together with its text."""

from bisect import bisect_right
from datetime import UTC, datetime

from pydantic import BaseModel

from news_agent.contract.answers import Source

PageStarts = list[tuple[int, int]]
"""Each is an offset in a text, and the number of the page that begins there."""


class Headline(BaseModel, frozen=True):
    title: str
    url: str


class Link(BaseModel, frozen=True):
    text: str
    url: str


class Document(BaseModel, frozen=True):
    """`source.id` is 0 and `source.story` empty until the document is chosen as evidence."""

    source: Source
    text: str
    headlines: list[Headline] = []
    """Only for a front or section page."""
    links: list[Link] = []
    """Where an article's own text links to."""
    private: bool = False
    """A user's document, or from an operator's tool: no prompt that writes web queries has it."""
    fingerprint: str = ""
    """Of the whole text, to know a document without a URL again once it has been trimmed."""
    page_starts: PageStarts = []
    """Only for an uploaded PDF."""

    @classmethod
    def of_text(cls, text: str, *, source_id: int = 0, url: str | None = None) -> "Document":
        """Text that came with a request: nothing is known of its publisher or date."""
        source = Source(
            id=source_id,
            url=url,
            title="",
            publisher="",
            published=None,
            credibility="unverified",
            read="full",
            story="",
            origin="request",
            retrieved_at=datetime.now(UTC),
        )
        return cls(source=source, text=text)

    def with_text(self, text: str) -> "Document":
        """Replace the text. Paragraphs that were taken from the old one keep their pages."""
        starts: PageStarts = []
        at = last = 0
        for paragraph in text.split("\n\n") if self.page_starts else ():
            # Of two paragraphs that read alike, the one after the last is meant.
            found = self.text.find(paragraph, last)
            found = self.text.find(paragraph) if found < 0 else found
            if paragraph and found >= 0:
                last = found + len(paragraph)
                starts.append((at, self._page_at(found)))
                starts += [(at + o - found, n) for o, n in self.page_starts if found < o < last]
            at += len(paragraph) + 2
        return self.model_copy(update={"text": text, "page_starts": starts})

    def joined(self, other: "Document") -> "Document":
        """Add the paragraphs that only another excerpt of the same source has."""
        new = [paragraph for paragraph in other.text.split("\n\n") if paragraph not in self.text]
        if not new:
            return self
        added, shift = other.with_text("\n\n".join(new)), len(self.text) + 2
        starts = [*self.page_starts, *((at + shift, number) for at, number in added.page_starts)]
        return self.model_copy(
            update={"text": f"{self.text}\n\n{added.text}", "page_starts": starts}
        )

    def page_of(self, quote: str) -> int | None:
        """Find the page on which a verbatim quote starts, if the source has pages."""
        at = self.text.find(quote) if self.page_starts else -1
        return self._page_at(at) if at >= 0 else None

    def _page_at(self, offset: int) -> int:
        after = bisect_right(self.page_starts, offset, key=lambda start: start[0])
        return self.page_starts[max(after - 1, 0)][1]

    def with_source(self, **changes: object) -> "Document":
        return self.model_copy(update={"source": self.source.model_copy(update=changes)})
