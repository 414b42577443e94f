"""What goes to the worker process, and what comes back."""

import struct
from dataclasses import dataclass, field

from pydantic import BaseModel

from news_agent.contract.answers import ExportFormat
from news_agent.contract.errors import WarningCode
from news_agent.contract.records import Run
from news_agent.exports.options import ExportOptions

FRAME_SIZE = struct.Struct("!Q")


def frame(payload: bytes) -> bytes:
    return FRAME_SIZE.pack(len(payload)) + payload


class Job(BaseModel, frozen=True):
    runs: list[Run]
    format: ExportFormat
    options: ExportOptions
    deadline_seconds: float


class ExportWarning(BaseModel, frozen=True):
    code: WarningCode
    message: str


class Report(BaseModel, frozen=True):
    """The worker's first frame; the file is its second."""

    warnings: list[ExportWarning] = []
    failure: str | None = None


@dataclass(frozen=True)
class Rendered:
    name: str
    media_type: str
    content: bytes = field(repr=False)
    warnings: list[ExportWarning]
