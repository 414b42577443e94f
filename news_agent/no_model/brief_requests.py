"""Tell a request for a new brief from a question that has the word, without a model."""

import re
from collections.abc import Sequence

from news_agent.exports import export_wishes
from news_agent.no_model.follow_ups import Exchange, resolve_question
from news_agent.text.vocabulary import POLITELY

_A = r"(?:(?:an?|another) )?(?:(?:new|full|short|quick|detailed|proper|research|in-depth) ){0,2}"
_WRITE = r"(?:make|write(?: up)?|create|prepare|draft|produce|generate|compile|put together)"
_WANT = r"(?:do|run|start|give|get|i (?:want|need|would like)|i['’]?d like|can i (?:get|have))"
_THIS = r"(?:(?:all (?:of )?)?(?:this|that|it)|(?:this|that|the) (?:story|topic|subject|above))"
_WISH = re.compile(
    rf"{POLITELY}(?:(?:{_WRITE}(?: me| us)? {_A}(?:brief(?:ing)?|report)"
    rf"|{_WANT}(?: me| us)? {_A}brief|a brief)(?: for (?:me|us))?"
    rf"(?:(?: (?:on|about|of|from|out of|covering|regarding)|:) (?:{_THIS}|(?P<topic>.+?)))?"
    rf"|(?:make|turn) {_THIS} (?:into )?an? {_A}brief)(?: for (?:me|us))?(?:,? please)?",
    re.IGNORECASE,
)


def brief_topic(message: str) -> str | None:
    """What a brief is wanted on: empty for "on this", and None if none is asked for."""
    wish = _WISH.fullmatch(" ".join(message.split()).rstrip(".!? "))
    return (wish["topic"] or "") if wish and not export_wishes(message) else None


def topic_of(message: str, exchanges: Sequence[Exchange]) -> str:
    """The subject of a brief that `message` starts, whether it asks for one or only names it."""
    topic = brief_topic(message)
    if topic == "" and exchanges:
        return resolve_question(exchanges[-1].question, exchanges[:-1])
    return resolve_question(topic or message, exchanges)
