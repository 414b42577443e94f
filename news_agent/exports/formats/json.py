"""Everything, as it is stored: no audience or theme applies."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from news_agent.contract.records import Run
from news_agent.exports.document import Document
from news_agent.exports.options import ExportOptions


class Export(BaseModel, frozen=True):
    schema_version: Literal[1] = 1
    kind: Literal["answer", "brief", "check", "conversation"]
    title: str
    author: str | None = None
    organisation: str | None = None
    date: AwareDatetime = Field(description="When the last run ended.")
    runs: list[Run] = Field(description="Oldest first, as `GET /v1/runs/{id}` gives them.")


def render(document: Document, options: ExportOptions) -> bytes:
    export = Export(
        kind=document.kind,
        title=document.title,
        author=document.author or None,
        organisation=document.organisation or None,
        date=document.date,
        runs=list(document.runs),
    )
    return (export.model_dump_json(indent=2) + "\n").encode()
