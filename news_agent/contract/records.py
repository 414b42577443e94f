"""Runs and threads, as clients see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Generic, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, JsonValue

from news_agent.contract.answers import Answer, Claim, Source
from news_agent.contract.events import Status
from news_agent.contract.open_values import Open
from news_agent.contract.review import Role, SignOff

RunKind = Literal["chat", "brief", "watch", "check", "digest"]
Item = TypeVar("Item")

PAGE_SIZE = 50
MAX_PAGE_SIZE = 200


class Failure(BaseModel, frozen=True):
    code: str
    message: str
    node_name: str | None = None


class RunWarning(BaseModel, frozen=True):
    code: str
    message: str


class Feedback(BaseModel, frozen=True):
    rating: Open[Literal["up", "down"]]
    comment: str | None = None


class Run(BaseModel, frozen=True):
    id: str
    thread_id: str = Field(description="Empty in a run that someone else shared.")
    kind: Open[RunKind]
    query: str
    status: Open[Status]
    as_of: date | None = Field(None, description="The date that the run treated as today.")
    answer: Answer | None = None
    error: Failure | None = None
    warnings: list[RunWarning] = Field([], description="What was skipped or degraded, so far.")
    partial_text: str | None = Field(None, description="The draft of a cancelled or failed run.")
    plan: list[str] | None = Field(None, description="The sub-questions of a brief.")
    retry_of: str | None = None
    revision_of: str | None = Field(None, description="The version that it revises or edits.")
    first_version: str | None = Field(
        None, description="Of a later version: the run that began the document."
    )
    edited: bool = Field(False, description="A person's edits made this version.")
    edited_by: str | None = Field(None, description="Who made them, unless erased since.")
    sign_offs: list[SignOff] = Field([], description="Of this version. Empty for a draft.")
    owner: str | None = Field(None, description="The user whose thread holds the run.")
    role: Open[Role] = Field("owner", description="What the caller may do with it.")
    recheck_of: str | None = Field(None, description="The run whose answer this one checks again.")
    documents: list[str] = Field([], description="The user's documents that the request named.")
    metadata: dict[str, JsonValue] = {}
    feedback: Feedback | None = None
    created_at: AwareDatetime
    finished_at: AwareDatetime | None = None


class CheckReply(BaseModel, frozen=True):
    claims: list[Claim]
    sources: list[Source] = Field([], description="What a check against the news found.")
    run_id: str | None = Field(None, description="Null if the request brought its own sources.")
    warnings: list[RunWarning] = []
    error: Failure | None = Field(
        None, description="Set if the run failed so late that the status 200 had been sent."
    )


@dataclass(frozen=True)
class Turn:
    """An ended run of the thread, as a later one remembers it."""

    number: int
    """Rises through the thread, in the order in which runs ended."""
    run_id: str
    kind: RunKind
    status: Status
    query: str
    text: str
    """The answer's body, or the draft of a run that did not succeed."""
    source_ids: Sequence[int]
    private: bool = False
    """The answer drew on a private tool, so it stays out of prompts that write web queries."""


class ThreadSummary(BaseModel, frozen=True):
    id: str
    title: str = Field(description="The thread's first question.")
    created_at: AwareDatetime
    updated_at: AwareDatetime


class ThreadMessage(BaseModel, frozen=True):
    role: Open[Literal["user", "assistant"]]
    content: str
    run_id: str
    status: Open[Status] = Field(description="Of its run: marks a partial answer as such.")
    created_at: AwareDatetime


class Thread(ThreadSummary, frozen=True):
    messages: list[ThreadMessage] = Field(description="The whole transcript, oldest first.")


class Page(BaseModel, Generic[Item], frozen=True):
    items: list[Item]
    next: str | None = Field(None, description="Pass it as `cursor` for the next page.")
