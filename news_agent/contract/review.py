"""Edits, sign-offs, shares and versions: what people do with a finished answer."""

from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from news_agent.contract.answers import Verdict
from news_agent.contract.events import Status
from news_agent.contract.open_values import Open
from news_agent.contract.requests import Words

ShareRole = Literal["reader", "reviewer"]
Role = Literal["owner", "reviewer", "reader"]

_FORMS = (
    {"claim", "text"},
    {"claim", "remove"},
    {"claim", "verdict", "note"},
    {"drop_source"},
    {"title"},
)


class Edit(BaseModel, frozen=True, extra="forbid"):
    """One change to an answer, in one of five forms.

    They are `{claim, text}`, `{claim, remove: true}`, `{claim, verdict, note}`, `{drop_source}`
    and `{title}`.
    """

    claim: int | None = Field(None, description="The `id` of a claim of the version being edited.")
    text: Words | None = Field(
        None, description="The new sentence. Without citations, it keeps those of the old one."
    )
    remove: bool | None = None
    verdict: Verdict | None = Field(None, description="Overrides the machine's verdict.")
    note: Words | None = Field(None, description="The reason for the override.")
    drop_source: int | None = Field(None, description="The `id` of a source to do without.")
    title: Words | None = Field(None, max_length=160)

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if {name for name, value in self if value is not None and value is not False} not in _FORMS:
            raise ValueError(
                "give one of {claim, text}, {claim, remove: true}, {claim, verdict, note}, "
                "{drop_source} and {title}"
            )
        return self


class SignOff(BaseModel, frozen=True):
    user: str | None = Field(description="Null once that user has been erased.")
    at: AwareDatetime
    note: str | None = None
    digest: str = Field(description="The SHA-256 of the version's text, verdicts and evidence.")


class Share(BaseModel, frozen=True):
    id: str
    user: str | None = None
    group: str | None = None
    role: Open[ShareRole]
    created_at: AwareDatetime


class Version(BaseModel, frozen=True):
    """One version of a document, or one that is being made."""

    run_id: str
    version: int | None = Field(description="Counts from 1. Null until its run has succeeded.")
    status: Open[Status]
    title: str | None = None
    revision_note: str | None = Field(None, description="What this version changed.")
    edited_by: str | None = Field(None, description="Null for a version that a model wrote.")
    sign_offs: list[SignOff] = []
    created_at: AwareDatetime


class QuoteInContext(BaseModel, frozen=True):
    """One entry of a claim's `evidence`, with the source's words around it."""

    claim: int
    source: int
    quote: str
    against: bool = False
    before: str | None = Field(None, description="Null unless the caller owns the run.")
    after: str | None = Field(None, description="Null unless the caller owns the run.")
