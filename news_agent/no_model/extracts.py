"""Choose the sources' own sentences that come closest to a question."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from news_agent.no_model.matches import Match
from news_agent.retrieval.boilerplate import is_boilerplate, is_round_up, without_dateline
from news_agent.retrieval.captions import is_caption
from news_agent.retrieval.documents import Document
from news_agent.retrieval.passages import Page
from news_agent.retrieval.ranking import Ranked
from news_agent.text.figures import find_figures
from news_agent.text.names import find_names
from news_agent.text.words import count_words, term_set

_SHORTLIST = 50
_LEAST_SHARE_OF_BEST = 0.5
_BULLET_WORDS = 4
_FEWEST_TERMS = 3
_MOST_WORDS = 90
_REPEAT = 0.7
# What a term is worth as an answer: a figure or a name 1, and more if that is what was asked for.
_OTHER_WORD, _KIND_ASKED_FOR = 0.5, 3
_WITH_THE_FIGURE = 1.4
_UNFINISHED = 0.8
_TITLE_VOTES = 5
_ALREADY_SAID = 0.1
_ASKS_FOR_A_FIGURE = re.compile(
    r"\bhow (?:many|much|long|old|far|high|big|close|soon)\b|\b(?P<time>when\b)"
    r"|\b(?:what|which) (?:\w+ )?(?:(?P<day>year|date|day)|percent\w*|price|age|number|amount)\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|where|which|name)\b", re.IGNORECASE)
_FINISHED = re.compile(r"(?:[.!。！۔।։។။][\"'”’»“)」』*_]*|[\u0e01-\u0e4e])$(?<!\.\.)")


@dataclass(frozen=True)
class Extract:
    source_id: int
    text: str
    disputed: bool = False
    """Another source gives another figure, in an extract beside this one."""


@dataclass(frozen=True, eq=False)
class _Option:
    """A sentence that could be quoted, after any that say who speaks or who is meant."""

    page: Page
    places: frozenset[int]
    text: str
    terms: frozenset[str]
    """Of the sentence itself."""
    relevance: float
    answers: dict[str, float]
    """The terms that the question lacks, each with its worth as an answer."""

    @property
    def words(self) -> int:
        return count_words(self.text) + _BULLET_WORDS

    @property
    def prominence(self) -> float:
        """A report's main point comes early and echoes its title."""
        title = self.page.title_terms
        return 0.5 + 1 / (2 + max(self.places)) + len(title & self.terms) / (len(title) + 1)

    def repeats(self, other: "_Option") -> bool:
        overlaps = self.page is other.page and not self.places.isdisjoint(other.places)
        return overlaps or repeats(self.terms, other.terms)


def extract_answer(
    question: str,
    documents: Sequence[Document],
    *,
    today: date,
    named: bool = False,
    words: int = 170,
    fits: Callable[[str], bool] = bool,
) -> list[Extract]:
    """Quote about `words` words, or nothing if no document is on the question's subject.

    Documents that the user `named` are quoted whatever the question. Only what `fits` is quoted.
    """
    match = Match.of(question, documents, None if named else today)
    return best_extracts(match, words, fits) if named or match.on_the_subject(today) else []


def best_extracts(
    match: Match, words: int = 170, fits: Callable[[str], bool] = bool
) -> list[Extract]:
    """Let each part of the question add its best sentence in turn, up to about `words` words."""
    asked = frozenset(form for term in match.asked for form in term)
    chosen: list[_Option] = []
    waiting = deque(
        _by_worth(part, ranking, asked, chosen, fits) for part, ranking in match.rankings.items()
    )
    while waiting and sum(one.words for one in chosen) < words:
        if option := next(options := waiting.popleft(), None):
            chosen.append(option)
            waiting.append(options)
    return [Extract(one.page.document.source.id, one.text) for one in chosen]


def repeats(new: frozenset[str], said: frozenset[str]) -> bool:
    """Whether most of a sentence's terms are among those of another."""
    return len(new & said) >= _REPEAT * len(new)


def _by_worth(
    part: str,
    ranking: Sequence[Ranked],
    asked: frozenset[str],
    chosen: Sequence[_Option],
    fits: Callable[[str], bool],
) -> Iterator[_Option]:
    """Yield whichever sentence adds, for its length, the likeliest answers to those `chosen`."""
    options = list(islice(_options(part, ranking, asked, fits), _SHORTLIST))
    votes = _votes(part, ranking, asked, options)
    said: set[str] = set()

    def worth(one: _Option) -> float:
        added = sum(votes[term] * (_ALREADY_SAID if term in said else 1) for term in one.answers)
        # With no subject there is nothing to answer, and each report's opening says most.
        return one.relevance**3 * one.prominence * ((0.2 + added) / one.words if asked else 1)

    while options := [one for one in options if not any(map(one.repeats, chosen))]:
        said.update(*(one.answers for one in chosen))
        yield max(options, key=worth)


def _options(
    part: str, ranking: Sequence[Ranked], asked: frozenset[str], fits: Callable[[str], bool]
) -> Iterator[_Option]:
    scored = [(score, one.page, at) for one in ranking for at, score in enumerate(one.scores)]
    best = 0.0
    for score, page, at in sorted(scored, key=lambda each: -each[0]):
        if score < _LEAST_SHARE_OF_BEST * best:
            return
        places = page.with_antecedents(at)
        text = without_dateline(page.text_of(places))
        sentence = page.passages[at]
        if (
            _is_quotable(page, places, text)
            and not _is_another_item(page, at, asked)
            and fits(text)
        ):
            best = best or score
            score *= 1 if _FINISHED.search(text[-8:]) else _UNFINISHED
            score *= _WITH_THE_FIGURE if _gives_the_figure(part, sentence.text, asked) else 1
            answers = _answers(part, text, asked | term_set(page.document.source.publisher))
            yield _Option(page, frozenset(places), text, sentence.terms, score / best, answers)


def _is_quotable(page: Page, places: range, text: str) -> bool:
    sentences = [page.passages[at].text for at in places]
    is_cut_off = (
        page.document.source.read == "snippet"
        and 0 < places[-1] == len(page.passages) - 1
        and not _FINISHED.search(text[-8:])
    )
    return not (
        is_cut_off
        or len(page.passages[places[-1]].terms) < min(_FEWEST_TERMS, len(page.passages))
        or count_words(text) > _MOST_WORDS
        or text.startswith(("#", "|"))
        or text.rstrip("\"”'’").endswith(("?", "？"))
        or (places[0] > 0 and page.leans(places[0]))
        or any(is_boilerplate(one) or is_caption(without_dateline(one)) for one in sentences)
    )


def _is_another_item(page: Page, at: int, asked: frozenset[str]) -> bool:
    """Whether a sentence is in a round-up, in a paragraph that has none of the question's words."""
    if not asked or not is_round_up(page.document.source.title):
        return False
    text, start = page.document.text, page.passages[at].start
    paragraph = text[text.rfind("\n", 0, start) + 1 :].partition("\n")[0]
    return asked.isdisjoint(term_set(paragraph))


def _gives_the_figure(part: str, sentence: str, asked: frozenset[str]) -> bool:
    if not (wanted := _ASKS_FOR_A_FIGURE.search(part)):
        return False
    if wanted["time"] or wanted["day"]:
        return any(term[0].isdigit() for term in term_set(sentence) - asked)
    return any(
        one.unit not in ("year", "ordinal") and one.value != 1 and term_set(one.text) - asked
        for one in find_figures(sentence)
    )


def _answers(part: str, text: str, known: frozenset[str]) -> dict[str, float]:
    names = term_set(" ".join(name.text for name in find_names(text)))
    figure = _KIND_ASKED_FOR if _ASKS_FOR_A_FIGURE.search(part) else 1
    name = _KIND_ASKED_FOR if _ASKS_FOR_A_NAME.search(part) else 1
    return {
        term: figure if term[0].isdigit() else name if term in names else _OTHER_WORD
        for term in sorted(term_set(text) - known)
    }


def _votes(
    part: str, ranking: Sequence[Ranked], asked: frozenset[str], options: Sequence[_Option]
) -> dict[str, float]:
    """Rate each term, up to 1, by how often the closest sentences and headlines return to it."""
    ballots = [(one.relevance**2, one.answers) for one in options]
    for one in ranking:
        weight = _TITLE_VOTES * (one.best / ranking[0].best) ** 4
        ballots.append((weight, _answers(part, one.page.document.source.title, asked)))
    votes: defaultdict[str, float] = defaultdict(float)
    for weight, answers in ballots:
        for term, worth in answers.items():
            votes[term] += weight * worth
    most = max(votes.values(), default=1.0)
    return {term: vote / most for term, vote in votes.items()}
