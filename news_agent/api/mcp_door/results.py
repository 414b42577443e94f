"""What the MCP tools return: as much as a model needs, and what to call next."""

import base64
from typing import Self
from urllib.parse import quote

from mcp.types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    TextContent,
)
from pydantic import AnyUrl, AwareDatetime, BaseModel, Field, JsonValue

from news_agent.contract.answers import Claim, ExportFormat, Mode, Outcome, Source
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.events import Status
from news_agent.contract.records import Run, RunWarning
from news_agent.contract.review import SignOff
from news_agent.exports import Rendered
from news_agent.exports.formats import FORMATS
from news_agent.text.phrases import phrase

_UNFINISHED = 'Not finished yet. Call get_brief with id "{}": it waits for the result.'
_NEXT_STEPS: dict[Status, str] = {
    "queued": _UNFINISHED,
    "running": _UNFINISHED,
    "waiting": 'Show the plan to the user, then call approve_brief with id "{}".',
    "cancelled": 'The run "{}" was cancelled, so it has no result.',
}


class Research(BaseModel, frozen=True):
    id: str = Field(description="For get_brief, approve_brief and export_brief.")
    thread_id: str = Field(description="Pass it to ask, to follow up on this result.")
    status: Status
    text: str | None = Field(None, description="Markdown with citations and a source list.")
    outcome: Outcome | None = None
    mode: Mode | None = Field(None, description="`extractive`: quoted sentences, with no model.")
    sources: list[Source] = []
    flagged: list[Claim] = Field([], description="Sentences that their sources don't bear out.")
    suggestions: list[str] = []
    warnings: list[RunWarning] = Field([], description="What was skipped or degraded.")
    cached_at: AwareDatetime | None = Field(None, description="When a reused brief was written.")
    plan: list[str] | None = Field(None, description="The sub-questions of a brief.")
    sign_offs: list[SignOff] = Field([], description="Who has signed this version off.")
    next_step: str | None = Field(None, description="What to do while there is no text.")

    @classmethod
    def of(cls, run: Run) -> Self:
        """Describe the run, or raise its error if it failed."""
        if run.status == "failed" and run.error:
            raise NewsAgentError(run.error.code, run.error.message)
        known = run.model_dump(
            include={"id", "thread_id", "status", "plan", "warnings", "sign_offs"}
        )
        if (answer := run.answer) is None:
            return cls.model_validate(known | {"next_step": _NEXT_STEPS[run.status].format(run.id)})
        flagged = [claim for claim in answer.claims if claim.is_flagged]
        if answer.cached_at:
            note = phrase("cached", answer.language, time=answer.cached_at)
            known["text"] = f"{answer.body}\n\n*{note}*{answer.text[answer.body_end :]}"
        return cls.model_validate(dict(answer) | known | {"flagged": flagged})


class BriefSummary(BaseModel, frozen=True, from_attributes=True):
    id: str
    thread_id: str
    query: str
    status: Status
    revision_of: str | None
    owner: str | None
    created_at: AwareDatetime


class Briefs(BaseModel, frozen=True):
    items: list[BriefSummary]
    next: str | None = Field(description="Pass it as `cursor` for older briefs.")


class Verdicts(BaseModel, frozen=True):
    claims: list[Claim]


class ExportedFile(BaseModel, frozen=True):
    name: str
    media_type: str
    size: int = Field(description="In bytes.")
    text: str | None = Field(description="The content, if it is text; else it is attached.")
    warnings: list[str]


def file_result(rendered: Rendered, format: ExportFormat) -> CallToolResult:
    file = ExportedFile(
        name=rendered.name,
        media_type=rendered.media_type,
        size=len(rendered.content),
        text=rendered.content.decode("utf-8-sig") if FORMATS[format].is_text else None,
        warnings=[warning.message for warning in rendered.warnings],
    )
    if file.text is not None:
        return text_result(file.text, file)
    return text_result(file.model_dump_json(), file, _attachment(rendered))


def text_result(text: str, result: BaseModel, *attached: ContentBlock) -> CallToolResult:
    structured: dict[str, JsonValue] = result.model_dump(mode="json")
    return CallToolResult(
        content=[TextContent(type="text", text=text), *attached], structuredContent=structured
    )


def _attachment(rendered: Rendered) -> ContentBlock:
    data = base64.b64encode(rendered.content).decode()
    if rendered.media_type.startswith("image/"):
        return ImageContent(type="image", data=data, mimeType=rendered.media_type)
    uri = AnyUrl(f"news-agent://exports/{quote(rendered.name)}")
    contents = BlobResourceContents(uri=uri, mimeType=rendered.media_type, blob=data)
    return EmbeddedResource(type="resource", resource=contents)
