"""What the graph of one check checkpoints."""

from datetime import date

from pydantic import BaseModel

from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.retrieval.documents import Document
from news_agent.text.language import answer_language
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import RunState
from news_agent.workflows.steps.plugins import Additions
from news_agent.workflows.steps.story import Entry
from news_agent.workflows.watch.memory import Lesson, Memory


class CheckState(RunState):
    """The memory is not here: it cannot change while a check holds the watch's thread."""

    today: date = date.min
    found: list[Document] = []
    read_again: list[Document] = []
    """Today's text of pages that the watch has quoted."""
    unsearched: list[str] = []
    """The topics whose search failed, wholly or in part."""
    untold: list[Entry] = []
    additions: Additions = Additions()
    lesson: Lesson = Lesson()


class Article(BaseModel, frozen=True):
    """A document, with what a comparison reads of it."""

    document: Document
    topic: str
    sentences: list[str]
    """Those that may be on the topic, in order."""
    on_topic: list[str]
    """Those that are on it by their words alone."""
    unread: frozenset[str]
    """Those that no earlier check has compared."""


def topics_of(deps: Deps) -> dict[str, str]:
    """Map each topic to what it asks. A watch of one question has the topic ""."""
    return {topic: topic for topic in deps.request.topics} or {"": deps.request.query}


def language_of(deps: Deps) -> str:
    return answer_language(deps.request.query, requested=deps.request.language)


def has_watch(deps: Deps) -> bool:
    """False for a digest that was asked for once, which neither has nor leaves a memory."""
    return deps.job.run.kind == "watch"


async def load_memory(deps: Deps, state: CheckState) -> Memory:
    stored = await deps.job.thread.watch_memory() if has_watch(deps) else ""
    if stored is None:
        raise NewsAgentError(ErrorCode.NOT_FOUND, "This check's watch has been deleted.")
    return Memory.load(stored, deps.request, state.today)
