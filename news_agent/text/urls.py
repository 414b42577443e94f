"""Find the web addresses in a user's message."""

import re
from collections.abc import Iterator

# A bare name needs one of these endings, or "Node.js" and "notes.md" would be addresses.
_ENDINGS = """com org net edu gov mil int info biz news io co ai app dev tv fm me eu uk us ca au nz
    ie de fr es it pt nl be ch at se no dk fi cz gr hu ro ru ua tr il in pk jp cn kr hk tw sg id
    ph vn br mx ar cl za ng ke example"""
_BARE_ENDINGS = frozenset(_ENDINGS.split())
_TOKEN = re.compile(r"[^\s<>\"“”«»`\u3000-\u303f\uff00-\uffef]+")
_SCHEME = re.compile(r"https?://(?=[\w\[])", re.IGNORECASE)
_BARE = re.compile(
    r"(?P<host>(?:[a-z0-9][a-z0-9-]{0,62}\.){1,8}(?P<ending>[a-z]{2,24}))(?::\d{1,5})?"
    r"(?P<path>[/?#].*)?",
    re.IGNORECASE | re.ASCII,
)
_TAG = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|span|div|img)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_OPENING = "([{'‘*_"
_BRACKETS = {")": "(", "]": "[", "}": "{"}


def find_urls(text: str) -> list[str]:
    """List each address once, as written: one with no scheme may be a site without TLS."""
    text = without_markup(text)
    return list(dict.fromkeys(text[start:end] for start, end in _spans(text)))


def without_urls(text: str) -> str:
    """Return the words beside the addresses."""
    text = without_markup(text)
    spans = list(_spans(text))
    if not spans:
        return text
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    pieces = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return " ".join(" ".join(pieces).split())


def without_markup(text: str) -> str:
    """Drop HTML tags: a link that was pasted along with its words is no request to read it."""
    return _TAG.sub("", text)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for token in _TOKEN.finditer(text):
        scheme = _SCHEME.search(token[0])
        offset = scheme.start() if scheme else len(token[0]) - len(token[0].lstrip(_OPENING))
        candidate = _without_punctuation(token[0][offset:])
        if scheme or _is_bare_address(candidate):
            yield token.start() + offset, token.start() + offset + len(candidate)


def _without_punctuation(url: str) -> str:
    """Drop what belongs to the sentence, but keep the bracket of `/wiki/Port_(city)`."""
    unopened = {close: url.count(close) - url.count(open_) for close, open_ in _BRACKETS.items()}
    end = len(url)
    while end and (url[end - 1] in ".,;:!?'’*…" or unopened.get(url[end - 1], 0) > 0):
        end -= 1
        if url[end] in unopened:
            unopened[url[end]] -= 1
    return url[:end]


def _is_bare_address(text: str) -> bool:
    match = _BARE.fullmatch(text)
    if match is None:
        return False
    if match["host"].lower().startswith("www."):
        return match["host"].count(".") > 1
    # "Booking.com" and "ASP.NET" are names, and "closed.It" lacks a space.
    return match["ending"] in _BARE_ENDINGS and (bool(match["path"]) or match["host"].islower())
