"""Sentences and sources, taken apart once and only as far as a check needs."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from news_agent.checking.rules.lexicon import carries_topic, sense_of
from news_agent.retrieval.documents import Document
from news_agent.text.dates import NamedDate, find_dates
from news_agent.text.figures import Figure, find_figures
from news_agent.text.language import detect_language
from news_agent.text.sentences import split_sentences
from news_agent.text.words import fold, words

_CLAUSE_BREAK = re.compile(
    r"[,;:](?!\d)|[()|—，；]| [-–]{1,2} |\b(?=(?:but|while|whereas|although|because|which|who)\b)"
)
_CAPITALISED = re.compile(r"(?<![\w'’])(?:(?:[A-Z]\.){2,6}|[^\W\d_a-z]\w*)")
# Transcripts and converted PDFs space their numbers: "26, 000", "1. 5 million".
_SPACED_NUMBER = re.compile(r"(?<=\d)(,(?= \d{3}\b)|\.) (\d+)")
_MAY = re.compile(r"\bmay\b", re.IGNORECASE)
_LANGUAGE_SAMPLE = 400
_LIKENESS = 0.5
_ROUGH_BREAK = re.compile(r"[.。](?:(?<=。)|(?<=\w{4}\.) )")
_LONGEST_SENTENCE = 1200
# Words that begin alike for this long are taken as kin: "Ukraine" and "Ukrainian".
ROOT = 5
_PIECE = re.compile(rf"\S(?:.{{0,{_LONGEST_SENTENCE}}}(?!\S)|.{{0,{_LONGEST_SENTENCE}}})")


def topic_terms(text: str) -> list[str]:
    return [sense_of(word) for word in words(text) if carries_topic(word)]


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    sense: str
    clause: int
    is_topic: bool


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = words(text)
        self.sequence = [sense_of(word) for word in self.words if carries_topic(word)]
        self.terms = frozenset(self.sequence)

    @cached_property
    def tokens(self) -> list[Token]:
        return [
            Token(word, sense_of(word), number, carries_topic(word))
            for number, clause in enumerate(_CLAUSE_BREAK.split(self._without_the_month_of_may))
            for word in words(clause)
        ]

    @property
    def _without_the_month_of_may(self) -> str:
        """It would be read as a hedge, and dates have rules of their own."""
        return _MAY.sub(
            lambda may: "" if any(d.start <= may.start() < d.end for d in self.dates) else may[0],
            self.text,
        )

    @cached_property
    def word_pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(self.words))

    @cached_property
    def beginnings(self) -> frozenset[str]:
        return frozenset(word[:4] for word in self.words if carries_topic(word))

    @cached_property
    def figures(self) -> list[Figure]:
        return find_figures(self.text)

    @cached_property
    def dates(self) -> list[NamedDate]:
        return find_dates(self.text)

    @cached_property
    def capitalised(self) -> dict[str, str]:
        """Terms written with a capital, each with its spelling. The first word may be no name."""
        return {
            term: found[0]
            for found in _CAPITALISED.finditer(self.text)
            if found[0][0].isupper()
            and not any(d.start <= found.start() < d.end for d in self.dates)
            for term in topic_terms(found[0])
            if term in self.terms
        }


class Passage(Sentence):
    """A sentence of a source, verbatim."""

    def __init__(self, text: str, source_id: int, position: int) -> None:
        super().__init__(text)
        self.source_id = source_id
        self.position = position

    @cached_property
    def figures(self) -> list[Figure]:
        figures = find_figures(self.text)
        mended = _SPACED_NUMBER.sub(r"\1\2 ", self.text)
        return figures if mended == self.text else [*figures, *find_figures(mended)]


class Reading:
    """One source, prepared for many checks."""

    def __init__(self, document: Document) -> None:
        self.source = document.source
        self.text = document.text
        self._headlines = [h.title for h in document.headlines if h.title not in document.text]

    @cached_property
    def sentences(self) -> list[str]:
        spans: list[tuple[int, int]] = []
        for start, end in split_sentences(self.text):
            if spans and start > 1 and _SPACED_NUMBER.match(self.text, start - 2):
                start = spans.pop()[0]
            spans.append((start, end))
        pieces = [piece for span in spans for piece in _PIECE.findall(self.text, *span)]
        return pieces + self._headlines

    @cached_property
    def passages(self) -> list[Passage]:
        return [Passage(text, self.source.id, at) for at, text in enumerate(self.sentences)]

    def original_of(self, text: str) -> Passage | None:
        """The whole sentence of which `text` is a copy. Nothing else is taken apart."""
        text = text.rstrip(" .")
        if text and text in self.text:
            for at, sentence in enumerate(self.sentences):
                if sentence.rstrip(" .") == text:
                    return Passage(sentence, self.source.id, at)
        return None

    def gives(self, figure: Figure) -> bool:
        return any(any(map(figure.agrees_with, passage.figures)) for passage in self.passages)

    def excerpt_like(self, claim: Sentence) -> "Reading | None":
        """The paragraphs with a sentence roughly like `claim`, so that no more is taken apart.

        The lead and the paragraph before each come too: they say who "he" is.
        """
        needed = _LIKENESS * len(claim.beginnings)
        present = list(filter(self._folded.__contains__, claim.beginnings))
        if len(present) < needed:
            return None
        like = {
            at
            for at, piece in self._rough_sentences
            if sum(map(piece.__contains__, present)) >= needed
        }
        if not like:
            return None
        kept = sorted({0, *like, *(at - 1 for at in like if at)})
        return Reading(Document(source=self.source, text="\n".join(self._lines[at] for at in kept)))

    @cached_property
    def _lines(self) -> list[str]:
        return [line for line in self.text.split("\n") if line.strip()]

    @cached_property
    def _folded(self) -> str:
        return "\n".join(map(fold, self._lines))

    @cached_property
    def _rough_sentences(self) -> list[tuple[int, str]]:
        """Folded, each with the number of its line."""
        lines = enumerate(self._folded.split("\n"))
        return [(at, piece) for at, line in lines for piece in _ROUGH_BREAK.split(line)]

    @cached_property
    def index(self) -> dict[str, list[Passage]]:
        index = defaultdict(list)
        for passage in self.passages:
            for term in passage.terms:
                index[term].append(passage)
        return dict(index)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.index).union(
            topic_terms(f"{self.source.title} {self.source.publisher}")
        )

    @cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(term[:ROOT] for term in self.vocabulary)

    @cached_property
    def running_words(self) -> str:
        """Every word, with a space on both sides, for finding phrases."""
        return f" {' '.join(word for passage in self.passages for word in passage.words)} "

    @cached_property
    def language(self) -> str:
        return detect_language(self.text[:_LANGUAGE_SAMPLE])
