"""One sentence on its way through the checkers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from news_agent.checking.rules import Passage, Reading, Ruling, backing_passage, judge
from news_agent.checking.rules.timing import stale_conflict
from news_agent.checking.segments import Segment
from news_agent.checking.statements import plain_text, presumed_figures
from news_agent.contract.answers import Claim, Evidence, Verdict
from news_agent.retrieval.documents import Document
from news_agent.text.citations import without_citations


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str
    passages: Sequence[Passage]
    checked_by: str


@dataclass(frozen=True)
class Case:
    statement: str
    """What is tested, as plain text."""
    after: str
    """What the reader saw just before, which tells who "he" is."""
    cited: list[int]
    ruling: Ruling

    @property
    def by_rules(self) -> Finding:
        return Finding(self.ruling.verdict, self.ruling.reason, self.ruling.passages, "rules")


class Judge(Protocol):
    """A checker stronger than the rules."""

    name: str

    async def decide(self, cases: Sequence[Case]) -> Sequence[Finding | None]:
        """One for each case; None is no opinion."""


class Dossier:
    """The sources of one text, each prepared once for all its sentences."""

    def __init__(self, documents: Sequence[Document], today: date | None = None) -> None:
        """With `today`, the text is being written now, and must not pass old news off as fresh."""
        self._readings = {document.source.id: Reading(document) for document in documents}
        self._today = today

    def statement_of(self, segment: Segment) -> str:
        """What to test: the whole sentence, if it takes for granted a figure that no source has."""
        if segment.kind != "sentence" or not self._readings:
            return segment.statement
        invented = any(
            not any(reading.gives(figure) for reading in self._readings.values())
            for figure in presumed_figures(segment.text)
        )
        return plain_text(segment.text) if invented else segment.statement

    def open_case(self, statement: str, *, cited: Sequence[int], after: str = "") -> Case:
        """A sentence that cites no known source is tested against them all."""
        known = [source_id for source_id in cited if source_id in self._readings]
        readings = [self._readings[source_id] for source_id in known or self._readings]
        return Case(statement, without_citations(after), known, judge(statement, readings))

    def claim(self, text: str, case: Case, finding: Finding) -> Claim:
        """The record of a verdict, with the other sources that say the same counted in."""
        finding = self._dated(case, finding)
        evidence = [Evidence(source=p.source_id, quote=p.text) for p in finding.passages]
        sources = case.cited
        stories: set[str | int] = set()
        if finding.verdict == "supported":
            quoted = {passage.source_id for passage in finding.passages}
            # Sources that each give only a part of the sentence back it once between them.
            backing = list(quoted) if len(quoted) == 1 else []
            for source_id, reading in self._readings.items():
                if source_id in quoted:
                    continue
                if passage := backing_passage(case.ruling.alignment.claim, reading):
                    backing.append(source_id)
                    if source_id in case.cited or not case.cited:
                        evidence.append(Evidence(source=source_id, quote=passage.text))
            stories = {self._readings[i].source.story or i for i in backing or [min(quoted)]}
            sources = case.cited or sorted({item.source for item in evidence})
        return Claim(
            id=0,
            text=text,
            sources=sources,
            verdict=finding.verdict,
            evidence=evidence,
            independent_sources=len(stories),
            reason=finding.reason,
            checked_by=finding.checked_by,
        )

    def _dated(self, case: Case, finding: Finding) -> Finding:
        """The other checkers compare words, and don't know what day it is."""
        if finding.verdict != "supported" or self._today is None:
            return finding
        backing = [(p, self._readings[p.source_id].source) for p in finding.passages]
        if conflict := stale_conflict(case.statement, backing, self._today):
            verdict: Verdict = "unsure" if conflict.is_doubt else "unsupported"
            return Finding(verdict, conflict.reason, finding.passages, "rules")
        return finding
