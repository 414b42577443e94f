"""A file that a message asks for, and the options that shape it."""

from typing import Literal

from pydantic import BaseModel

from news_agent.contract.answers import ExportFormat

Theme = Literal["light", "dark"]
Audience = Literal["general", "executive", "analyst"]
FileContent = Literal["answer", "brief", "conversation"]

PREVIOUS_VERSION = -1


class FileRequest(BaseModel, frozen=True):
    format: ExportFormat
    content: FileContent = "answer"
    version: int | None = None
    """Of a brief. `PREVIOUS_VERSION` is the one before the newest."""
    slides: int | None = None
    theme: Theme = "light"
    audience: Audience = "general"
    instead_of: str | None = None
    """The format that was asked for, where there is no such export."""
