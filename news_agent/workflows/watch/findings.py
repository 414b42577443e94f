"""Choose what one check reports, from the articles that it has read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

from news_agent.no_model.changes import Fact, Kind, Knowledge, Said, names_a_day
from news_agent.retrieval.documents import Document

_EACH_ARTICLE = 4
_UNDATED_NEWS_COMES_WITHIN = 10
# A bulletin this short has no room for colour.
_SENTENCES_OF_A_BULLETIN = 3
_FEWEST_WORDS = 6
_FEWEST_WORDS_UNDATED = 8
_LEAD_WORTH = 10.0
# Closer than this, two figures are two accounts of the moment, and both are told.
_OVERTAKEN_AFTER = timedelta(hours=12)
_LEANS_BACK = re.compile(
    r"[\"“‘'–—-]|(?:He|She|They|It|His|Her|Their|Its|Th(?:at|is|ese|ose)|But|And|Then|Instead|Like"
    r"|I|We|Here|Many of|Among those|As a result|As for)\b"
)
_LOOKS_BACK = re.compile(r"\b(?:previously|(?:years?|months?) ago|last (?:year|month)|the years)\b")
_ACT = re.compile(
    r"\b(?:declared|imposed|ordered|sued|filed|voted|ruled|banned|arrested|killed|died|injured"
    r"|denied)\b"
)
_TALLIES = frozenset({"", "%", "USD", "EUR", "GBP", "JPY", "CNY", "INR", "RUB"})


class Finding(BaseModel, frozen=True):
    kind: Kind
    source_id: int
    text: str
    """Verbatim from the source."""
    previous: str | None = None


@dataclass(frozen=True)
class Article:
    document: Document
    sentences: Sequence[str]
    """Those on the watch's question."""

    @property
    def published(self) -> datetime:
        return self.document.source.published or self.document.source.retrieved_at

    @property
    def facts(self) -> list[Fact]:
        return [Fact(text=text, published=self.published) for text in self.sentences]


@dataclass(frozen=True)
class _Option:
    finding: Finding
    said: Said
    position: int


def find_changes(
    question: str, articles: Sequence[Article], facts: Sequence[Fact], *, most: int
) -> list[Finding]:
    """Oldest first. Every article has its main point told before any has its second."""
    known, told = Knowledge(question, facts), Knowledge(question, ())
    newest_first = sorted(articles, key=lambda a: (a.published, len(a.sentences)), reverse=True)
    chosen: list[_Option] = []
    queues = [_untold(_options(article, known), told, chosen) for article in newest_first]
    for queue in queues * _EACH_ARTICLE:
        if len(chosen) < most and (option := next(queue, None)):
            chosen.append(option)
            told.add(option.said)
    chosen.sort(key=lambda one: (one.said.fact.published, one.finding.source_id, one.position))
    return [option.finding for option in chosen]


def _untold(
    options: Iterator[_Option], told: Knowledge, chosen: Sequence[_Option]
) -> Iterator[_Option]:
    """Those that add to what this check has chosen by the time that each is asked for."""
    is_retelling = False
    for option in options:
        said, previous = option.said, option.finding.previous
        if told.holds(said) or told.has_overtaken(said, _OVERTAKEN_AFTER):
            is_retelling |= option.position == 0
        elif previous:
            if all(one.finding.previous != previous for one in chosen):
                yield option
        elif not is_retelling or (names_a_day(said.text) and told.has_new_particulars(said)):
            yield option


def _options(article: Article, known: Knowledge) -> Iterator[_Option]:
    """Revisions, then the lead, then whatever else reads as an event."""
    sentences = [known.read(fact) for fact in article.facts]
    unknown = [(at, said) for at, said in enumerate(sentences) if not known.holds(said)]
    is_copy = 2 * len(unknown) < len(sentences)
    is_retelling = is_copy or not unknown or unknown[0][0] > 0
    source_id = article.document.source.id
    news: list[tuple[float, _Option]] = []
    for at, said in unknown:
        if _is_half_a_quotation(said.text) or known.has_overtaken(said):
            continue
        finding = Finding(kind="new", source_id=source_id, text=said.text)
        if revision := known.revised_by(said):
            revised = {"kind": revision.kind, "previous": revision.previous.text}
            yield _Option(finding.model_copy(update=revised), said, at)
            continue
        is_particular = known.has_new_particulars(said)
        # Copies differ in their first sentence more than anywhere else.
        is_new_lead = at == 0 and names_a_day(said.text)
        if (is_particular or is_new_lead or not is_retelling) and (worth := _worth(sentences, at)):
            news.append((worth + is_particular / 2, _Option(finding, said, at)))
    yield from (option for _, option in sorted(news, key=lambda pair: -pair[0]))


def _worth(sentences: Sequence[Said], at: int) -> float:
    """Zero for colour and background: an event has a day, a count or a deed, and comes early."""
    said = sentences[at]
    text = said.text
    if len(sentences) > 1 and _LEANS_BACK.match(text):
        return 0.0
    if at == 0:
        return _LEAD_WORTH
    if len(said.words) < _FEWEST_WORDS or _LOOKS_BACK.search(text):
        return 0.0
    year = said.fact.published.year
    is_history = any(figure.unit == "year" and figure.value < year for figure in said.figures)
    if not names_a_day(said.text) and (is_history or at >= _UNDATED_NEWS_COMES_WITHIN):
        return 0.0
    counts = any(amount.unit in _TALLIES for amount in said.amounts)
    if not (names_a_day(said.text) or counts) and len(said.words) < _FEWEST_WORDS_UNDATED:
        return 0.0
    turns = said.turns.difference(*(earlier.turns for earlier in sentences[:at]))
    signs = names_a_day(said.text) + 0.75 * counts + 0.75 * bool(turns or _ACT.search(text))
    return signs + 4 / (2 + at) if signs or len(sentences) <= _SENTENCES_OF_A_BULLETIN else 0.0


def _is_half_a_quotation(text: str) -> bool:
    return sum(map(text.count, '"“”„')) % 2 == 1
