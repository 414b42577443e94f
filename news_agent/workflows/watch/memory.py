"""What a watch keeps from one check to the next. Every part is bounded."""

import hashlib
from datetime import date, timedelta

from pydantic import BaseModel, model_validator

from news_agent.contract.requests import RunRequest
from news_agent.retrieval.documents import Document
from news_agent.text.words import words
from news_agent.workflows.steps.story import Entry, Story
from news_common.text import storable

MOST_SEEN = 1500
MOST_TOLD = 400
MOST_SENTENCES = 8000
# Search engines list some articles days after they came out.
_OVERLAP = timedelta(days=3)
# On a busy subject, days of articles already seen would crowd the newest out of the results.
BUSY_OVERLAP = timedelta(days=1)


class Seen(BaseModel, frozen=True):
    url: str
    skimmed: bool = False
    """Only its snippet was had, so its page gets another chance on another day."""


class Progress(BaseModel, frozen=True):
    """How far the searches for one topic have come."""

    query: str
    checked_on: date | None = None
    """The last day on which a search answered in full."""
    since: date | None = None
    """Where that search began."""
    is_busy: bool = False
    """It gave as many results as were asked for."""

    def start(self, today: date) -> date | None:
        """Fixed for a day: other dates would bring other hits, and a second check would differ."""
        if self.checked_on is None or today < self.checked_on:
            return None
        if today == self.checked_on:
            return self.since
        return self.checked_on - (BUSY_OVERLAP if self.is_busy else _OVERLAP)


class Lesson(BaseModel, frozen=True):
    """What one check adds."""

    progress: dict[str, Progress] = {}
    seen: list[Seen] = []
    sentences: list[str] = []
    told: list[Entry] = []
    waiting: list[Entry] = []
    passages: list[Document] = []


class Memory(Story, frozen=True):
    asked: str = ""
    """A digest of the question and filters under which articles were seen."""
    progress: dict[str, Progress] = {}
    """By topic. A watch of one question has the topic ""."""
    seen: list[Seen] = []
    sentences: list[str] = []
    """The keys of the sentences that have been compared, so that a copy costs nothing."""
    waiting: list[Entry] = []
    """Changes that no report has had room for yet."""
    passages: list[Document] = []
    """What the waiting changes cite."""

    @model_validator(mode="before")
    @classmethod
    def _from_one_question(cls, stored: object) -> object:
        """Read a memory that was stored at schema 0004, before there were topics."""
        if not (isinstance(stored, dict) and "facts" in stored):
            return stored
        days = {name: stored[name] for name in ("checked_on", "since")}
        return stored | {
            "progress": {"": {"query": stored["queries"][0], **days}} if stored["queries"] else {},
            "sentences": [sentence_key(fact["text"]) for fact in stored["facts"]],
        }

    @classmethod
    def load(cls, stored: str, request: RunRequest, today: date) -> "Memory":
        """After a change of question or filters, articles deserve another look; the rest stays."""
        fields = {"query", "days", "include_domains", "exclude_domains"}
        fields |= {"topics"} if request.topics else set()
        asked = _digest(request.model_dump_json(include=fields))
        memory = cls.model_validate_json(stored) if stored else cls()
        if memory.asked != asked:
            kept = {t: one for t, one in memory.progress.items() if t in request.topics}
            return memory.model_copy(update={"asked": asked, "progress": kept, "seen": []})
        if memory.was_checked_on(today):
            return memory
        return memory.model_copy(update={"seen": [one for one in memory.seen if not one.skimmed]})

    def without_document(self, document_id: str) -> "Memory":
        """Forget what a deleted document gave that no report has told yet."""
        waiting = [e for e in self.waiting if not e.source or e.source.document_id != document_id]
        passages = [one for one in self.passages if one.source.document_id != document_id]
        return self.model_copy(update={"waiting": waiting, "passages": passages})

    def was_checked_on(self, day: date) -> bool:
        return any(one.checked_on == day for one in self.progress.values())

    def after(self, lesson: Lesson) -> "Memory":
        seen = {one.url: one for one in [*self.seen, *lesson.seen]}
        sentences = dict.fromkeys([*self.sentences, *lesson.sentences])
        return Memory(
            asked=self.asked,
            progress=lesson.progress,
            seen=list(seen.values())[-MOST_SEEN:],
            sentences=list(sentences)[-MOST_SENTENCES:],
            told=[*self.told, *lesson.told][-MOST_TOLD:],
            waiting=lesson.waiting,
            passages=lesson.passages,
        )


def sentence_key(sentence: str) -> str:
    """Give a short key that is the same whatever the case, spacing and punctuation."""
    return _digest(" ".join(words(sentence)))[:12]


def _digest(text: str) -> str:
    return hashlib.sha256(storable(text).encode()).hexdigest()[:16]
