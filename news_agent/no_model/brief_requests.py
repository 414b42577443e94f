"""Tell a request for a new brief from a question that has the word, without a model."""

import re

from news_agent.exports import export_wishes
from news_agent.text.vocabulary import POLITELY

HOW_TO_ASK = (
    'A brief is a run of its own: send its subject as the `query`, with `"kind": "brief"`. '
    "In a terminal, use `news-agent brief`; over MCP, `create_brief`; "
    "in an OpenAI client, the model `news-agent-brief`."
)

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
