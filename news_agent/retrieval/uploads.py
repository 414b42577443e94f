"""A user's document as text, the limits on it, and the source that it becomes."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from news_agent.contract.documents import DocumentFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.retrieval.documents import Document, PageStarts

ORIGIN = "document"


class Converted(BaseModel, frozen=True):
    format: DocumentFormat
    title: str = ""
    """The one that the file gives itself."""
    text: str
    pages: int | None = None
    page_starts: PageStarts = []


@dataclass(frozen=True, kw_only=True)
class FileLimits:
    pages: int
    characters: int
    unpacked_bytes: int

    def require_pages(self, count: int) -> None:
        _at_most(count, self.pages, "pages", "PAGES")

    def require_characters(self, count: int) -> None:
        _at_most(count, self.characters, "characters of text", "CHARS")

    def require_unpacked(self, size: int) -> None:
        _at_most(size, self.unpacked_bytes, "bytes once unpacked", "UNPACKED_BYTES")


def as_source(
    upload_id: str, title: str, text: str, page_starts: PageStarts, uploaded_at: datetime
) -> Document:
    """Make the private source that runs read. The day of an upload is no date of publication."""
    document = Document.of_text(text).with_source(
        title=title, origin=ORIGIN, document_id=upload_id, retrieved_at=uploaded_at
    )
    return document.model_copy(
        update={"private": True, "fingerprint": upload_id, "page_starts": page_starts}
    )


def _at_most(count: int, limit: int, unit: str, setting: str) -> None:
    if count > limit:
        raise NewsAgentError(
            ErrorCode.LIMIT_EXCEEDED,
            f"The document has more than {limit:,} {unit} (NEWS_AGENT_MAX_DOCUMENT_{setting}).",
        )
