"""What a watch knows during a check: what it has told, and the changes found since."""

from collections.abc import Mapping
from datetime import datetime

from news_agent.contract.answers import ChangeKind, Source
from news_agent.no_model.changes import Relation, Statement, relation
from news_agent.retrieval.documents import Document
from news_agent.workflows.steps.story import Entry
from news_agent.workflows.watch.memory import Memory

_MOST_OTHER_REPORTS = 8
_FIRST_THAT_APPLIES: tuple[Relation, ...] = ("repeats", "lags", "contradicts", "updates")


def published_at(document: Document) -> datetime:
    return document.source.published or document.source.retrieved_at


class Known:
    """`subjects` are the terms of each topic."""

    def __init__(self, memory: Memory, subjects: Mapping[str, frozenset[str]]) -> None:
        self._told = {entry.id: entry for entry in memory.told}
        self._untold = {entry.id: entry for entry in memory.waiting}
        self._last_id = max([0, *self._told, *self._untold])
        self._subjects = subjects
        self._statements: dict[int, Statement] = {}

    @property
    def untold(self) -> list[Entry]:
        return list(self._untold.values())

    @property
    def current(self) -> list[Entry]:
        """List the entries that nothing has replaced, oldest first."""
        entries = [*self._told.values(), *self._untold.values()]
        replaced = {id_ for entry in entries for id_ in entry.supersedes}
        return [entry for entry in entries if entry.quote and entry.id not in replaced]

    def statement(self, text: str, published: datetime, topic: str | None) -> Statement:
        return Statement(text, published, self._subjects.get(topic or "", frozenset()))

    def related(self, new: Statement, topic: str) -> tuple[Relation, Entry] | None:
        """Find the entry that a sentence plainly repeats or revises, if there is one."""
        current = {entry.id for entry in self.current}
        found: dict[Relation, Entry] = {}
        # The last of each relation wins: the largest toll, or else the latest entry.
        for entry in sorted([*self._told.values(), *self._untold.values()], key=self._toll_of):
            how = relation(new, self._statement_of(entry)) if entry.quote else None
            if how == "repeats" or (how and entry.id in current and (entry.topic or "") == topic):
                found[how] = entry
        return next(((how, found[how]) for how in _FIRST_THAT_APPLIES if how in found), None)

    def add(self, entry: Entry, kind: ChangeKind = "new", earlier: Entry | None = None) -> Entry:
        """Add a change, which may revise an `earlier` entry."""
        self._last_id += 1
        fields: dict[str, object] = {"id": self._last_id}
        if earlier:
            fields |= {"kind": kind, "replaces": earlier.id, "previous": earlier.text}
        if earlier and earlier.id in self._untold and kind != "contradicted":
            fields |= self._overtake(earlier, entry, kind)
        entry = entry.model_copy(update=fields)
        if entry.quote or entry.previous:
            self._untold[entry.id] = entry
        return entry

    def outdate_tolls(self, entry: Entry) -> None:
        """Drop the untold tolls that a new entry leaves behind, and note those that were told."""
        new = self._statement_of(entry)
        behind = [
            old
            for old in self.current
            if old.topic == entry.topic and old.published <= entry.published
            if (said := self._statement_of(old)).is_running_toll and relation(said, new) == "lags"
        ]
        outdates = list(entry.outdates)
        for old in behind:
            outdates += old.supersedes if self._untold.pop(old.id, None) else [old.id]
        self._untold[entry.id] = entry.model_copy(update={"outdates": outdates})

    def corroborate(self, entry: Entry, source: Source) -> None:
        """Note another report of a change that is yet to be told."""
        held = self._untold.get(entry.id)
        if held and source not in held.sources and len(held.also) < _MOST_OTHER_REPORTS:
            self._untold[entry.id] = held.model_copy(update={"also": [*held.also, source]})

    def _overtake(self, earlier: Entry, entry: Entry, kind: ChangeKind) -> dict[str, object]:
        """Give the fields of a change that revises one which the reader has not heard of."""
        said = self._statement_of(earlier)
        tells_more = earlier.kind == "new" and said.tolls and not said.is_running_toll
        if tells_more and kind == "updated" and not entry.page_changed:
            return {"kind": "new", "previous": None}
        del self._untold[earlier.id]
        inherited = earlier.model_dump(
            include={"kind", "replaces", "outdates", "previous", "page_changed"}
        )
        return inherited | {"is_lead": entry.is_lead or earlier.is_lead}

    def _toll_of(self, entry: Entry) -> float:
        return self._statement_of(entry).largest_toll

    def _statement_of(self, entry: Entry) -> Statement:
        if entry.id not in self._statements:
            self._statements[entry.id] = self.statement(entry.quote, entry.published, entry.topic)
        return self._statements[entry.id]
