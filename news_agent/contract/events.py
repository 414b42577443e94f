"""The closed union of events that every door streams and the log stores."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from news_agent.contract.answers import Answer, Claim, Source
from news_agent.contract.open_values import Open

Status = Literal["queued", "running", "waiting", "succeeded", "failed", "cancelled"]
FINAL_STATUSES: frozenset[Status] = frozenset({"succeeded", "failed", "cancelled"})

EventType = Literal[
    "run", "node", "source", "token", "reset", "claim", "plan", "warning", "answer", "error", "done"
]


class StoredEvent(BaseModel, frozen=True):
    run_id: str = ""
    seq: int = Field(0, description="1, 2, 3… within the run. A filtered stream skips numbers.")


class RunEvent(StoredEvent, frozen=True):
    """The first event, and again at each change of status."""

    type: Literal["run"] = "run"
    thread_id: str
    status: Open[Status]


class NodeEvent(StoredEvent, frozen=True):
    """What a step of the graph did, for a person to read."""

    type: Literal["node"] = "node"
    node_name: str
    node_output: str


class SourceEvent(StoredEvent, frozen=True):
    """A source that the answer may cite."""

    type: Literal["source"] = "source"
    source: Source


class TokenEvent(StoredEvent, frozen=True):
    """More of the draft. `answer.text` is final."""

    type: Literal["token"] = "token"
    text: str


class ResetEvent(StoredEvent, frozen=True):
    """Discard the tokens and claims so far: a takeover or a rewrite follows."""

    type: Literal["reset"] = "reset"
    reason: str = Field(description="`takeover` or `rewrite`. More may be added.")


class ClaimEvent(StoredEvent, frozen=True):
    """The verdict on one sentence."""

    type: Literal["claim"] = "claim"
    claim: Claim


class PlanEvent(StoredEvent, frozen=True):
    """The sub-questions of a brief."""

    type: Literal["plan"] = "plan"
    questions: list[str]


class WarningEvent(StoredEvent, frozen=True):
    """Something was skipped or degraded."""

    type: Literal["warning"] = "warning"
    code: str
    message: str


class AnswerEvent(StoredEvent, frozen=True):
    """The final, checked answer."""

    type: Literal["answer"] = "answer"
    answer: Answer


class ErrorEvent(StoredEvent, frozen=True):
    """Why the run failed."""

    type: Literal["error"] = "error"
    code: str
    message: str
    node_name: str | None = None


class DoneEvent(BaseModel, frozen=True):
    """Ends every stream, once, when the run has ended or is waiting. It is not stored."""

    type: Literal["done"] = "done"
    status: Open[Status]


LoggedEvent = (
    RunEvent
    | NodeEvent
    | SourceEvent
    | TokenEvent
    | ResetEvent
    | ClaimEvent
    | PlanEvent
    | WarningEvent
    | AnswerEvent
    | ErrorEvent
)
Event = Annotated[LoggedEvent | DoneEvent, Field(discriminator="type")]
EVENT_ADAPTER: TypeAdapter[Event] = TypeAdapter(Event)
