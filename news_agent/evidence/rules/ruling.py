"""Weigh what the rules found into a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from news_agent.answers import Verdict
from news_agent.evidence.language import detect_language
from news_agent.evidence.rules import naming, quantities, stance
from news_agent.evidence.rules.alignment import Alignment, Conflict, align
from news_agent.evidence.rules.bylines import without_bylines
from news_agent.evidence.rules.reading import Passage, Reading, Sentence

_RULES = (
    quantities.figure_conflicts,
    quantities.date_conflicts,
    stance.negation_conflicts,
    stance.direction_conflicts,
    stance.certainty_conflicts,
    naming.quotation_conflicts,
    naming.name_conflicts,
)
_SUPPORTED_FROM = 0.6
_UNRELATED_BELOW = 0.35
_VERBATIM_FROM = 0.85
_WORTH_A_LOOK = 0.5


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str
    passages: Sequence[Passage]
    """Those that back the sentence, or the one that it departs from."""
    alignment: Alignment
    """Against all the sources in question, for a stronger checker to start from."""
    score: float = 0.0
    """How closely the wording follows the source, from 0 to 1."""
    is_certain: bool = False
    is_translated: bool = False


def judge(text: str, readings: Sequence[Reading]) -> Ruling:
    """Each source is tried alone, then all together: one that backs the sentence is enough."""
    claim = Sentence(without_bylines(text, [reading.source for reading in readings]))
    together = _weigh(align(claim, readings))
    if len(readings) > 1:
        alone = [_weigh(align(claim, [r])) for r in readings if may_back(claim, r)]
        backing = [ruling for ruling in alone if ruling.verdict == "supported"]
        if backing:
            best = max(backing, key=lambda ruling: (ruling.is_certain, ruling.score))
            return replace(best, alignment=together.alignment)
    return together


def backing_passage(claim: Sentence, reading: Reading) -> Passage | None:
    """Where one more source says the same, if it does."""
    if not may_back(claim, reading):
        return None
    ruling = _weigh(align(claim, [reading]))
    return ruling.passages[0] if ruling.verdict == "supported" else None


def may_back(claim: Sentence, reading: Reading) -> bool:
    return len(claim.terms & reading.vocabulary) >= _WORTH_A_LOOK * len(claim.terms)


def _weigh(alignment: Alignment) -> Ruling:
    claim, cover = alignment.claim, alignment.cover
    known = sum(map(alignment.knows, claim.terms)) / (len(claim.terms) or 1)
    if known < 0.8 and _is_translated(alignment):
        reason = "The rules cannot compare a sentence with a source in another language."
        return Ruling("unsure", reason, [], alignment, is_translated=True)
    if not claim.terms:
        return Ruling(
            "unsure", "The sentence gives the rules too little to compare.", [], alignment
        )

    conflicts = [conflict for rule in _RULES for conflict in rule(alignment)]
    score = _score(alignment)
    if conflicts:
        return _departure(min(conflicts, key=lambda c: c.is_doubt), alignment, known, score)
    if known < _UNRELATED_BELOW or not cover:
        return Ruling("unsupported", "The source does not say this.", [], alignment, score)
    if _is_verbatim(alignment):
        reason = "The source says this in almost the same words."
        return Ruling("supported", reason, cover[:1], alignment, score, is_certain=True)
    if score >= _SUPPORTED_FROM:
        reason = "The source covers this, and its figures, dates and names agree."
        return Ruling("supported", reason, cover, alignment, score)
    reason = "The source covers only part of this, or words it too differently to tell."
    return Ruling("unsure", reason, alignment.closest()[:1], alignment, score)


def _departure(conflict: Conflict, alignment: Alignment, known: float, score: float) -> Ruling:
    is_doubt = conflict.is_doubt and known >= _UNRELATED_BELOW
    return Ruling(
        "unsure" if is_doubt else "unsupported",
        conflict.reason,
        [conflict.passage] if conflict.passage else [],
        alignment,
        score,
    )


def _is_translated(alignment: Alignment) -> bool:
    return any(
        detect_language(alignment.claim.text, reading.language) != reading.language
        for reading in alignment.readings
    )


def _is_verbatim(alignment: Alignment) -> bool:
    claim, passage = alignment.claim, alignment.cover[0]
    pairs = set(pairwise(claim.sequence))
    in_order = len(pairs.intersection(pairwise(passage.sequence)))
    return claim.terms <= passage.terms and in_order >= _VERBATIM_FROM * len(pairs)


def _score(alignment: Alignment) -> float:
    claim = alignment.claim
    return sum(map(alignment.knows, claim.terms)) / len(claim.terms)
