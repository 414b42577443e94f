"""Characters and addresses that are safe in every format."""

import re
import unicodedata
from urllib.parse import quote, urlsplit

# XML refuses the controls and non-characters; bidi overrides can make text read backwards.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffc"
    "\ufffe\uffff]"
)
_BREAKS = re.compile("[\t\n\x0b\x0c\r\x85\u2028\u2029]+")
_MAX_URL_CHARS = 2000  # Excel refuses a longer link.
# As extracts give it (2031-03-18) and as labels do (18 Mar 2031). No line may break inside one.
DATE = re.compile(r"\b(\d{4}-\d\d-\d\d|\d\d?\.? [^\W\d]{3,10}\.? \d{4})\b")


def printable(text: str) -> str:
    """On one line, and without the characters that break a file."""
    return _BREAKS.sub(" ", _UNPRINTABLE.sub("", text))


def web_link(url: str | None) -> str | None:
    """`url` with its odd characters escaped, if it is an http(s) address."""
    link = quote(printable(url or "").strip(), safe="%/:?#[]@!$&'*+,;=~()")
    try:
        parts = urlsplit(link)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or len(link) > _MAX_URL_CHARS:
        return None
    return parts.scheme + link[len(parts.scheme) :]


def is_right_to_left(text: str) -> bool:
    """By most of its letters: an Arabic sentence may well open with a Latin name."""
    if text.isascii():
        return False
    classes = [unicodedata.bidirectional(char) for char in text]
    return classes.count("R") + classes.count("AL") > classes.count("L")
