"""What the research graph checkpoints."""

from typing import Annotated, Literal

from pydantic import BaseModel

from news_agent.checking import CheckedText
from news_agent.contract.answers import Mode
from news_agent.retrieval.documents import Document
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.plugins import Additions


class Finding(BaseModel, frozen=True):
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
    wishes: list[str]
    """What each revision so far asked for, this one last."""


def _collect(held: list[object], new: list[object] | None) -> list[object]:
    return [] if new is None else [*held, *new]


class BriefState(RunState):
    topic: str = ""
    language: str = "en"
    earlier: Earlier | None = None
    plan: list[str] = []
    pending: list[str] = []
    """The sub-questions of the next round of research."""
    arrivals: Annotated[list[Finding], _collect] = []
    """Written by the researchers side by side; None empties it."""
    findings: list[Finding] = []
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
    open_questions: list[str] = []
    short_of_budget: bool = False
    reusable: bool = True
    """False once the user has edited the plan or steered."""

    def wishes(self, steering: list[str]) -> list[str]:
        return [*(self.earlier.wishes if self.earlier else ()), *steering]
