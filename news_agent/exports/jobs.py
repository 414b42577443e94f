"""What goes to the worker process, and what comes back."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from news_agent.contract.answers import ExportFormat
from news_agent.contract.errors import WarningCode
from news_agent.contract.records import Run
from news_agent.exports.options import ExportOptions


class Job(BaseModel, frozen=True):
    runs: list[Run]
    format: ExportFormat
    options: ExportOptions


class ExportWarning(BaseModel, frozen=True):
    code: WarningCode
    message: str


class Report(BaseModel, frozen=True):
    """The first line of the worker's reply. The file follows it."""

    warnings: list[ExportWarning] = []


@dataclass(frozen=True)
class Rendered:
    name: str
    media_type: str
    content: bytes = field(repr=False)
    warnings: list[ExportWarning]
