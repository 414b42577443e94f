"""Read a request for a digest or for the story so far, and the subjects that a reader mutes."""

import re

from news_agent.no_model.directions import Directions
from news_agent.no_model.queries import POLITELY

_GIVE_ME = rf"{POLITELY}(?:(?:give|send|show|tell|make|write|get) me |i(?:['’]d like| want) )?"
_DIGEST = re.compile(
    rf"{_GIVE_ME}(?:(?:an?|the|my|today['’]s|morning|evening|daily|news) ){{0,3}}digest"
    r"(?:,? please)?(?:[.!?]?|(?: ?[:–—]| -| (?:of|on|for|about):?)\s+(?P<topics>.+?)[.!?]?)",
    re.IGNORECASE | re.DOTALL,
)
_STORY = re.compile(
    rf"{_GIVE_ME}(?:what(?:['’]s| is) )?(?:the |an? )?"
    r"(?:story so far|timeline(?: so far)?|what has happened so far)(?:,? please)?[.!?]?",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"\s*[,;\n]\s*(?:and |[-*•] )?")
_MUTE = re.compile(
    r"(?:^|(?<=[.;,!] ))(?:please )?(?:mute|no more|no(?:thing| news| stories)? (?:about|on)"
    r"|(?:do not|don['’]t|never) (?:mention|report|include|cover)|no) ",
    re.IGNORECASE | re.MULTILINE,
)
_ANYTHING_ON = re.compile(r"\b(?:anything|everything|(?:any )?(?:news|stories)) (?:about|on) ")


def digest_topics(message: str) -> list[str] | None:
    """Return the topics of "Morning digest: FTX, Twitter", or None for any other message."""
    if not (asked := _DIGEST.fullmatch(message.strip())):
        return None
    listed = (asked["topics"] or "").lstrip("-*• ")
    topics = [topic for topic in _SEPARATOR.split(listed) if topic]
    # In "a, b and c" the last "and" parts two topics. Anywhere else it may be within one.
    if len(topics) > 1 and not re.search(r"[,;] and |\n", listed):
        topics[-1:] = topics[-1].rsplit(" and ", 1)
    return topics


def asks_for_story(message: str) -> bool:
    return _STORY.fullmatch(message.strip()) is not None


def read_mutes(instructions: str) -> Directions:
    """Read the subjects to leave out. Every other instruction is `unfollowed`."""
    reworded = _ANYTHING_ON.sub("", _MUTE.sub("leave out ", instructions))
    read = Directions.read(reworded.splitlines())
    is_only_mutes = read == Directions(without=read.without, unfollowed=read.unfollowed)
    return Directions(
        without=read.without, unfollowed=read.unfollowed if is_only_mutes else [instructions]
    )
