"""The words of a query that are worth searching for."""

import re

STOP_WORDS = frozenset(
    """a about after all also an and any are as at be been but by can could did do does for from
    had happened happening has have he her his how i if in into is it its latest me news no not of
    on or our out s she should so t tell than that the their them then there these they this to
    today was we were what when where which who whom whose why will with would you your""".split()
)


def content_words(text: str) -> list[str]:
    """In order and once each. Capitals keep an acronym such as WHO or IT."""
    words = re.findall(r"[^\s!-/:-@\[-`{-~‘-‟…–—«»¿¡、。，？！]+", text)
    shouted = text.isupper() and len(words) > 2
    kept = [
        word
        for word in words
        if word.lower() not in STOP_WORDS
        or (word.isupper() and len(word) > 1 and not shouted and word not in ("AND", "OR", "NOT"))
    ]
    return list(dict.fromkeys(kept))
