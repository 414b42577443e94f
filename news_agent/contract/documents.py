"""A user's own documents, as clients send and see them."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from news_agent.contract.open_values import Open
from news_agent.contract.requests import Id, Words

DOCUMENTS_PATH = "/v1/documents"
MAX_TITLE_CHARS = 300

DocumentFormat = Literal["txt", "md", "html", "pdf", "docx"]


class DocumentRequest(BaseModel, frozen=True):
    user_id: Id | None = Field(None, description="Must match `X-User-Id` where both are given.")
    title: Words | None = Field(
        None, max_length=MAX_TITLE_CHARS, description="By default, the text's first line."
    )
    text: Words = Field(description="Plain text or Markdown.")


class UploadSummary(BaseModel, frozen=True):
    id: str = Field(description="Name it in the `documents` of a run, a watch or a check.")
    title: str
    format: Open[DocumentFormat] = Field(description="What it was converted from.")
    characters: int
    pages: int | None = Field(description="Of a PDF; otherwise null.")
    pages_without_text: list[int] = Field(description="Blank or scanned, and so not read.")
    created_at: AwareDatetime


class Upload(UploadSummary, frozen=True):
    text: str = Field(description="What runs read. The file itself is not kept.")
