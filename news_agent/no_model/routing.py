"""Decide what a message asks for, as far as its words show."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from news_agent.contract.records import Turn
from news_agent.contract.requests import RunRequest
from news_agent.no_model.brief_requests import brief_topic, exchanges_of
from news_agent.no_model.corrections import is_about_a_publisher, read_correction
from news_agent.no_model.directions import Directions, asks_for_revision
from news_agent.no_model.drafts import draft_in
from news_agent.no_model.file_requests import files_asked_for, split_off_files
from news_agent.no_model.follow_ups import resolve_question
from news_agent.no_model.matches import covers
from news_agent.no_model.periods import period_of
from news_agent.no_model.queries import (
    asks_only_to_read,
    document_question,
    keywords,
    parts_of,
    rule_queries,
)
from news_agent.no_model.small_talk import follow_up_kind, is_small_talk
from news_agent.no_model.watch_requests import asks_for_story, digest_topics
from news_agent.retrieval.decision import Decision, QuestionKind, Task
from news_agent.retrieval.documents import Document
from news_agent.retrieval.windows import DateRange, Window
from news_agent.text.language import detect_language, language_code
from news_agent.text.urls import find_urls, without_urls
from news_agent.text.words import term_set

NEEDS_MODEL = "this needs a model"
"""The reason of a decision to do nothing, and say so."""

_MOST_URLS = 5
_READING_CHARS = 6000
_ABOUT_THE_TEXT = term_set("page brief report source mention say")

_KINDS: dict[QuestionKind, str] = {
    "comparison": r"\b(?:compar\w+|versus|vs|differ\w*|contrast)\b",
    "explanation": r"\b(?:why|explain\w*|caus\w+|impact|mean for|how (?:does|did|do|will|would))\b",
    "roundup": r"\b(?:latest|news|headlines|updates?|happening|developments)\b",
    "fact": r"\b(?:who|when|where|which|what|how (?:many|much|long))\b",
}


def is_app_prompt(message: str) -> bool:
    """Tell Open WebUI's own form, which asks for a title or tags and pastes in the whole chat."""
    return message.startswith("### Task:") and "<chat_history>" in message


def _kind_of(question: str) -> QuestionKind:
    return next((kind for kind, cue in _KINDS.items() if re.search(cue, question, re.I)), "other")


@dataclass(frozen=True)
class Past:
    """What the conversation holds."""

    turns: Sequence[Turn]
    sources: Sequence[Document]
    """The passages that its answers and its brief drew on."""
    has_brief: bool
    has_watch: bool = False


def decide(
    request: RunRequest, past: Past, window_of: Callable[[DateRange | None], Window]
) -> Decision:
    """Decide what the request's message asks for."""
    today, exchanges = window_of(None).today, exchanges_of(past.turns)
    spoken = detect_language(without_urls(request.query))
    language = language_code(request.language or "") or spoken
    if is_app_prompt(request.query):
        return Decision(task="app_prompt", language=language)
    if draft := draft_in(request.query):
        return Decision(task="check", language=language, draft=draft)
    if _asks_to_read_documents(request, past):
        return Decision(language=language)
    if (topics := digest_topics(request.query)) is not None:
        return Decision(task="digest", topics=topics, language=language)
    if past.has_watch and asks_for_story(request.query):
        return Decision(task="story", language=language)
    if files := files_asked_for(request.query):
        return Decision(task="export", language=language, files=files)
    if past.has_brief and asks_for_revision(request.query):
        if Directions.read([request.query]).changes_nothing:
            return Decision(task="small_talk", language=language, reason=NEEDS_MODEL)
        return Decision(task="revise", language=language)

    correction = read_correction(request.query, past.sources)
    message, files = split_off_files(correction.rest)
    is_retry = bool(correction.domains) and not message
    if (
        correction.needs_model
        or follow_up_kind(message) == "rework"
        or (is_retry and not exchanges)
        or _is_about_a_source(message, past)
    ):
        return Decision(task="small_talk", language=language, reason=NEEDS_MODEL)
    if is_retry:
        message, exchanges = exchanges[-1].question, exchanges[:-1]
    urls = find_urls(message)[:_MOST_URLS]
    asked = "" if asks_only_to_read(message) else without_urls(message)
    question = resolve_question(asked, exchanges, _reading(past)) if asked else ""
    period = period_of(question, today)
    task = "research" if is_retry else _task(message, question, past, window_of(period))
    earlier = [read_correction(turn.query, past.sources).domains for turn in past.turns]
    parts = parts_of(question)
    return Decision(
        task=task,
        question=question,
        parts=parts if len(parts) > 1 else [],
        kind=_kind_of(question),
        queries=rule_queries(question) if task == "research" and not urls else [],
        urls=urls if task == "research" else [],
        period=period,
        exclude_domains=sorted(set(correction.domains).union(*earlier)),
        language=language,
        search_language=detect_language(question, spoken),
        files=files,
    )


def _asks_to_read_documents(request: RunRequest, past: Past) -> bool:
    """Tell a message such as "summarise this file" that comes with a new document."""
    unread = set(request.documents) - {document.source.document_id for document in past.sources}
    message = request.query
    is_other = find_urls(message) or is_small_talk(message) or brief_topic(message) is not None
    return bool(unread) and not is_other and not document_question(message)


def _is_about_a_source(message: str, past: Past) -> bool:
    story = next((turn.query for turn in reversed(past.turns) if turn.source_ids), "")
    return brief_topic(message) is None and is_about_a_publisher(message, _last_cited(past), story)


def _task(message: str, question: str, past: Past, window: Window) -> Task:
    if brief_topic(message) is not None:
        return "brief"
    if find_urls(message):
        return "research"
    if is_small_talk(message):
        return "small_talk"
    if past.sources and follow_up_kind(message):
        return "follow_up"
    has_reading = past.has_brief or any(find_urls(turn.query) for turn in past.turns[-3:])
    if _kind_of(message) == "roundup" or not has_reading:
        return "research"
    # Rules cannot tell an answer from a near miss, so any doubt means a search.
    held = [document for document in past.sources if window.contains(document.source.published)]
    wanted = term_set(" ".join(keywords(message))) - _ABOUT_THE_TEXT
    has_every_word = wanted <= term_set("\n".join(document.text for document in held))
    return (
        "follow_up" if has_every_word and covers(question, held, today=window.today) else "research"
    )


def _last_cited(past: Past) -> list[Document]:
    cited = next((turn.source_ids for turn in reversed(past.turns) if turn.source_ids), ())
    return [document for document in past.sources if document.source.id in cited]


def _reading(past: Past) -> str:
    """Join the last answer and the passages that it drew on."""
    passages = (document.text for document in _last_cited(past))
    return "\n".join([*(turn.text[:_READING_CHARS] for turn in past.turns[-1:]), *passages])
