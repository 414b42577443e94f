"""Captions and credits of pictures, which read like reporting once a page is plain text."""

import re

from news_agent.text.dates import find_dates
from news_agent.text.vocabulary import IRREGULAR_PAST

_CAPTION = re.compile(
    r"^[📸📷🎥]|\b(?:pictured|file photo|(?:is|are) (?:seen|displayed))\b"
    r"|\((?:left|right|cent\w+)\)"
)
_CREDIT = re.compile(
    r"\w/(?:AP|AFP|Reuters|Getty|EPA|Bloomberg|Shutterstock)\b"
    r"|[a-z]/[A-Z]\w{1,20}/[A-Z]\w{1,20} [A-Z]"
)
_NARRATES = re.compile(r"\b(?:said|says|was|were|has|have|had|will)\b|ed on \w+ \w+,? \d{4}")
_NOT_PRESENT_TENSE = re.compile(
    r"\b(?:[a-z]+ed|said|says|was|were|has|have|had|will|hit|shut|quit|set|due|found|broke|begins"
    rf"|starts|ends|{'|'.join(sorted(IRREGULAR_PAST))})\b"
)


def has_credit(text: str) -> bool:
    return _CREDIT.search(text) is not None


def points_at_a_picture(sentence: str) -> bool:
    return _CAPTION.search(sentence) is not None


def is_caption(sentence: str) -> bool:
    """A caption tells in the present tense what a picture shows, and ends with its date."""
    if has_credit(sentence) or points_at_a_picture(sentence):
        return True
    last = [named for named in find_dates(sentence) if len(sentence) - named.end <= 1]
    if last and last[0].day and last[0].year:
        return not _NARRATES.search(sentence)
    return bool(last) and not _NOT_PRESENT_TENSE.search(sentence)
