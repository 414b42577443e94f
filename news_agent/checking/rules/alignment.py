"""Find the passages that a sentence rests on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from news_agent.checking.rules.reading import ROOT, Passage, Reading, Sentence

_CANDIDATES = 12
_MOST_PASSAGES = 3


@dataclass(frozen=True)
class Alignment:
    claim: Sentence
    readings: Sequence[Reading]
    ranked: list[Passage]
    """Those that share most with the claim, best first."""
    cover: list[Passage]
    """The few that together hold most of its terms, best first."""

    def knows(self, term: str) -> bool:
        return any(term[:ROOT] in reading.roots for reading in self.readings)

    def shared(self, passage: Passage) -> frozenset[str]:
        return self.claim.terms & passage.terms

    def closest(self) -> list[Passage]:
        """The passages that are about the same thing as the claim, if any is."""
        needed = max(2, len(self.claim.terms) * 0.4)
        return [passage for passage in self.ranked if len(self.shared(passage)) >= needed]

    def context(self, size: int) -> list[Passage]:
        """What a stronger checker should read, within `size` characters, in the sources' order.

        After the passages that match come those that say who "he" is and which "storm" is meant:
        the sentence before, and the lead.
        """
        texts = {reading.source.id: reading.passages for reading in self.readings}
        before = [texts[p.source_id][p.position - 1] for p in self.cover[:1] if p.position]
        leads = [passages[0] for passages in texts.values() if passages]
        rest = (passage for passages in texts.values() for passage in passages[: size // 40])
        chosen: list[Passage] = []
        for passage in dict.fromkeys(
            [*self.cover, *self.ranked[:3], *before, *leads, *self.ranked, *rest]
        ):
            if len(passage.text) <= size or not chosen:
                chosen.append(passage)
                size -= len(passage.text)
        return sorted(chosen, key=lambda passage: (passage.source_id, passage.position))


def align(claim: Sentence, readings: Sequence[Reading]) -> Alignment:
    weights: Counter[Passage] = Counter()
    for term in dict.fromkeys(claim.sequence):
        passages = [p for reading in readings for p in reading.index.get(term, ())]
        # A term that is all over the source says little about where the claim comes from.
        weight = 10 + 20 // (len(passages) or 1)
        for passage in passages:
            weights[passage] += weight
    numbers = {word for word in claim.words if word[0].isdigit()}

    def likeness(passage: Passage) -> int:
        same_numbers = len(numbers.intersection(passage.words))
        return weights[passage] + 20 * same_numbers + 5 * len(claim.word_pairs & passage.word_pairs)

    ranked = sorted((p for p, _ in weights.most_common(_CANDIDATES)), key=likeness, reverse=True)
    cover = ranked[:1]
    left = claim.terms.difference(*(passage.terms for passage in cover))
    while ranked and len(cover) < _MOST_PASSAGES:
        best = max(ranked, key=lambda passage: len(left & passage.terms))
        if not left & best.terms:
            break
        cover.append(best)
        left -= best.terms
    return Alignment(claim, readings, ranked, cover)


@dataclass(frozen=True)
class Conflict:
    """Where a sentence departs from its source."""

    reason: str
    passage: Passage | None = None
    is_doubt: bool = False
    """The rules see a difference, but honest paraphrase often makes the same one."""
    is_replacement: bool = False
    """The source has another value in this very place, and this one nowhere."""
