"""The story so far: what a watch has reported, as a dated and cited timeline."""

from collections.abc import Sequence
from datetime import date

from pydantic import AwareDatetime, BaseModel, model_validator

from news_agent.checking import CheckedText
from news_agent.contract.answers import Change, ChangeKind, Mode, Source, TimelineEntry
from news_agent.retrieval.documents import Document
from news_agent.retrieval.listing import byline
from news_agent.text.citations import cite, without_citations
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase


class Entry(BaseModel, frozen=True):
    """One change, from when it is found until the story forgets it."""

    id: int = 0
    kind: ChangeKind = "new"
    quote: str
    """The source's sentence that it rests on. Empty when it tells of a withdrawal."""
    wording: CheckedText | None = None
    """The checked sentence that is told in place of the quote, with its citation."""
    source: Source | None = None
    """None only for an entry from a memory that kept no sources."""
    page: int | None = None
    """Of the quote, in an uploaded PDF."""
    also: list[Source] = []
    """Other reports of the same development."""
    published: AwareDatetime
    happened_on: date | None = None
    topic: str | None = None
    replaces: int | None = None
    previous: str | None = None
    """The text of the entry that it replaces, which the story may have forgotten."""
    outdates: list[int] = []
    """Other entries whose figures it leaves behind, though it does not plainly revise them."""
    page_changed: bool = False
    is_lead: bool = False
    is_major: bool = False
    private: bool = False
    waits_since: date | None = None
    """The day of the first report that had no room for it."""
    told_on: date | None = None

    @property
    def supersedes(self) -> list[int]:
        return [self.replaces, *self.outdates] if self.replaces else self.outdates

    @property
    def day(self) -> date:
        return self.happened_on or self.published.date()

    @property
    def text(self) -> str:
        """What it says, as Markdown with no citation."""
        return without_citations(self.wording.body) if self.wording else escape_markdown(self.quote)

    @property
    def sources(self) -> list[Source]:
        return [self.source, *self.also] if self.source else []

    @property
    def coverage(self) -> int:
        """How many independent reports have it. Copies count once, as does each publisher."""
        stories = {source.story for source in self.sources}
        return min(len(stories), len({source.publisher for source in self.sources}))

    def line(self, language: str) -> CheckedText:
        """Give its sentence with the citation, and who published it when."""
        if self.source is None:
            return CheckedText.join(f"“{self.text}”")
        starts = [(0, self.page)] if self.page else []
        said = self.wording or CheckedText.of_extracts(
            [(self.source.id, self.quote)],
            [Document(source=self.source, text=self.quote, page_starts=starts)],
            template="{}",
        )
        return CheckedText.join(said, f" ({byline(self.source, language)})")

    def change(self) -> Change:
        ids = [source.id for source in self.sources]
        return Change(
            kind=self.kind,
            text=f"{self.text} {cite(ids[:1])}",
            sources=ids,
            verdict="supported",
            previous=self.previous,
            topic=self.topic,
            date=self.day.isoformat(),
        )


class Story(BaseModel, frozen=True):
    """The part of a watch's memory that its thread and its routes read too."""

    told: list[Entry] = []
    """In the order in which they were reported."""

    @model_validator(mode="before")
    @classmethod
    def _from_facts(cls, stored: object) -> object:
        """Read a memory that was stored at schema 0004, with its sentences as `facts`."""
        if not (isinstance(stored, dict) and "facts" in stored):
            return stored
        reported = [fact for fact in stored["facts"] if fact["reported"]]
        told = [
            {"id": number, "quote": fact["text"], "published": fact["published"]}
            for number, fact in enumerate(reported, 1)
        ]
        return stored | {"told": told}

    @staticmethod
    def of(memory: str | None) -> "Story":
        return Story.model_validate_json(memory) if memory else Story()

    @property
    def is_private(self) -> bool:
        return any(entry.private for entry in self.told)

    @property
    def mode(self) -> Mode:
        return "model" if any(one.wording and one.quote for one in self.told) else "extractive"

    def documents(self) -> list[Document]:
        """Make a document of the sentences quoted from each source, the newest first."""
        by_source: dict[int, Document] = {}
        for entry in reversed(self.told):
            if source := entry.source:
                held = by_source.get(source.id)
                text = f"{entry.quote}\n\n{held.text}" if held else entry.quote
                by_source[source.id] = Document(source=source, text=text, private=not source.url)
        return list(by_source.values())

    def timeline(self) -> list[TimelineEntry]:
        return [
            TimelineEntry(
                date=entry.day.isoformat(),
                text=entry.text,
                sources=[entry.source.id] if entry.source else [],
                verdict="supported",
                kind=entry.kind,
                topic=entry.topic,
                superseded_by=later.text if later else None,
            )
            for entry, later in self._in_order()
        ]

    def text(self, language: str, *, latest: int | None = None) -> CheckedText:
        """Write it as a dated list, oldest first."""
        parts: list[CheckedText | str] = []
        for entry, later in self._in_order()[-latest if latest else 0 :]:
            parts.append(f"- **{entry.day}**: ")
            if entry.topic:
                parts.append(f"{escape_markdown(entry.topic)} · ")
            line = entry.line(language)
            if later:
                fate = "superseded" if later.kind in ("new", "updated") else f"change_{later.kind}"
                parts.append(f"*{phrase(fate, language)} ({later.day}):* ")
                claims = [claim.model_copy(update={"overtaken": True}) for claim in line.claims]
                line = line.model_copy(update={"claims": claims})
            parts += [line, "\n"]
        return CheckedText.join(*parts or [phrase("no_story", language)])

    def _in_order(self) -> Sequence[tuple[Entry, Entry | None]]:
        """Pair each entry with the one that replaced it."""
        later = {id_: entry for entry in self.told for id_ in entry.supersedes}
        in_order = sorted(self.told, key=lambda entry: (entry.day, entry.published, entry.id))
        return [(entry, later.get(entry.id)) for entry in in_order]
