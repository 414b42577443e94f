"""What the research graph checkpoints."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AliasChoices, BaseModel, Field

from news_agent.checking import CheckedText
from news_agent.contract.answers import Mode
from news_agent.contract.files import FileRequest
from news_agent.no_model.periods import period_of
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import DateRange
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.plugins import Additions


class Inquiry(BaseModel, frozen=True):
    """What the research into one sub-question came to."""

    question: str
    status: Literal["found", "empty", "failed"]
    failure: str = ""
    documents: list[Document] = []
    """Until they are numbered and moved to the evidence."""
    source_ids: list[int] = []
    cut_short: bool = False
    """By the token budget."""


class Earlier(BaseModel, frozen=True):
    """The version that is being revised."""

    version: int
    text: str
    sentences: list[str]
    gaps: list[str]
    source_ids: list[int]
    first_request: str = ""
    edited: bool = False
    """A person has edited it, or a version before it."""
    # Checkpoints of schema 0004 have the second name.
    requests: list[str] = Field(validation_alias=AliasChoices("requests", "wishes"))
    """The steering and the revisions so far, this one last."""


def _collect(held: list[object], new: list[object] | None) -> list[object]:
    return [] if new is None else [*held, *new]


class BriefState(RunState):
    topic: str = ""
    language: str = "en"
    search_language: str | None = None
    period: DateRange | None = None
    exclude_domains: list[str] = []
    dropped: list[str] = []
    """The addresses of sources that a revision leaves out."""
    files: list[FileRequest] = []
    own_shape: bool = False
    """The user asked for a form that replaces the usual sections."""
    is_app_prompt: bool = False
    earlier: Earlier | None = None
    plan: list[str] = []
    pending: list[str] = []
    """The sub-questions of the next round of research."""
    queries: dict[str, str] = {}
    """The first search for each sub-question, where a model gave one."""
    steps: int = 1
    """How many times a researcher may ask the model for tool calls."""
    arrivals: Annotated[list[Inquiry], _collect] = []
    """Written by the researchers side by side; None empties it."""
    findings: list[Inquiry] = []
    additions: Additions = Additions()

    mode: Mode = "extractive"
    draft: str | None = None
    cut_off: bool = False
    checked: CheckedText | None = None
    steering_heard: int = 0
    """How many steering messages the current text has taken into account."""

    reviews: int = 0
    corrected: bool = False
    """Unsupported sentences have been back to the writer."""
    feedback: list[str] = []
    """For the next draft. Empty when the text is approved."""
    guidance: str = ""
    """What the reviewer found missing, for the researchers too."""
    suggestions: list[str] = []
    short_of_budget: bool = False
    reusable: bool = True
    """False once the user has edited the plan or steered."""

    def days(self, today: date) -> DateRange | None:
        """Give the period asked about. Its words show it, if no model planned the searches."""
        return self.period or (None if self.queries else period_of(self.topic, today))

    def changes(self, steering: list[str]) -> list[str]:
        """List what the user has asked for since their first request, oldest first."""
        return [*(self.earlier.requests if self.earlier else ()), *steering]

    def requests(self, query: str, steering: list[str]) -> list[str]:
        """List all that the user has asked for. `query` is this run's."""
        first = self.earlier.first_request if self.earlier else query
        return [first or self.topic, *self.changes(steering)]
