"""Sources cut into sentences, and the ways to find the ones that a claim rests on."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from news_agent.retrieval.documents import Document
from news_agent.retrieval.passages import GAP
from news_agent.text.figures import Figure, find_figures
from news_agent.text.sentences import sentences_of
from news_agent.text.words import count_tokens, terms, words

# Text without full stops is cut at a space, so that no passage is a whole page.
_PIECE = re.compile(r"\S(?:.{0,1200}(?!\S)|.{0,1200})")
# A quote may end at one, as "the country" does in "the country's", but not "can" in "can't".
_APOSTROPHE = re.compile(r"'(?!t )")
_TYPOGRAPHY = str.maketrans("“”„‘’", '"""\'\'', "*_`\\")


def comparable(sentence: str) -> str:
    """Give a sentence without the case, spacing, emphasis and full stop that a copy may change."""
    return "".join(sentence.translate(_TYPOGRAPHY).casefold().split()).rstrip(".。")


def running_words(text: str) -> str:
    """Give the words with a space on each side, so that `in` finds a phrase."""
    return _APOSTROPHE.sub(" ", f" {' '.join(words(text))} ")


@dataclass(frozen=True)
class Passage:
    """A sentence of a source, verbatim."""

    text: str
    source_id: int
    position: int

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def figures(self) -> list[Figure]:
        return find_figures(self.text)

    def gives(self, figure: Figure) -> bool:
        return any(map(figure.agrees_with, self.figures))


class SourceText:
    """One source, taken apart once and only as far as its checks need."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.source = document.source
        self.id = document.source.id

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.document.text)

    @cached_property
    def passages(self) -> list[Passage]:
        """The sentences of the text, then the headlines that it does not hold."""
        text = self.document.text
        found = [piece for sentence in sentences_of(text) for piece in _PIECE.findall(sentence)]
        titles = [self.source.title, *(headline.title for headline in self.document.headlines)]
        found += [title for title in titles if title not in text]
        return [Passage(piece, self.id, at) for at, piece in enumerate(found)]

    @cached_property
    def _originals(self) -> dict[str, Passage]:
        return {comparable(passage.text): passage for passage in reversed(self.passages)}

    def original_of(self, sentence: str) -> Passage | None:
        """Find the whole sentence of which this one is a copy."""
        wanted = comparable(sentence)
        return self._originals.get(wanted) if wanted else None

    @cached_property
    def _running_words(self) -> str:
        return "|".join(map(running_words, "\n".join(p.text for p in self.passages).split(GAP)))

    def has_words(self, quote: str) -> bool:
        """Tell whether the source has these words in a row, whatever their punctuation."""
        return running_words(quote) in self._running_words

    def holding(self, quote: str, likeliest: Iterable[Passage]) -> list[Passage]:
        """Find the sentence, or the two in a row, that hold a quote."""
        if not self.has_words(quote):
            return []
        wanted = running_words(quote)
        places: list[Sequence[Passage]] = [[p] for p in likeliest if p.source_id == self.id]
        places += [[passage] for passage in self.passages]
        places += pairwise(self.passages)
        for place in places:
            if wanted in running_words(" ".join(passage.text for passage in place)):
                return list(place)
        return []


def rank(text: str, sources: Sequence[SourceText]) -> list[Passage]:
    """List the passages that share words with a text, those with most rare ones first."""
    wanted = frozenset(terms(text))
    passages = [passage for source in sources for passage in source.passages]
    shared = [(passage, both) for passage in passages if (both := wanted & passage.terms)]
    counts = Counter(term for _, both in shared for term in both)
    weights = {term: math.log(1 + len(passages) / count) for term, count in counts.items()}
    shared.sort(key=lambda pair: -math.fsum(weights[term] for term in pair[1]))
    return [passage for passage, _ in shared]


def cover(text: str, ranked: Sequence[Passage], most: int) -> list[Passage]:
    """Choose the few passages that together hold most of a text's words, best first."""
    chosen = list(ranked[:1])
    left = frozenset(terms(text)).difference(*(passage.terms for passage in chosen))
    while chosen and len(chosen) < most:
        best = max(ranked, key=lambda passage: len(left & passage.terms))
        if left.isdisjoint(best.terms):
            break
        chosen.append(best)
        left -= best.terms
    return chosen
