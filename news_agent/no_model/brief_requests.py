"""Tell a request for a new brief from a question that has the word, without a model."""

import re
from collections.abc import Sequence

from news_agent.contract.records import Turn
from news_agent.no_model.corrections import read_correction
from news_agent.no_model.directions import asks_for_revision
from news_agent.no_model.file_requests import files_asked_for, split_off_files
from news_agent.no_model.follow_ups import Exchange, resolve_question
from news_agent.no_model.queries import POLITELY, asks_only_to_read
from news_agent.text.urls import without_urls

_A = r"(?:(?:an?|another) )?(?:(?:new|full|short|quick|detailed|proper|research|in-depth) ){0,2}"
_WRITE = r"(?:make|write(?: up)?|create|prepare|draft|produce|generate|compile|put together)"
_WANT = r"(?:do|run|start|give|get|i (?:want|need|would like)|i['’]?d like|can i (?:get|have))"
_THIS = r"(?:(?:all (?:of )?)?(?:this|that|it)|(?:this|that|the) (?:story|topic|subject|above))"
_REQUEST = re.compile(
    rf"{POLITELY}(?:(?:{_WRITE}(?: me| us)? {_A}(?:brief(?:ing)?|report)"
    rf"|{_WANT}(?: me| us)? {_A}brief|a brief)(?: for (?:me|us))?"
    rf"(?:(?: (?:on|about|of|from|out of|covering|regarding)|:) (?:{_THIS}|(?P<topic>.+?)))?"
    rf"|(?:make|turn) {_THIS} (?:into )?an? {_A}brief)(?: for (?:me|us))?(?:,? please)?",
    re.IGNORECASE,
)


def brief_topic(message: str) -> str | None:
    """Return what a brief is wanted on: empty for "on this", None if none is asked for."""
    asked = _REQUEST.fullmatch(" ".join(message.split()).rstrip(".!? "))
    return (asked["topic"] or "") if asked and not files_asked_for(message) else None


def topic_of(message: str, turns: Sequence[Turn]) -> str:
    """Return the subject of the brief that `message` asks for, or only names."""
    topic, exchanges = brief_topic(message), exchanges_of(turns)
    if topic == "" and exchanges:
        return resolve_question(exchanges[-1].question, exchanges[:-1])
    return resolve_question(topic or message, exchanges)


def exchanges_of(turns: Sequence[Turn]) -> list[Exchange]:
    """Give the questions that a follow-up may lean on, with their answers."""
    found = []
    for turn in turns:
        query, _ = split_off_files(read_correction(turn.query, []).rest)
        query = "" if asks_only_to_read(query) else without_urls(query)
        asked = query if (topic := brief_topic(query)) is None else topic
        if asked and not asks_for_revision(asked) and not files_asked_for(turn.query):
            found.append(Exchange(asked, turn.text))
    return found
