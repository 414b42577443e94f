"""What a watch keeps from one check to the next. Every part is bounded."""

import hashlib
from collections.abc import Iterable
from datetime import date, timedelta

from pydantic import BaseModel

from news_agent.contract.requests import RunRequest
from news_agent.no_model.changes import Fact
from news_agent.retrieval.documents import Document
from news_common.domains import url_key
from news_common.text import storable

MOST_SEEN = 500
MOST_REPORTED = 200
MOST_READ = 400
_READ_AGAIN = 3
# Search engines list some articles days after they came out.
_OVERLAP = timedelta(days=3)


class Seen(BaseModel, frozen=True):
    url: str
    wording: str | None
    """A digest of its sentences on the question, if it has some and was read in full."""
    skimmed: bool = False
    """Only its snippet was read, which said nothing. Another day, the page may."""

    @classmethod
    def of(cls, document: Document, sentences: Iterable[str]) -> "Seen":
        source, text = document.source, "\n".join(sentences)
        is_snippet = source.read == "snippet"
        return cls(
            url=source.url or _digest(document.text),
            wording=_digest(text) if text and not is_snippet else None,
            skimmed=is_snippet and not text,
        )


class Lesson(BaseModel, frozen=True):
    """What one check adds."""

    queries: list[str] = []
    seen: list[Seen] = []
    facts: list[Fact] = []
    complete: bool = True
    """Every search answered, so the next check need not cover these days again."""


class Memory(BaseModel, frozen=True):
    asked: str = ""
    """A digest of the question and filters under which articles were seen."""
    queries: list[str] = []
    checked_on: date | None = None
    since: date | None = None
    """Where the searches of `checked_on` began."""
    seen: list[Seen] = []
    facts: list[Fact] = []
    """Like `seen`, in the order in which they were met."""

    @classmethod
    def load(cls, stored: str, request: RunRequest, today: date) -> "Memory":
        """After a change of question or filters, articles deserve another look; facts stay."""
        fields = {"query", "days", "include_domains", "exclude_domains"}
        asked = _digest(request.model_dump_json(include=fields))
        memory = cls.model_validate_json(stored) if stored else cls()
        if memory.asked != asked:
            return cls(asked=asked, facts=memory.facts)
        seen = [one for one in memory.seen if not one.skimmed or memory.checked_on == today]
        return memory.model_copy(update={"seen": seen})

    def start_of_search(self, today: date) -> date | None:
        """Fixed for a day: other dates would bring other hits, and a second check would differ."""
        if self.checked_on is None or today < self.checked_on:
            return None
        return self.since if today == self.checked_on else self.checked_on - _OVERLAP

    def settled_urls(self) -> list[str]:
        """The articles not worth reading again. The latest few may still be rewritten."""
        read = [seen for seen in self.seen if seen.wording]
        live = {seen.url for seen in read[-_READ_AGAIN:]}
        return [seen.url for seen in self.seen if seen.url not in live]

    def is_news(self, now: Seen) -> bool:
        key = url_key(now.url)
        before = next((seen for seen in self.seen if url_key(seen.url) == key), None)
        return before is None or bool(before.wording and now.wording not in (None, before.wording))

    def after(self, lesson: Lesson, today: date) -> "Memory":
        seen = {one.url: one for one in [*self.seen, *lesson.seen]}
        facts: dict[str, Fact] = {}
        for fact in [*self.facts, *lesson.facts]:
            # Met again, a sentence is kept longer, but keeps its date and its having been told.
            first = facts.pop(fact.text, fact)
            facts[fact.text] = fact if fact.reported else first
        kept = {
            *[text for text, fact in facts.items() if fact.reported][-MOST_REPORTED:],
            *[text for text, fact in facts.items() if not fact.reported][-MOST_READ:],
        }
        days = {"checked_on": today, "since": self.start_of_search(today)}
        return self.model_copy(
            update={
                "queries": lesson.queries,
                "seen": list(seen.values())[-MOST_SEEN:],
                "facts": [fact for text, fact in facts.items() if text in kept],
                **(days if lesson.complete else {}),
            }
        )


def _digest(text: str) -> str:
    return hashlib.sha256(storable(text).encode()).hexdigest()[:16]
