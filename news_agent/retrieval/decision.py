"""What a message asks for. A model decides it; `no_model.routing` does when there is none."""

from typing import Literal

from pydantic import BaseModel

from news_agent.contract.files import FileRequest
from news_agent.retrieval.windows import DateRange

Task = Literal[
    "research",
    "follow_up",
    "small_talk",
    "plain",
    "app_prompt",
    "export",
    "revise",
    "brief",
    "check",
    "recheck",
    "digest",
    "story",
]
QuestionKind = Literal["other", "fact", "roundup", "explanation", "comparison"]


class Decision(BaseModel, frozen=True):
    task: Task = "research"
    question: str = ""
    """Whole, so that it can be understood without the conversation."""
    parts: list[str] = []
    """The separate things that the question asks, if there are several."""
    kind: QuestionKind = "other"
    background: bool = False
    """It asks how something works, which the general web explains better than the news."""
    queries: list[str] = []
    topics: list[str] = []
    """Of a digest."""
    urls: list[str] = []
    period: DateRange | None = None
    exclude_domains: list[str] = []
    depth: Literal["basic", "advanced"] = "basic"
    language: str = "en"
    search_language: str | None = None
    files: list[FileRequest] = []
    draft: str = ""
    """The part of the message that is to be checked."""
    reason: str = ""
