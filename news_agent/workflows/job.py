"""The seam between the executor and a graph: what one attempt at a run is handed, and returns."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver

from news_agent.contract.answers import Answer
from news_agent.contract.events import LoggedEvent
from news_agent.contract.records import Run, RunKind, Turn
from news_agent.contract.requests import RunRequest
from news_agent.contract.review import Edit
from news_agent.models.cache import Cache
from news_agent.models.metering import Meter
from news_agent.retrieval.documents import Document
from news_agent.workflows.bandit import Trial

Emit = Callable[[LoggedEvent], None]

MEMORY_CHANNEL = "memory"
"""The part of a thread's checkpoint that outlives its turn."""


class ThreadRecords(Protocol):
    """What a run may know of its own thread."""

    async def turns(self, *, after: int, limit: int) -> list[Turn]:
        """The newest `limit` turns whose number is above `after`, oldest first."""

    async def documents(self, source_ids: Sequence[int]) -> list[Document]:
        """The passages that earlier answers used."""

    async def uploads(self, limit: int) -> list[Document]:
        """The user's documents, whole: those that this run names, then those of earlier runs."""

    async def is_private(self, run_id: str) -> bool:
        """Tell whether an earlier run's answer drew on anything private."""

    async def run(self, run_id: str) -> Run | None: ...

    async def request(self, run_id: str) -> RunRequest | None: ...

    async def steering(self, run_id: str) -> list[str]:
        """The messages that steered an earlier brief."""

    async def latest_brief(self) -> Run | None:
        """The newest succeeded version of a brief."""

    async def watch_memory(self) -> str | None:
        """Empty before the first check of the thread's watch; None if it has no watch."""

    async def reserve_source_ids(self, count: int) -> int:
        """The first of `count` consecutive ids that the thread never gives out again."""


class Steering(Protocol):
    """Messages sent to a running brief. The executor acknowledges each in the stream."""

    async def messages(self) -> list[str]:
        """All of them so far, oldest first."""

    async def close(self) -> list[str]:
        """All of them; any later one is refused as too late."""


@dataclass(frozen=True, kw_only=True)
class Job:
    run: Run
    user_id: str
    request: RunRequest
    attempt: int
    approved_plan: list[str] | None
    """Set once the plan of a waiting brief has been accepted or edited."""
    edits: Sequence[Edit] | None = None
    """Set if the run applies them to the version that it is a `revision_of`."""
    emit: Emit
    """Never blocks. What was emitted is stored no later than the next checkpoint."""
    meter: Meter
    checkpointer: BaseCheckpointSaver[Any]
    """Fenced by `attempt`."""
    checkpoint_key: str
    """By user and thread for a chat turn; otherwise by run too, and a retry shares its key."""
    thread: ThreadRecords
    cache: Cache
    steering: Steering


@dataclass(frozen=True, kw_only=True)
class Finished:
    """Committed in one transaction with the last events, the transcript and the status."""

    answer: Answer
    documents: Sequence[Document] = ()
    """New passages, kept with the thread for follow-ups."""
    private: bool = False
    remembered: bool = True
    """False if it adds nothing to the conversation, as when it only hands over a file."""
    trial: Trial | None = None
    watch_memory: str | None = None
    """Replaces the memory of the thread's watch."""


@dataclass(frozen=True)
class Waiting:
    plan: list[str]


@dataclass(frozen=True)
class Handover:
    """A chat message asked for another kind of run. It goes on as one, with that kind's limits."""

    kind: RunKind
    request: RunRequest
    revision_of: str | None = None


Workflow = Callable[[Job], Awaitable[Finished | Waiting | Handover]]
