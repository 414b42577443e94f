"""Match a question's words to the sentences of some reports, and say how close they come."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from news_agent.no_model.queries import keywords, parts_of
from news_agent.retrieval.documents import Document
from news_agent.retrieval.passages import Page, Term
from news_agent.retrieval.ranking import Ranked, freshness, rank, spellings
from news_agent.text.language import detect_language
from news_agent.text.names import find_names
from news_agent.text.sentences import split_sentences
from news_agent.text.words import term_set, terms

_NAME_WEIGHT = 1.3
_OTHER_PARTS_WEIGHT = 0.4
# Shares of a question that a few sentences must hold. Years of old reports hold some of any
# question's words by chance, so an old one has more to prove.
_COVERAGE_WHEN_FRESH, _COVERAGE_WHEN_OLD = 0.15, 0.7
_COVERAGE_WITHOUT_NAMES = 0.75
_COVERAGE_OF_A_FULL_MATCH = 0.6
_FRESH, _OLD = 0.5, 0.1
_FEWEST_TERMS, _FEW_TERMS = 2, 4
_ASKS_FOR_ONE_FACT = re.compile(r"\b(?:which|who|where|when|name|how (?:many|much))\b", re.I)
_CAPITALISED_OR_A_YEAR = re.compile(r"\b(?:[A-Z]\w+|\d{4})\b")


@dataclass(frozen=True)
class Match:
    """How a question's words fall in some reports."""

    question: str
    asked: list[Term]
    names: list[Term]
    """Those of its terms that belong to names."""
    rankings: dict[str, list[Ranked]]
    """For each part of the question, the reports, best first."""

    @classmethod
    def of(cls, question: str, documents: Sequence[Document], today: date | None) -> "Match":
        pages = [Page.of(document, _sentences) for document in documents]
        asked = [spellings(term, pages) for term in terms(" ".join(keywords(question)))]
        in_names = term_set(" ".join(name.text for name in find_names(question)))
        names = [term for term in asked if term[0] in in_names]

        def weights(own: frozenset[str]) -> dict[Term, float]:
            # However many words the rest has, they count for less than what this part asks.
            inside = sum(term[0] in own for term in asked)
            rest = min(_OTHER_PARTS_WEIGHT, inside / (len(asked) - inside + 1)) if inside else 1
            return {
                term: (1 if term[0] in own else rest) * (_NAME_WEIGHT if term in names else 1)
                for term in asked
            }

        ranked = {part: rank(weights(term_set(part)), pages, today) for part in parts_of(question)}
        for part, ranking in ranked.items():
            # Where some report has the names, one that has none of them tells another story.
            own = _names_in(part if len(ranked) > 1 else question, names)
            ranked[part] = [one for one in ranking if any(map(one.page.holds, own))] or ranking
        return cls(question, list(dict.fromkeys(asked)), names, ranked)

    def on_the_subject(self, today: date) -> bool:
        """Whether any report is about what was asked, though it may not hold the answer."""
        return any(
            self._is_about(part, one, freshness(one.page.document.source, today))
            for part, ranking in self.rankings.items()
            for one in ranking
        )

    @property
    def is_full(self) -> bool:
        """Whether, for each part, one report has most of the words and all of the names."""
        return not self.asked or all(
            any(
                one.coverage >= _COVERAGE_OF_A_FULL_MATCH
                and all(map(one.page.holds, self._names_in(part)))
                for one in ranking
            )
            for part, ranking in self.rankings.items()
        )

    def _is_about(self, part: str, one: Ranked, fresh: float) -> bool:
        page, names = one.page, self._names_in(part)
        if not self.asked or (names and fresh >= _FRESH and all(map(page.holds, names))):
            return True
        # Any report on a company helps with "what should I know about it?".
        is_open = not _ASKS_FOR_ONE_FACT.search(self.question)
        if is_open and any(page.title_terms.intersection(name) for name in names):
            return True
        if fresh < _OLD:
            stated = term_set(" ".join(_CAPITALISED_OR_A_YEAR.findall(self.question)))
            if not all(page.holds(term) for term in self.asked if term[0] in stated):
                return False
        if names and not any(map(page.holds, names)):
            return one.coverage >= _COVERAGE_WITHOUT_NAMES
        least = max(_COVERAGE_WHEN_FRESH, _COVERAGE_WHEN_OLD * (1 - fresh))
        held = sum(map(page.holds, self.asked))
        # Half of a few words is another topic, unless the rest are in another language.
        if 2 * held <= len(self.asked) <= _FEW_TERMS and self._shares_language(page):
            return False
        return held >= min(_FEWEST_TERMS, len(self.asked)) and one.coverage >= least

    def _shares_language(self, page: Page) -> bool:
        return detect_language(self.question) == detect_language(page.document.text)

    def _names_in(self, part: str) -> list[Term]:
        """List a part's own names, or the whole question's if it is the only part."""
        return _names_in(part if len(self.rankings) > 1 else self.question, self.names)


def _names_in(text: str, names: list[Term]) -> list[Term]:
    own = term_set(text)
    return [name for name in names if name[0] in own]


def covers(question: str, documents: Sequence[Document], *, today: date) -> bool:
    """Whether any of the documents is on the question's subject."""
    return Match.of(question, documents, today).on_the_subject(today)


# A brief matches the same passages to each of its sub-questions.
_sentences = lru_cache(maxsize=64)(split_sentences)
