"""What the conversation graph checkpoints."""

from pydantic import BaseModel

from news_agent.checking import CheckedText
from news_agent.contract.answers import File, Mode, Outcome, TimelineEntry
from news_agent.contract.requests import RunRequest
from news_agent.retrieval.decision import Decision
from news_agent.retrieval.documents import Document
from news_agent.retrieval.searches import BASIC_SEARCHES
from news_agent.retrieval.windows import Window
from news_agent.workflows.bandit import Depth
from news_agent.workflows.job import Handover
from news_agent.workflows.steps.conversation import Memory
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.plugins import Additions
from news_agent.workflows.steps.write import Assignment


class Research(BaseModel, frozen=True):
    window: Window
    rounds: int = 0
    searches: int = 0
    queries: list[str] = []
    """To search for next. Empty once there is nothing more to ask."""
    asked: list[str] = []
    named: list[str] = []
    """Where the addresses in the message led."""
    widened: bool = False
    incomplete: bool = False
    """A search, or a page that the user named, failed."""


class Writing(BaseModel, frozen=True):
    """What `llm_node` wrote: a model's `draft`, or text that needs no check."""

    mode: Mode
    draft: str | None = None
    checked: CheckedText | None = None
    outcome: Outcome = "answered"
    cut_off: bool = False
    files: list[File] | None = None
    timeline: list[TimelineEntry] | None = None


class State(RunState):
    memory: Memory = Memory()
    """The only part that one turn hands to the next."""
    decision: Decision = Decision()
    research: Research | None = None
    found: list[Document] = []
    additions: Additions = Additions()
    reply: Writing | None = None
    suggestions: list[str] = []
    tried: tuple[str, Depth] | None = None
    """The kind of question and its depth, where the bandit chose that."""
    handover: Handover | None = None
    remembered: bool = True

    def assignment(self, request: RunRequest) -> Assignment:
        return Assignment(
            evidence=self.evidence,
            question=self.decision.question,
            language=self.decision.language,
            strict=request.checking == "strict",
            check=self.decision.task != "plain",
        )

    @property
    def searches_left(self) -> int | None:
        """How many more searches the turn may make. At `advanced` only its rounds are limited."""
        made = self.research.searches if self.research else 0
        return BASIC_SEARCHES - made if self.decision.depth == "basic" else None


CLEARED: dict[str, object] = {
    "decision": {},
    "research": None,
    "found": [],
    "suggestions": [],
    "additions": {},
    "reply": None,
}
NEW_TURN = CLEARED | {
    "answer": None,
    "evidence": [],
    "private": False,
    "tried": None,
    "handover": None,
    "remembered": True,
}
