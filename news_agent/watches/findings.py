"""Choose what one check reports, from the articles that it has read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

from news_agent.evidence.changes import Fact, Kind, Knowledge, Said
from news_agent.evidence.documents import Document

_NEWS_COMES_WITHIN = 12
_EACH_ARTICLE = 4
_FEWEST_WORDS = 6
# Closer than this, two figures are two accounts of the moment, and both are told.
_OVERTAKEN_AFTER = timedelta(hours=12)
_LEANS_BACK = re.compile(
    r"[\"“‘']|(?:He|She|They|It|His|Her|Their|Its|Th(?:at|is|ese|ose)|But|And|Then|Instead|Like"
    r"|I|We|Here|Many of)\b"
)
_JUST_NOW = re.compile(r"\b(?:today|yesterday|tonight|overnight|this (?:morning|week)|weekend)\b")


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
    newest_first = sorted(articles, key=lambda article: article.published, reverse=True)
    queues = [_options(article, known) for article in newest_first]
    chosen: list[_Option] = []
    for _ in range(_EACH_ARTICLE):
        for queue in queues:
            option = next((one for one in queue if _adds_to(told, chosen, one)), None)
            if option and len(chosen) < most:
                chosen.append(option)
                told.add(option.said)
    chosen.sort(key=lambda one: (one.said.fact.published, one.finding.source_id, one.position))
    return [option.finding for option in chosen]


def _adds_to(told: Knowledge, chosen: Sequence[_Option], option: _Option) -> bool:
    previous = option.finding.previous
    if previous and any(one.finding.previous == previous for one in chosen):
        return False
    return not told.holds(option.said) and not told.has_overtaken(option.said, _OVERTAKEN_AFTER)


def _options(article: Article, known: Knowledge) -> Iterator[_Option]:
    """Revisions, then the lead, then whatever else reads as an event."""
    sentences = [known.read(fact) for fact in article.facts]
    unknown = [(at, said) for at, said in enumerate(sentences) if not known.holds(said)]
    is_retelling = not unknown or unknown[0][0] > 0 or 2 * len(unknown) < len(sentences)
    is_copy = 2 * len(unknown) < len(sentences)
    source_id = article.document.source.id
    news: list[tuple[float, _Option]] = []
    for at, said in unknown:
        if known.has_overtaken(said):
            continue
        if revision := known.revised_by(said):
            finding = Finding(
                kind=revision.kind,
                source_id=source_id,
                text=said.text,
                previous=revision.previous.text,
            )
            yield _Option(finding, said, at)
            continue
        is_lead = at == 0 and (not is_copy or bool(said.days))
        is_particular = known.has_new_particulars(said)
        if (is_lead or is_particular or not is_retelling) and (worth := _worth(said, at)):
            option = _Option(Finding(kind="new", source_id=source_id, text=said.text), said, at)
            news.append((worth + is_particular / 2, option))
    yield from (option for _, option in sorted(news, key=lambda pair: -pair[0]))


def _worth(said: Said, position: int) -> float:
    """Zero for colour and background: an event has a day, a count or a turn, and comes early."""
    if position == 0:
        return 10.0
    if position >= _NEWS_COMES_WITHIN or len(said.words) < _FEWEST_WORDS:
        return 0.0
    if _LEANS_BACK.match(said.text):
        return 0.0
    is_dated = bool(said.days or _JUST_NOW.search(said.text))
    is_history = any(
        figure.unit == "year" and figure.value < said.fact.published.year for figure in said.figures
    )
    signs = is_dated + 0.75 * bool(said.amounts) + 0.75 * bool(said.turns)
    return signs + 2 / (1 + position) if signs and (is_dated or not is_history) else 0.0
