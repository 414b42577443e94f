"""Find the captions and credits of pictures, which read like reporting in plain text."""

import re

from news_agent.text.dates import find_dates

_CAPTION = re.compile(
    r"^[📸📷🎥]|\b(?:pictured|file photo|(?:is|are) (?:seen|displayed)(?! as| by| to))\b"
    r"|\((?:left|right|cent(?:er|re))\)"
)
_CREDIT = re.compile(
    r"\w/(?:AP|AFP|Reuters|Getty|EPA|Bloomberg|Shutterstock)\b"
    r"|[a-z]/[A-Z]\w{1,20}/[A-Z]\w{1,20} [A-Z]"
)
_NARRATES = re.compile(
    r"\b(?:(?<!the )(?<!\ba )[a-z]+ed|said|says|is|are|was|were|has|have|had|will|hit|shut|quit|set"
    r"|due|won|lost|fell|rose|began|took|left|made|came|went|begins|starts|ends|closes|opens)\b"
)
_LONGEST_CAPTION = 300
_LONGEST_DATE = 30


def has_credit(text: str) -> bool:
    return "/" in text and _CREDIT.search(text) is not None


def points_at_a_picture(sentence: str) -> bool:
    return _CAPTION.search(sentence) is not None


def is_caption(text: str) -> bool:
    """Whether text credits or points at a picture, or is in the present tense and ends on a day."""
    if len(text) > _LONGEST_CAPTION:
        return False
    if has_credit(text) or points_at_a_picture(text):
        return True
    ending = text[-_LONGEST_DATE:].rstrip(".")
    is_dated = any(one.day and one.end == len(ending) for one in find_dates(ending))
    return is_dated and " on " in text and not _NARRATES.search(text)
