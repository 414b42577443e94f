"""Answer with the sources' own sentences, or not at all."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from news_agent.no_model.antecedents import lacks_subject, with_antecedents
from news_agent.no_model.candidates import find_candidates
from news_agent.no_model.subjects import on_the_subject
from news_agent.retrieval.boilerplate import is_boilerplate, without_dateline, without_quizzes
from news_agent.retrieval.captions import is_caption
from news_agent.retrieval.disagreements import find_disagreements
from news_agent.retrieval.documents import Document
from news_agent.retrieval.questions import Question, parse_question
from news_agent.retrieval.relevance import Ranked, freshness, misses_the_names, rank
from news_agent.text.words import count_words, terms

# The share of a question that one passage must hold. Years of old reports hold a few of any
# question's words by chance, so an old one has more to prove.
_COVERAGE_WHEN_FRESH = 0.33
_COVERAGE_WHEN_OLD = 0.64
_SHORT_TOPIC_TERMS = 3
_COVERAGE_OF_A_SHORT_TOPIC = 0.5
_LEAST_SHARE_OF_BEST = 0.5

_SHORTLIST = 50
_BULLET_WORDS = 4
_FEWEST_TERMS = 3
_MOST_WORDS = 80
_REPEAT = 0.7
_TITLE_VOTES = 5
_FINISHED = re.compile(r"(?:[.!。！؟۔।։។။][\"'”’»“)」』*_]*|[\u0e01-\u0e4e])$(?<!\.\.)")


@dataclass(frozen=True)
class Extract:
    source_id: int
    text: str
    disputed: bool = False
    """Another source gives another figure, in an extract beside this one."""


@dataclass(frozen=True, eq=False)
class _Option:
    document: Document
    position: int
    text: str
    passage: str
    """With what it leans on: "It will reopen in May" after the sentence that says what "it" is."""
    relevance: float

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def words(self) -> int:
        return count_words(self.passage) + _BULLET_WORDS

    @cached_property
    def prominence(self) -> float:
        """A report's main point comes early and echoes its title."""
        title = set(terms(self.document.source.title))
        return 0.5 + 1 / (2 + self.position) + len(title & self.terms) / (len(title) + 1)


def covers(question: str, documents: Sequence[Document], *, today: date) -> bool:
    """Whether some passage says enough of what the question says to be offered as its answer."""
    asked = parse_question(question)
    return _covers(
        asked, on_the_subject(question, rank(asked, _reports(documents), today), today), today
    )


def extract_answer(
    question: str,
    documents: Sequence[Document],
    *,
    today: date,
    named: bool = False,
    words: int = 130,
    fits: Callable[[str], bool] = bool,
) -> list[Extract]:
    """About `words` of verbatim sentences, the direct answer first; none if there is no answer.

    Documents that the user `named` give some whatever the question. Only what `fits` is quoted.
    """
    asked = parse_question(question)
    ranked = rank(asked, _reports(documents), None if named else today)
    ranked = on_the_subject(question, ranked, today) or (ranked if named else [])
    if not ranked or not (named or _covers(asked, ranked, today)):
        return []
    least = _LEAST_SHARE_OF_BEST * max(one.coverage for one in ranked)
    ranked = [one for one in ranked if one.coverage >= least]
    is_broad = asked.wanted == "overview"
    options = _options(ranked, fits, whole=is_broad or named)
    order = _leads(options) if is_broad else _answers(asked, options, ranked)
    chosen: list[_Option] = []
    for option in order:
        _add(chosen, option)
        if sum(one.words for one in chosen) >= words:
            break
    return _with_other_sides(chosen, documents)


def _reports(documents: Sequence[Document]) -> list[Document]:
    return [one.with_text(without_quizzes(one.text).strip() or one.text) for one in documents]


def _covers(question: Question, ranked: Sequence[Ranked], today: date) -> bool:
    if not question.weights:
        return bool(ranked)
    if misses_the_names(question, ranked):
        return False
    # Half of "port strike" is another topic; half of a long question is a paraphrase.
    is_short = question.wanted == "overview" and len(question.weights) <= _SHORT_TOPIC_TERMS
    when_fresh = _COVERAGE_OF_A_SHORT_TOPIC if is_short else _COVERAGE_WHEN_FRESH
    allowance = _COVERAGE_WHEN_OLD - when_fresh
    return any(
        one.coverage + allowance * freshness(one.document.source, today) >= _COVERAGE_WHEN_OLD
        for one in ranked
    )


def _options(
    ranked: Sequence[Ranked], fits: Callable[[str], bool], *, whole: bool
) -> list[_Option]:
    """The sentences worth quoting, best first, with a relevance of 1 for the best.

    Unless it must be `whole`, one may open with a pronoun: the question says who is meant.
    """
    options: list[_Option] = []
    scraps: list[_Option] = []
    for one in ranked:
        for at, (sentence, score) in enumerate(zip(one.sentences, one.scores, strict=True)):
            if score < _LEAST_SHARE_OF_BEST * ranked[0].best or is_boilerplate(sentence.text):
                continue
            text = without_dateline(sentence.text)
            passage = with_antecedents(text, one.document.text, subject_too=whole)
            if passage is None or not fits(passage):
                continue
            is_finished = _FINISHED.search(text[-8:]) is not None
            score *= (1.0 if is_finished else 0.8) * (
                1.0 if passage == text and not lacks_subject(text) else 0.9
            )
            score *= 0.8 if is_caption(text) else 1.0
            # Part of a longer quotation: its speaker is in another sentence.
            score *= 0.8 if text.count("“") != text.count("”") or text.count('"') % 2 else 1.0
            ends_snippet = one.document.source.read == "snippet" and sentence is one.sentences[-1]
            is_scrap = (
                (ends_snippet and at > 0 and not is_finished)
                or len(terms(text)) < (_FEWEST_TERMS if is_finished else 2 * _FEWEST_TERMS)
                or count_words(text) > _MOST_WORDS
                or text.startswith("#")
                or text.rstrip("\"”'’").endswith(("?", "？"))
            )
            option = _Option(one.document, at, text, passage, score)
            (scraps if is_scrap else options).append(option)
    options = sorted(options or scraps, key=lambda option: -option.relevance)
    return [replace(one, relevance=one.relevance / options[0].relevance) for one in options]


def _add(chosen: list[_Option], option: _Option) -> None:
    """A passage takes the place of a sentence that it holds."""
    for at, one in enumerate(chosen):
        if option.text in one.text:
            return
        if one.document is option.document and one.text in option.passage:
            chosen[at] = replace(option, text=option.passage)
            return
    chosen.append(replace(option, text=option.passage))


def _leads(options: list[_Option]) -> Iterator[_Option]:
    """For a broad question: how each report opens, before more of any one of them."""
    worth = {one: one.relevance**3 * one.prominence for one in options}
    while worth:
        best = max(worth, key=worth.__getitem__)
        yield best
        worth = {
            one: value * (0.7 if one.document is best.document else 1.0)
            for one, value in worth.items()
            if not repeats(one.terms, best.terms)
        }


def _answers(question: Question, options: list[_Option], ranked: list[Ranked]) -> Iterator[_Option]:
    """The most direct answer, then whatever adds the likeliest other answers for its length."""
    offers = {one: find_candidates(question, one.text) for one in options[:_SHORTLIST]}
    votes = _votes(question, offers, ranked)

    def gains(one: _Option) -> list[float]:
        return [votes[candidate] * fit**0.5 for candidate, fit in offers[one].items()]

    def directness(one: _Option) -> float:
        likeliest = 0.2 + max(gains(one), default=0)
        return float(one.relevance**4 * likeliest * one.prominence / one.words**0.3)

    def worth(one: _Option) -> float:
        added = 0.2 + sum(gains(one))
        return float(one.relevance**1.5 * added * one.prominence**0.5 / one.words**0.7)

    measure = directness
    while offers:
        best = max(offers, key=measure)
        yield best
        for candidate in offers[best]:
            votes[candidate] /= 10
        offers = {one: offers[one] for one in offers if not repeats(one.terms, best.terms)}
        measure = worth


def _votes(
    question: Question, offers: dict[_Option, dict[str, float]], ranked: Sequence[Ranked]
) -> dict[str, float]:
    """How likely each candidate is to be the answer, up to 1: sentences and titles vote."""
    ballots = [(option.relevance**3, offer) for option, offer in offers.items()]
    for one in ranked:
        title = one.document.source.title
        if question.found_in(terms(title)):
            weight = _TITLE_VOTES * (one.best / ranked[0].best) ** 4
            ballots.append((weight, find_candidates(question, title)))
    votes: defaultdict[str, float] = defaultdict(float)
    for weight, offer in ballots:
        for candidate, fit in offer.items():
            votes[candidate] += weight * fit
    for one in ranked:
        votes.update(dict.fromkeys(terms(one.document.source.publisher), 0.0))
    most = max(votes.values(), default=0.0) or 1.0
    return {candidate: (vote / most) ** 1.5 for candidate, vote in votes.items()}


def repeats(new: frozenset[str], said: frozenset[str]) -> bool:
    return len(new & said) >= _REPEAT * len(new)


def _with_other_sides(chosen: list[_Option], documents: Sequence[Document]) -> list[Extract]:
    """Wherever an extract speaks of a disputed figure, give every side of it."""
    disputes = [
        [Extract(side.document.source.id, without_dateline(side.text), True) for side in pair]
        for pair in find_disagreements(documents)
    ]
    extracts: dict[tuple[int, str], Extract] = {}
    for option in chosen:
        own = Extract(option.document.source.id, option.text)
        sides = [
            side
            for pair in disputes
            if any(repeats(frozenset(terms(side.text)), option.terms) for side in pair)
            for side in sorted(pair, key=lambda side: side.text != option.text)
        ]
        for extract in (own, *sides):
            if extract.disputed or (extract.source_id, extract.text) not in extracts:
                extracts[extract.source_id, extract.text] = extract
    return list(extracts.values())
