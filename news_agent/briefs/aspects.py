"""Sub-questions without a model: the topic, seen from the sides that any story has."""

from news_common.text import one_line

_ASPECTS = (
    "what is the latest?",
    "what caused it?",
    "who is affected, and how many?",
    "how have officials responded?",
    "what is expected next?",
)


def aspects_of(topic: str) -> list[str]:
    return [about(topic, aspect) for aspect in _ASPECTS]


def about(topic: str, aspect: str) -> str:
    return _lead_in(topic) + aspect


def subject_of(question: str, topic: str) -> str:
    """What the sources must cover: none need say "caused" to explain a cause."""
    return topic if question in aspects_of(topic) else question


def heading_for(question: str, topic: str) -> str:
    heading = question.removeprefix(_lead_in(topic))
    return heading[:1].upper() + heading[1:]


def _lead_in(topic: str) -> str:
    return one_line(topic, 200).rstrip("?.!？。 ") + ": "
