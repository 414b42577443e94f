"""A source together with its text."""

from datetime import UTC, datetime

from pydantic import BaseModel

from news_agent.contract.answers import Source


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
    """From an operator's own tool: it never enters a prompt that writes web queries."""
    fingerprint: str = ""
    """Of the whole text, to know a document without a URL again once it has been trimmed."""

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
        return self.model_copy(update={"text": text})

    def with_source(self, **changes: object) -> "Document":
        return self.model_copy(update={"source": self.source.model_copy(update=changes)})
