"""One sentence on its way through the checkers, and the record of its verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Protocol

from news_agent.checking.passages import Passage, SourceText, rank
from news_agent.contract.answers import Claim, ClaimKind, Evidence, Verdict
from news_agent.text.figures import find_figures
from news_agent.text.words import terms

# A source that a reader quoted backs the whole sentence if the quote has this much of its words.
_WHOLE_FROM = 0.6


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str
    passages: Sequence[Passage]
    """Those that back the sentence or, with no verdict, that come closest."""
    checked_by: str
    kind: ClaimKind | None = "fact"
    """None for a sentence that asserts nothing."""
    against: Sequence[Passage] = ()
    """The passages that say otherwise."""
    refers_back: bool = False
    """It makes no sense without the sentence before."""
    is_unread: bool = False
    """Nothing has said what kind of sentence it is, or whether it holds."""
    kept: Claim | None = None
    """The record of the same sentence in an earlier version, which still stands."""


@dataclass(frozen=True)
class Case:
    statement: str
    """What is tested, as plain text."""
    cited: Sequence[int]
    sources: Sequence[SourceText]
    """What it is tested against: the sources that it cites, or else those that may back it."""
    heading: str = ""
    """The heading and the lead-in that it stands under."""
    previous: str = ""
    """The sentence before, which tells who "he" is."""
    today: date | None = None
    """The day on which the text speaks, where that is known."""
    is_claim: bool = False
    """Its author offers it as something that the sources say."""
    is_heading: bool = False
    room: float = math.inf
    """The most tokens of sources that a judge is shown at once."""
    skipped: Sequence[SourceText] = ()
    """The text's other sources, of which a judge is told only the publishers and dates."""

    @cached_property
    def ranked(self) -> list[Passage]:
        return rank(self.statement, self.sources)

    @property
    def closest(self) -> list[Passage]:
        """The passage most like the sentence, if one shares more than a word with it."""
        wanted = frozenset(terms(self.statement))
        return [p for p in self.ranked[:1] if len(wanted & p.terms) >= min(2, len(wanted))]

    def unread(self, reason: str, checked_by: str) -> Finding:
        return Finding("unsure", reason, self.closest, checked_by, is_unread=True)


class Judge(Protocol):
    """A reader of sources: a model that can tell what a sentence means."""

    name: str

    async def decide(self, cases: Sequence[Case]) -> list[Finding]:
        """Give one finding for each case, in one call where calls are counted."""


def record(text: str, case: Case, finding: Finding, evidence: Sequence[SourceText]) -> Claim:
    """Make the claim that clients see. `evidence` is every source of the text."""
    if finding.kept:
        return finding.kept
    passages, sources, stories = list(finding.passages), list(case.cited), set()
    if finding.verdict == "supported" and passages:
        copies = [p for source in evidence if (p := source.original_of(case.statement))]
        passages += [p for p in copies if p.source_id in case.cited or not case.cited]
        backing = {p.source_id for p in copies} | _backing_alone(case.statement, finding.passages)
        # Sources that each give only a part of the sentence back it once between them.
        backing = backing or {passages[0].source_id}
        stories = {one.source.story or one.id for one in evidence if one.id in backing}
        sources = sources or sorted({passage.source_id for passage in passages})
    documents = {one.id: one.document for one in evidence}

    def quoted(passage: Passage, *, against: bool = False) -> Evidence:
        document = documents.get(passage.source_id)
        page = document.page_of(passage.text) if document else None
        return Evidence(source=passage.source_id, quote=passage.text, against=against, page=page)

    refutes = [quoted(p, against=True) for p in finding.against]
    backs = [quoted(p) for p in dict.fromkeys(passages) if p not in finding.against]
    return Claim(
        id=0,
        text=text,
        sources=sources,
        verdict=finding.verdict,
        evidence=backs + refutes if finding.verdict == "supported" else refutes + backs,
        independent_sources=len(stories),
        reason=finding.reason,
        checked_by=finding.checked_by,
        kind=finding.kind or "fact",
    )


def _backing_alone(statement: str, passages: Sequence[Passage]) -> set[int]:
    """Find the quoted sources whose passages hold the figures and most words of a sentence."""
    quoted = {passage.source_id for passage in passages}
    if len(quoted) == 1:
        return quoted
    wanted, figures = frozenset(terms(statement)), find_figures(statement)
    backing = set()
    for source_id in quoted:
        own = [passage for passage in passages if passage.source_id == source_id]
        held = wanted & frozenset().union(*(passage.terms for passage in own))
        has_figures = all(any(passage.gives(figure) for passage in own) for figure in figures)
        if has_figures and len(held) >= _WHOLE_FROM * len(wanted):
            backing.add(source_id)
    return backing
