"""Undo the line breaks that an editor or a mail program put inside sentences."""

import re
from itertools import pairwise

_OPENS_A_BLOCK = re.compile(r"\s*(?:[-*+•>] |#{1,6} |\d{1,3}[.)] |\||```|~~~|[-=]{3})")
_STANDS_ALONE = re.compile(r"\s*(?:#{1,6} |\||```|~~~)")
_ENDS = re.compile(r"[.!?:。！？][\"'”’)*_]*\s*$")
_WIDTHS = range(40, 121)
_FULL = 0.8


def unwrapped(text: str) -> str:
    """Put a space for each break that only wraps a line, so that every offset stays valid."""
    return "\n\n".join(map(_joined, text.split("\n\n")))


def _joined(block: str) -> str:
    lines = block.split("\n")
    width = max(map(len, lines))
    # A list of lines with no full stops looks the same, but none of those starts in lower case.
    runs_on = (b.lstrip()[:1].islower() and not _ENDS.search(a) for a, b in pairwise(lines))
    if width not in _WIDTHS or not any(runs_on):
        return block
    pieces = []
    for line, following in pairwise(lines):
        next_word = following.split()[:1]
        is_full = bool(next_word) and len(line) + len(next_word[0]) >= _FULL * width
        wraps = is_full and not (_STANDS_ALONE.match(line) or _OPENS_A_BLOCK.match(following))
        pieces += [line, " " if wraps else "\n"]
    return "".join([*pieces, lines[-1]])
