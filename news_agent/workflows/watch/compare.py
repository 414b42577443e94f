"""`compare_node`: find what the articles and the re-read pages change."""

from collections.abc import Sequence
from datetime import date, timedelta

from langgraph.runtime import Runtime

from news_agent.contract.errors import WarningCode
from news_agent.no_model.developments import TopicWords
from news_agent.no_model.watch_requests import read_mutes
from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.documents import Document
from news_agent.retrieval.prose import paragraphs_of
from news_agent.text.phrases import phrase
from news_agent.workflows.steps.deps import Deps
from news_agent.workflows.steps.engine import Update
from news_agent.workflows.steps.gather import counted
from news_agent.workflows.steps.plugins import Additions, run_plugins
from news_agent.workflows.steps.sources import identity, numbered
from news_agent.workflows.watch.by_model import checked_wordings, compare_by_model
from news_agent.workflows.watch.by_wording import WordingComparison
from news_agent.workflows.watch.corrections import add_corrections, lost_quotes
from news_agent.workflows.watch.known import Known, published_at
from news_agent.workflows.watch.memory import Memory, Seen, sentence_key
from news_agent.workflows.watch.state import (
    Article,
    CheckState,
    language_of,
    load_memory,
    topics_of,
)
from news_common.domains import url_key
from news_common.text import one_line
from news_common.threads import in_thread, map_in_thread

NAME = "compare_node"
_SENTENCES, _SENTENCES_FOR_A_DIGEST = 25, 8
# A first check tells where the story stands. Much older reports are only background.
_BACKGROUND_AFTER = timedelta(days=21)


async def compare(state: CheckState, runtime: Runtime[Deps]) -> Update:
    deps = runtime.context
    memory, question = await load_memory(deps, state), deps.request.query
    reader = _Reader(deps, memory, state)
    known = Known(memory, {name: words.terms for name, words in reader.topics.items()})
    seen = {url_key(one.url) for one in memory.seen} | set(map(_key, state.read_again))
    unseen = [document for document in state.found if _key(document) not in seen]

    # What a plug-in drops is not remembered, so it can be reported once an embargo ends.
    found, additions = await run_plugins(
        deps, "after_gathering", question, [*unseen, *state.read_again], Additions()
    )
    read = await map_in_thread(reader.read, sorted(found, key=published_at))
    edited = await in_thread(lambda: {_key(d) for d in state.read_again if lost_quotes(d, known)})
    news = [one for one in read if one.unread or _key(one.document) in edited]
    documents = await in_thread(lambda: assign_stories([one.document for one in news]))
    documents = await numbered(deps, documents)
    kept, additions = await run_plugins(deps, "before_writer", question, documents, additions)
    articles = [
        one.model_copy(update={"document": document})
        for one, document in zip(news, documents, strict=True)
        if document in kept
    ]
    dropped = {_key(document) for document in documents if document not in kept}

    if not memory.progress and not deps.request.topics:
        current = _without_background(articles, memory, state.today)
    else:
        current = articles
    wordings = await _find_changes(deps, reader, known, current, edited, additions)
    passages = [_passage(one, known) for one in articles]
    untold = await checked_wordings(deps, known.untold, wordings, passages)
    deps.stream.report(
        NAME,
        f"{counted(len(articles), 'article')} with something not read before; "
        f"{counted(len(untold), 'change')}.",
    )
    learned = [one.document for one in read if _key(one.document) not in dropped]
    lesson = {
        "seen": [
            Seen(url=document.source.url, skimmed=document.source.read == "snippet")
            for document in learned
            if document.source.url
        ],
        "sentences": [sentence_key(text) for one in articles for text in one.sentences],
    }
    cited = {source.id for entry in untold for source in entry.sources}
    return {
        "found": [],
        "read_again": [],
        "evidence": [d for d in [*memory.passages, *passages] if d.source.id in cited],
        "untold": untold,
        "additions": additions,
        "lesson": state.lesson.model_copy(update=lesson),
    }


class _Reader:
    """Files a document under a topic, and picks the sentences that are worth comparing."""

    def __init__(self, deps: Deps, memory: Memory, state: CheckState) -> None:
        self.topics = {
            name: TopicWords(asked, (e.quote for e in memory.told if (e.topic or "") == name))
            for name, asked in topics_of(deps).items()
        }
        # A query may be in the sources' language when the topic is not.
        queries = {name: TopicWords(one.query) for name, one in state.lesson.progress.items()}
        self._queries = queries if deps.models else {}
        self._compared = set(memory.sentences)
        self._most = _SENTENCES_FOR_A_DIGEST if deps.request.topics else _SENTENCES

    def read(self, document: Document) -> Article:
        title, paragraphs = document.source.title, paragraphs_of(document)
        prose = [sentence for paragraph in paragraphs for sentence in paragraph]
        opening = " ".join([title, *prose[:1]])

        def fit(name: str) -> tuple[bool, bool, int]:
            words = self.topics[name]
            in_title, in_opening = words.found_in(title), words.found_in(opening)
            return bool(words.terms), bool(in_title), len(in_opening)

        names = sorted(self.topics, key=fit, reverse=True)
        readings = ((name, self.topics[name].sentences_in(title, paragraphs)) for name in names)
        topic, on_topic = next((one for one in readings if one[1]), (names[0], []))
        sentences = on_topic = self._first(on_topic)
        if self._queries and not on_topic:
            sentences = self._first(self._for_a_model(title, paragraphs))
        unread = frozenset(one for one in sentences if sentence_key(one) not in self._compared)
        return Article(
            document=document, topic=topic, sentences=sentences, on_topic=on_topic, unread=unread
        )

    def _for_a_model(self, title: str, paragraphs: Sequence[Sequence[str]]) -> list[str]:
        """Keep the opening, and the paragraphs that have some of a topic's words, if any has."""
        wordings = [*self.topics.values(), *self._queries.values()]
        texts = [title, *map(" ".join, paragraphs)]
        fits = [any(words.may_be_in(text) for words in wordings) for text in texts]
        kept = (one for at, one in enumerate(paragraphs, 1) if fits[at] or fits[0] or at == 1)
        return [sentence for paragraph in kept for sentence in paragraph] if any(fits) else []

    def _first(self, sentences: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(sentences))[: self._most]


async def _find_changes(
    deps: Deps,
    reader: _Reader,
    known: Known,
    articles: Sequence[Article],
    edited: set[str],
    additions: Additions,
) -> dict[int, str]:
    """Add the changes to `known`, and return the model's unchecked wording of them."""
    unread = []
    for article in articles:
        if _key(article.document) in edited:
            rewrites = add_corrections(article.document, known, language_of(deps))
            article = article.model_copy(update={"unread": article.unread - set(rewrites)})
        if article.unread:
            unread.append(article)
    wordings: dict[int, str] = {}
    muted = read_mutes(deps.request.instructions or "")
    if deps.models:
        instructions = list(additions.instructions.values())
        unread, wordings = await compare_by_model(deps, unread, known, instructions)
    elif unread:
        for clause in muted.unfollowed:
            message = phrase("not_done", "en", request=one_line(clause, 200))
            deps.stream.warn(WarningCode.INSTRUCTION_NOT_FOLLOWED, message)
    by_wording = WordingComparison(known, reader.topics, muted, is_digest=bool(deps.request.topics))
    # A digest tells a story by the first of its reports that is read, so the newest goes first.
    await map_in_thread(by_wording.read, unread[::-1] if deps.request.topics else unread)
    return wordings


def _without_background(articles: Sequence[Article], memory: Memory, today: date) -> list[Article]:
    dated = [one.document.source.published for one in articles]
    dated += [entry.published for entry in memory.told if entry.published.date() < today]
    if (newest := max(filter(None, dated), default=None)) is None:
        return list(articles)
    return [one for one in articles if newest - published_at(one.document) <= _BACKGROUND_AFTER]


def _passage(article: Article, known: Known) -> Document:
    source = article.document.source
    quotes = [entry.quote for entry in known.untold if entry.source == source]
    return article.document.with_text("\n\n".join(dict.fromkeys([*article.sentences, *quotes])))


def _key(document: Document) -> str:
    return url_key(document.source.url) if document.source.url else identity(document)
