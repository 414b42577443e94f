"""Measure text in a way that is fair to every script."""

import re

_DENSE_SCRIPTS = re.compile("[\u3040-\ud7af]+")


def weight(text: str) -> int:
    """Roughly the length it would have in English: a Chinese character counts as three."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, _DENSE_SCRIPTS.findall(text)))
