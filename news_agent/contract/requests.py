"""What a caller may ask for. Limits that are settings are enforced when the run starts."""

from datetime import date
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    model_validator,
)

from news_agent.contract.events import EventType
from news_common.domains import require_site
from news_common.text import is_storable

CHECK_SUBJECTS = ("draft", "claims", "recheck_of")
_ONE_SUBJECT = "give either `claims` or `text`"


def require_storable(text: str) -> str:
    if not is_storable(text):
        raise ValueError("must not contain NUL bytes or lone surrogates")
    return text


def require_words(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _number_as_id(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("must be an IANA time zone, such as Europe/Paris") from None
    return name


def _storable_json(value: JsonValue) -> JsonValue:
    if isinstance(value, str):
        require_storable(value)
    elif isinstance(value, float) and value - value != 0:
        raise ValueError("must not contain NaN or Infinity")
    elif isinstance(value, list):
        for item in value:
            _storable_json(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            require_storable(key)
            _storable_json(item)
    return value


def distinct_topics(topics: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for topic in topics:
        first.setdefault(" ".join(topic.casefold().split()), " ".join(topic.split()))
    return list(first.values())


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").removesuffix("s")


Item = TypeVar("Item")
Items = Annotated[list[Item], Field(fail_fast=True)]
"""A list in a request. Its validation stops at the first bad item."""
Text = Annotated[str, AfterValidator(require_storable)]
Words = Annotated[Text, AfterValidator(require_words)]
Id = Annotated[Words, BeforeValidator(_number_as_id, json_schema_input_type=str | int)]
Zone = Annotated[Text, Field(max_length=64), AfterValidator(_known_zone)]
JsonObject = Annotated[dict[str, JsonValue], AfterValidator(_storable_json)]
Domain = Annotated[Words, Field(max_length=300), AfterValidator(require_site)]
Domains = Annotated[Items[Domain], Field(max_length=100)]
MOST_TOPICS = 10
TOPIC_CHARS = 200
Topics = Annotated[
    Items[Annotated[Words, Field(max_length=TOPIC_CHARS)]],
    Field(max_length=MOST_TOPICS, description="Makes it a digest of these subjects."),
    AfterValidator(distinct_topics),
]
Depth = Literal["auto", "basic", "advanced"]
Days = Annotated[
    int | None, Field(ge=1, le=36500, description="Use only what was published in this many days.")
]
AsOf = Annotated[
    date | None,
    Field(
        ge=date(1900, 1, 1),
        le=date(2999, 12, 31),
        description="A date to treat as today; nothing published later is used.",
    ),
]


class Message(BaseModel, frozen=True):
    role: Literal["user", "assistant"]
    content: Text


class RunOptions(BaseModel, frozen=True):
    """How to research and answer: shared by runs and watches."""

    depth: Depth = "auto"
    days: Days = None
    timezone: Zone = Field("UTC", description='The zone of "today" and of `as_of`.')
    include_domains: Domains = []
    exclude_domains: Domains = []
    documents: Items[Id] = Field([], description="Ids of your own documents, to use as sources.")
    language: Words | None = Field(
        None, max_length=40, description="The answer's language; by default the question's."
    )
    instructions: Text | None = Field(None, description="Tone, length, audience.")
    checking: Literal["mark", "strict"] = Field(
        "mark", description="`mark` streams live and flags; `strict` sends only checked text."
    )
    nodes: Items[Words] = Field([], max_length=20, description="Plug-in nodes to switch on.")
    metadata: JsonObject = Field({}, description="Your own labels, returned with the run.")
    webhook: Words | None = Field(
        None, max_length=2000, description="An address to notify when the run ends."
    )

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_field(cls, given: object) -> object:
        """Others are ignored, but a run that quietly lost its `as_of` would mislead."""
        unknown = given.keys() - cls.model_fields.keys() if isinstance(given, dict) else ()
        known = {_letters(name): name for name in cls.model_fields} if unknown else {}
        for name in map(str, unknown):
            if meant := known.get(_letters(name)):
                raise ValueError(f"there is no field {name[:40]!r}. Did you mean {meant!r}?")
        return given


class RunRequest(RunOptions, frozen=True):
    user_id: Id | None = Field(None, description="Must match `X-User-Id` where both are given.")
    thread_id: Id | None = Field(None, description="Leave it out for a new thread.")
    query: Words
    kind: Literal["chat", "brief", "check"] = "chat"
    as_of: AsOf = None
    topics: Topics = []
    history: Items[Message] = Field(
        [], description="Earlier messages, for callers that keep the conversation themselves."
    )
    search: bool = Field(
        True, description="False: reply from the conversation alone, with no sources or checks."
    )
    output_schema: JsonObject | None = Field(
        None, description="A JSON Schema; the answer also comes as `data`."
    )
    approve_plan: bool | None = Field(None, description="A brief waits for approval of its plan.")
    fresh: bool = Field(False, description="Bypass the cache of briefs.")
    if_busy: Literal["enqueue", "reject", "interrupt"] | None = Field(
        None, description="When the thread has a run. By default enqueue, or steer a brief."
    )
    reply: Literal["stream", "wait", "background"] = "stream"
    events: Items[EventType] | None = Field(None, description="The event types to send.")
    draft: Words | None = Field(None, description="In a check: the text, if it is not `query`.")
    claims: Items[Words] | None = Field(
        None, min_length=1, description="In a check: sentences that each get one verdict."
    )
    recheck_of: Id | None = Field(
        None, description="In a check: a run of this thread, whose answer is checked again."
    )

    @model_validator(mode="after")
    def _checks_one_thing(self) -> Self:
        given = [name for name in CHECK_SUBJECTS if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"give either `{given[0]}` or `{given[1]}`")
        if given and self.kind != "check":
            raise ValueError(f'`{given[0]}` needs `"kind": "check"`')
        if self.kind == "check" and not (self.search or self.documents):
            raise ValueError("a check with `search` false needs `documents`")
        return self

    @model_validator(mode="after")
    def _topics_make_a_digest(self) -> Self:
        if self.topics and (self.kind != "chat" or not self.search):
            raise ValueError("`topics` asks for a digest, so leave out `kind` and `search`")
        return self

    def inheriting(self, earlier: "RunRequest") -> Self:
        """With the earlier request's way of researching, wherever this one has the default."""
        names = {*RunOptions.model_fields, "as_of"} - {"metadata", "webhook"}
        unset = [n for n in names if getattr(self, n) == RunRequest.model_fields[n].default]
        return self.model_copy(update={name: getattr(earlier, name) for name in unset})


class CheckSource(BaseModel, frozen=True):
    text: Words | None = None
    url: Words | None = Field(None, max_length=2000, description="Read unless `text` is given.")

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.text is None and self.url is None:
            raise ValueError("give `text` or `url`")
        return self


def _or_string(schema: dict[str, Any]) -> None:
    schema["anyOf"].append({"type": "string"})


class CheckRequest(BaseModel, frozen=True):
    user_id: Id | None = Field(None, description="Must match `X-User-Id` where both are given.")
    claims: Items[Words] | None = Field(
        None,
        min_length=1,
        description="Sentences. A plain string is taken as `text`.",
        json_schema_extra=_or_string,
    )
    text: Words | None = Field(None, description="Split into sentences, in place of `claims`.")
    sources: Items[CheckSource] | None = Field(
        None,
        min_length=1,
        description="Numbered from 1, in this order. Leave it out to check against the news.",
    )
    as_of: AsOf = None
    days: Days = None
    timezone: Zone = Field("UTC", description='The zone of "today" and of `as_of`.')
    include_domains: Domains = []
    exclude_domains: Domains = []
    documents: Items[Id] = Field([], description="Ids of your own documents, to use as sources.")

    def as_run(self) -> RunRequest:
        """Give the run that checks the same against the news."""
        options = self.model_dump(exclude={"text", "sources"})
        return RunRequest(**options, kind="check", query=self.text or "\n".join(self.claims or ()))

    @model_validator(mode="before")
    @classmethod
    def _string_as_text(cls, given: object) -> object:
        if not (isinstance(given, dict) and isinstance(given.get("claims"), str)):
            return given
        if given.get("text") is not None:
            raise ValueError(_ONE_SUBJECT)
        return given | {"claims": None, "text": given["claims"]}

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if (self.claims is None) == (self.text is None):
            raise ValueError(_ONE_SUBJECT)
        return self

    @model_validator(mode="after")
    def _searches_only_without_sources(self) -> Self:
        for name in ("days", "include_domains", "exclude_domains", "documents"):
            if self.sources and getattr(self, name):
                raise ValueError(f"`{name}` is for a check against the news: leave out `sources`")
        return self


class RecheckRequest(BaseModel, frozen=True):
    user_id: Id | None = Field(None, description="Must match `X-User-Id` where both are given.")
    as_of: AsOf = None
