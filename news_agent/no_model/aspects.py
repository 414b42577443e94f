"""Plan a brief without a model: ask about the sides that any story has."""

import re

from news_agent.no_model.directions import mentions
from news_common.text import one_line

LATEST = "what is the latest?"
# Each with the wording by which a sentence shows that it answers it.
_ASPECTS = {
    LATEST: "",
    "what caused it?": r"caus|because|(?<!is )(?<!are )due to|blam|driven by|led to|triggered|"
    r"sparked|reason|stem(?:s|med) from|result of|demand|asking for|objects? to",
    "who is affected, and how many?": r"affect|exposed|resident|famil|victim|loss|shortage|"
    r"struggl|killed|injured|displaced|stranded|evacuat|la(?:id|y) ?off|job cuts|prices",
    "how have officials responded?": r"(?:government|minist|official|authorit|police|president|"
    r"regulator|parliament|council|senator|lawmaker|governor|mayor).{0,80}\b(?:sa(?:id|ys?)|told|"
    r"will|\w+ed)\b",
    "what is expected next?": r"expect|will |plans? to|likely|next |deadline|scheduled|forecast",
}


def aspects_of(topic: str) -> list[str]:
    return [about(topic, aspect) for aspect in _ASPECTS]


def about(topic: str, aspect: str) -> str:
    return _lead_in(topic) + aspect


def subject_of(question: str, topic: str) -> str:
    """Return what the sources must cover: none need say "caused" to explain a cause."""
    return core_of(topic) if question in aspects_of(topic) else question


def core_of(topic: str) -> str:
    """Drop the sides that a title lists: "The port strike: causes and outlook"."""
    core, colon, _ = topic.partition(": ")
    return core if colon and len(core.split()) > 1 else topic


def is_selective(question: str, topic: str) -> bool:
    return question.startswith(_lead_in(topic)) and question != about(topic, LATEST)


def belongs(text: str, question: str, topic: str) -> bool:
    """Whether text on the topic also speaks of the side of it that the sub-question names."""
    if not is_selective(question, topic):
        return True
    side = question.removeprefix(_lead_in(topic))
    if cues := _ASPECTS.get(side):
        return re.search(rf"\b(?:{cues})", text, re.IGNORECASE) is not None
    return mentions(text, side)


def heading_for(question: str, topic: str) -> str:
    heading = question.removeprefix(_lead_in(topic))
    return heading[:1].upper() + heading[1:]


def _lead_in(topic: str) -> str:
    return one_line(topic, 200).rstrip("?.!？。 ") + ": "
