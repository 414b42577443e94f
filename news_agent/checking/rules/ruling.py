"""Weigh what the rules found into a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from news_agent.checking.rules import naming, quantities, scoring, stance, timing, wording
from news_agent.checking.rules.alignment import Alignment, Conflict, align
from news_agent.checking.rules.bylines import without_bylines
from news_agent.checking.rules.reading import Passage, Reading, Sentence
from news_agent.contract.answers import Verdict
from news_agent.text.language import detect_language

_RULES = (
    quantities.figure_conflicts,
    timing.date_conflicts,
    stance.negation_conflicts,
    stance.direction_conflicts,
    stance.certainty_conflicts,
    naming.quotation_conflicts,
    naming.name_conflicts,
    naming.pronoun_conflicts,
    wording.additions,
)
# However long a sentence is, this much of it must come from one passage.
_LEAST_SHARE = 0.3
_UNRELATED_BELOW = 0.35
_WORTH_A_LOOK = 0.5
_SAME_LANGUAGE_FROM = 0.6
_LONGEST_CLAIM = 2000


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str
    passages: Sequence[Passage]
    """Those that back the sentence, or the one that it departs from."""
    alignment: Alignment
    """Against all the sources in question, for a stronger checker to start from."""
    score: float = 0.0
    """The log-odds that it is true to the source, by its wording alone."""
    is_by_score: bool = False
    """No rule spoke, so the score alone decided."""
    has_conflict: bool = False
    is_certain: bool = False
    is_translated: bool = False


def judge(text: str, readings: Sequence[Reading]) -> Ruling:
    """Each source is tried alone, then all together: one that backs the sentence is enough."""
    if len(text) > _LONGEST_CLAIM:
        reason = f"At over {_LONGEST_CLAIM:,} characters this is too long to check as one claim."
        return Ruling("unsure", reason, [], align(Sentence(""), readings), is_certain=True)
    for reading in readings:
        if original := reading.original_of(text):
            alignment = Alignment(original, readings, [original], [original])
            reason = "The source says this word for word."
            return Ruling("supported", reason, [original], alignment, is_certain=True)
    claim = Sentence(without_bylines(text, [reading.source for reading in readings]))
    together = _weigh(align(claim, readings))
    if len(readings) > 1:
        alone = [_weigh(align(claim, [r])) for r in readings if _may_back(claim, r)]
        backing = [ruling for ruling in alone if ruling.verdict == "supported"]
        if backing:
            best = max(backing, key=lambda ruling: (ruling.is_certain, ruling.score))
            return replace(best, alignment=together.alignment)
    return together


def backing_passage(claim: Sentence, reading: Reading) -> Passage | None:
    """Where one more source says the same, if it does."""
    if original := reading.original_of(claim.text):
        return original
    if (excerpt := reading.excerpt_like(claim)) is None:
        return None
    alignment = align(claim, [excerpt])
    if not alignment.cover or scoring.best_share(alignment) < _LEAST_SHARE:
        return None
    ruling = _weigh(alignment)
    return ruling.passages[0] if ruling.verdict == "supported" else None


def _may_back(claim: Sentence, reading: Reading) -> bool:
    return len(claim.terms & reading.vocabulary) >= _WORTH_A_LOOK * len(claim.terms)


def _weigh(alignment: Alignment) -> Ruling:
    claim, cover = alignment.claim, alignment.cover
    known = wording.known_share(alignment)
    if known < _SAME_LANGUAGE_FROM and _is_translated(alignment):
        reason = "The rules cannot compare a sentence with a source in another language."
        return Ruling("unsure", reason, [], alignment, is_translated=True)
    if not claim.terms:
        return Ruling(
            "unsure", "The sentence gives the rules too little to compare.", [], alignment
        )

    conflicts = [conflict for rule in _RULES for conflict in rule(alignment)]
    signs = scoring.read_signs(alignment)
    score = scoring.score(signs)
    if conflicts:
        return _departure(min(conflicts, key=lambda c: c.is_doubt), alignment, known, score)
    if known < _UNRELATED_BELOW or not cover:
        return Ruling("unsupported", "The source does not say this.", [], alignment, score)
    if wording.is_verbatim(alignment):
        reason = "The source says this in almost the same words."
        return Ruling("supported", reason, cover[:1], alignment, score, is_certain=True)
    is_by_score = scoring.best_share(alignment) >= _LEAST_SHARE
    if is_by_score and score > 0:
        reason = "The source covers this, and its figures, dates and names agree."
        passages = cover + quantities.figure_passages(alignment)
        return Ruling("supported", reason, passages, alignment, score, is_by_score)
    reason = (
        "The source has these words, but does not put them together this way."
        if signs.recombined
        else "The source covers only part of this, or words it too differently to tell."
    )
    return Ruling("unsure", reason, alignment.closest()[:1], alignment, score, is_by_score)


def _departure(conflict: Conflict, alignment: Alignment, known: float, score: float) -> Ruling:
    is_doubt = conflict.is_doubt and known >= _UNRELATED_BELOW
    return Ruling(
        "unsure" if is_doubt else "unsupported",
        conflict.reason,
        [conflict.passage] if conflict.passage else [],
        alignment,
        score,
        has_conflict=True,
        is_certain=conflict.is_replacement and wording.is_verbatim(alignment),
    )


def _is_translated(alignment: Alignment) -> bool:
    return any(
        detect_language(alignment.claim.text, reading.language) != reading.language
        for reading in alignment.readings
    )
