"""Find the changes in an article by its wording: with no model, or where a model said nothing."""

from datetime import timedelta

from news_agent.contract.answers import ChangeKind
from news_agent.no_model.developments import (
    TopicWords,
    beside_the_lead,
    lead_of,
    stands_alone,
    tell_one_story,
    vocabulary_of,
)
from news_agent.no_model.directions import Directions
from news_agent.retrieval.boilerplate import is_round_up
from news_agent.retrieval.documents import Document
from news_agent.workflows.steps.story import Entry
from news_agent.workflows.watch.known import Known, published_at
from news_agent.workflows.watch.state import Article

_ONE_STORY_WITHIN = timedelta(hours=36)


class WordingComparison:
    """A digest takes only each story's lead, and the sentences that revise what it has told."""

    def __init__(
        self, known: Known, topics: dict[str, TopicWords], muted: Directions, *, is_digest: bool
    ) -> None:
        self._known = known
        self._topics = topics
        self._muted = muted
        self._is_digest = is_digest
        self._stories: list[tuple[Document, list[dict[str, float]], Entry]] = []

    def read(self, article: Article) -> None:
        document, topic, known = article.document, self._topics[article.topic], self._known
        if self._muted.rules_out_report(document):
            return
        said = {
            text: known.statement(text, published_at(document), article.topic)
            for text in article.on_topic
        }
        lead = lead_of(document.source, article.on_topic, topic)
        rest = [statement for text, statement in said.items() if text != lead]
        is_whole = not self._is_digest and document.source.read != "snippet"
        picked = {lead, *(one.text for one in beside_the_lead(rest if is_whole else [], topic))}
        for text, statement in said.items():
            is_unread = text in article.unread
            if (text != lead and not is_unread) or self._muted.rules_out(text):
                continue
            if text not in picked and not (statement.amounts or statement.is_negative):
                continue
            how, earlier = known.related(statement, article.topic) or (None, None)
            if earlier and how == "repeats":
                known.corroborate(earlier, document.source)
            elif earlier and how in ("updates", "contradicts"):
                if is_unread and stands_alone(text):
                    kind: ChangeKind = "updated" if how == "updates" else "contradicted"
                    entry = _entry(article, text, is_lead=text == lead)
                    known.outdate_tolls(known.add(entry, kind, earlier))
            elif earlier is None and text in picked and is_unread:
                self._add_news(article, text, is_lead=text == lead)

    def _add_news(self, article: Article, text: str, *, is_lead: bool) -> None:
        entry = self._story_of(article, text) if self._is_digest else None
        if entry:
            self._known.corroborate(entry, article.document.source)
        else:
            entry = self._known.add(_entry(article, text, is_lead=is_lead))
            self._known.outdate_tolls(entry)
        if self._is_digest:
            self._stories.append((article.document, self._vocabularies(article), entry))

    def _story_of(self, article: Article, lead: str) -> Entry | None:
        """Find the change of this check that tells an article's story, with its lead's figures."""
        document, ours = article.document, self._vocabularies(article)
        untold = {entry.id for entry in self._known.untold}
        amounts = self._known.statement(lead, published_at(document), article.topic).amounts
        for other, theirs, entry in self._stories:
            told = self._known.statement(entry.quote, entry.published, entry.topic)
            if not all(map(told.gives, amounts)):
                continue
            is_close = abs(published_at(document) - entry.published) <= _ONE_STORY_WITHIN
            is_copy = document.source.story == other.source.story
            if entry.id in untold and (
                is_copy or (is_close and any(map(tell_one_story, ours, theirs)))
            ):
                return entry
        return None

    def _vocabularies(self, article: Article) -> list[dict[str, float]]:
        """Weigh its opening and its body apart: two reports of a story may share only one."""
        document = article.document
        text = " ".join(article.on_topic) if is_round_up(document.source.title) else document.text
        topic = self._topics[article.topic].terms
        parts = " ".join(article.on_topic[:1]), text
        return [vocabulary_of(f"{document.source.title} {part}", topic) for part in parts]


def _entry(article: Article, text: str, *, is_lead: bool) -> Entry:
    return Entry(
        quote=text,
        page=article.document.page_of(text),
        source=article.document.source,
        published=published_at(article.document),
        topic=article.topic or None,
        is_lead=is_lead,
        private=article.document.private,
    )
