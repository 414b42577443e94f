"""A source together with its text."""

from pydantic import BaseModel

from news_agent.answers import Source


class Headline(BaseModel, frozen=True):
    title: str
    url: str


class Document(BaseModel, frozen=True):
    """`source.id` is 0 and `source.story` empty until the document is chosen as evidence."""

    source: Source
    text: str
    headlines: list[Headline] = []
    """Only for a front or section page."""
    private: bool = False
    """From an operator's own tool: it never enters a prompt that writes web queries."""
    fingerprint: str = ""
    """Of the whole text, to know a document without a URL again once it has been trimmed."""

    def with_text(self, text: str) -> "Document":
        return self.model_copy(update={"text": text})

    def with_source(self, **changes: object) -> "Document":
        return self.model_copy(update={"source": self.source.model_copy(update=changes)})
