"""Number sources for a reader: from 1, in the order of first citation, with distinct titles.

A thread's source ids count up and have gaps. Chat front ends take `[n]` to mean the n-th source
that they were sent and drop repeated titles, and a printed document should start at `[1]`.
"""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from news_agent.contract.answers import Answer, Source
from news_agent.text.citations import CITATION, cited_ids

_LIST_ENTRY = re.compile(r"^- \[(\d+)\] .*", re.MULTILINE)


def in_citation_order(answer: Answer) -> list[Source]:
    """Return the answer's sources by first citation, followed by those that it does not cite."""
    known = {source.id: source for source in answer.sources}
    return [known[id_] for id_ in dict.fromkeys([*cited_ids(answer.body), *known]) if id_ in known]


class Numbering:
    """One series of numbers, given out as sources are added or cited."""

    def __init__(self) -> None:
        self.sources: dict[int, Source] = {}
        """By number. Each has its number as its `id`, and a title that no other has."""
        self._titles: set[str] = set()
        self._citable: dict[int, Source] = {}
        self._numbers: dict[int, int] = {}

    def add(self, source: Source) -> int:
        """Give the source the next number, and return that."""
        number = len(self.sources) + 1
        title = source.title or source.publisher
        if title in self._titles and source.publisher:
            title = f"{title} ({source.publisher})"
        while title in self._titles:
            title = f"{title} ({number})"
        self._titles.add(title)
        self.sources[number] = source.model_copy(update={"id": number, "title": title})
        return number

    def expect(self, sources: Iterable[Source]) -> None:
        """Make sources known by their ids, so that `renumber_text` numbers them when cited."""
        self._citable |= {source.id: source for source in sources}

    def renumber_text(self, text: str) -> str:
        """Rewrite the citations of known sources. Other numbers in brackets stay as they are."""
        return CITATION.sub(lambda found: f"[{self._number(int(found[1]))}]", text)

    def renumber_answer(self, answer: Answer) -> Answer:
        """Rewrite the answer's text, its source list, and every part that names a source."""
        self.expect(answer.sources)
        numbers = sorted(self._number(source.id) for source in in_citation_order(answer))
        body = self.renumber_text(answer.text[: answer.body_end])
        changes: dict[str, Any] = {
            name: [self._renumber_part(part, answer.text) for part in parts]
            for name, parts in answer
            if name not in ("sources", "data") and isinstance(parts, list)
        }
        changes["text"] = body + _sorted_list(self.renumber_text(answer.text[answer.body_end :]))
        changes["body_end"] = len(body)
        changes["sources"] = [self.sources[number] for number in numbers]
        return answer.model_copy(update=changes)

    def _number(self, source_id: int) -> int:
        if source_id in self._citable and source_id not in self._numbers:
            self._numbers[source_id] = self.add(self._citable[source_id])
        return self._numbers.get(source_id, source_id)

    def _renumber_part(self, part: object, text: str) -> object:
        """Renumber a claim, its evidence, a change or an entry of a timeline."""
        if not isinstance(part, BaseModel):
            return part
        changes: dict[str, object] = {}
        for name, value in part:
            match name:
                case "source":
                    changes[name] = self._number(value)
                case "sources":
                    changes[name] = [self._number(source_id) for source_id in value]
                case "evidence":
                    changes[name] = [self._renumber_part(each, text) for each in value]
                case "text" | "reason":
                    changes[name] = self.renumber_text(value)
                case "start" | "end" if value is not None:
                    changes[name] = len(self.renumber_text(text[:value]))
        return part.model_copy(update=changes)


def _sorted_list(source_list: str) -> str:
    entries = iter(sorted(_LIST_ENTRY.finditer(source_list), key=lambda entry: int(entry[1])))
    return _LIST_ENTRY.sub(lambda _: next(entries)[0], source_list)
