"""Watches, as clients ask for them and see them."""

from datetime import date
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, field_validator, model_validator

from news_agent.contract.open_values import any_text
from news_agent.contract.requests import (
    MOST_TOPICS,
    Id,
    Items,
    RunOptions,
    RunRequest,
    Topics,
    Words,
    distinct_topics,
)

FEEDS_PATH = "/v1/feeds/"
WATCH_PREFIX = "watch"
"""How the id of a watch, and so of its thread, begins."""

_Every = Annotated[
    Words,
    Field(
        max_length=200,
        description="An interval such as `30m`, `1h` or `1d`, or a cron line in `timezone`.",
    ),
]
_Channels = Annotated[
    Items[Annotated[Words, Field(max_length=100)]],
    Field(max_length=20, description="Names from `GET /v1/channels`. Each gets every report."),
]
_UserId = Annotated[Id | None, Field(description="Must match `X-User-Id` where both are given.")]


def digest_name(topics: list[str]) -> str:
    """Name a digest that was given no name of its own."""
    return ", ".join(distinct_topics(topics))


class WatchSpec(RunOptions, frozen=True):
    query: Words = Field("", description="What to follow; with `topics`, the digest's name.")
    topics: Topics = []
    channels: _Channels = []
    every: _Every
    paused: bool = Field(False, description="No check is scheduled; one on request still runs.")

    @model_validator(mode="before")
    @classmethod
    def _named_for_its_topics(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("query") is None:
            topics = given.get("topics")
            if not topics or not isinstance(topics, list):
                raise ValueError("give `query`, or a list of `topics`")
            return given | {"query": digest_name([str(one) for one in topics[:MOST_TOPICS]])}
        return given

    def check(self, thread_id: str | None = None, as_of: date | None = None) -> RunRequest:
        """The request of one check."""
        options = self.model_dump(include={*RunOptions.model_fields, "query", "topics"})
        return RunRequest(**options, thread_id=thread_id, as_of=as_of, fresh=True)


class WatchRequest(WatchSpec, frozen=True):
    user_id: _UserId = None


class WatchChange(RunOptions, frozen=True):
    """Only the fields that are given change."""

    user_id: _UserId = None
    query: Words | None = None
    topics: Topics | None = None
    channels: _Channels | None = None
    every: _Every | None = None
    paused: bool | None = None

    def applied_to(self, spec: WatchSpec) -> WatchSpec:
        given = self.model_dump(exclude_unset=True, exclude={"user_id"})
        # Null clears an option, such as the webhook. The rest cannot be cleared.
        kept = {k: v for k, v in given.items() if v is not None or k in RunOptions.model_fields}
        kept |= {name: given[name] or [] for name in ("topics", "channels") if name in given}
        has_own_name = self.query or (spec.topics and spec.query != digest_name(spec.topics))
        if self.topics and not has_own_name:
            kept["query"] = digest_name(self.topics)
        return spec.model_copy(update=kept)


class CheckNow(BaseModel, frozen=True):
    user_id: _UserId = None
    as_of: date | None = Field(
        None,
        ge=date(1900, 1, 1),
        le=date(2999, 12, 31),
        description="A date to treat as today; nothing published later is used.",
    )


class Watch(WatchSpec, frozen=True):
    query: Words = Field(description="What it follows; with `topics`, the digest's name.")
    id: str
    thread_id: str = Field(description="Each check is a run in this thread.")
    feed_url: str = Field(description="An Atom feed. Whoever has the address can read it.")
    webhook_secret: str | None = Field(
        description="Signs the deliveries. Null with no webhook, or when the operator's is used."
    )
    next_check_at: AwareDatetime | None = Field(description="Null while it is paused.")
    last_check_at: AwareDatetime | None
    last_run_id: str | None
    created_at: AwareDatetime

    _open = field_validator("depth", "checking", mode="wrap")(any_text)


class Channel(BaseModel, frozen=True):
    """A place to which the operator lets reports be sent. Its address is never shown."""

    name: str
    description: str = ""


class WebhookSecret(BaseModel, frozen=True):
    webhook_secret: str | None = Field(
        description="Null when the operator's own secret signs every delivery."
    )
