"""Tell copies of one report from independent reports, by the wording that they share."""

import hashlib
import re
import string
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache

from news_agent.contract.answers import Reprint, Source
from news_agent.retrieval.documents import Document
from news_agent.text.words import words

_QUOTATION = re.compile(r'“[^“”\n]*+”|"[^"\n]*+"|«[^«»\n]*+»|„[^„“\n]*+“|「[^「」\n]*+」')
_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_MOSTLY_ASCII = 0.9
_RUN = 4
_SHARE_OF_A_COPY = 0.5
_FEWEST_SHARED_RUNS = 12
_MOST_COPIES = 10
_COMPARED_CHARS = 20_000
_UNDATED = datetime.max.replace(tzinfo=UTC)

_Wording = Callable[[str], frozenset[int]]


def are_copies(first: str, second: str) -> bool:
    """Whether most of the shorter text, quotations aside, is word for word in the other."""
    return _are_copies(first, second, _wording)


def _are_copies(first: str, second: str, wording: _Wording) -> bool:
    ours, theirs = wording(first), wording(second)
    shared, shorter = len(ours & theirs), min(len(ours), len(theirs))
    if shared < _FEWEST_SHARED_RUNS:
        return first == second != "" or (shared >= _RUN and shared == max(len(ours), len(theirs)))
    return shared >= _SHARE_OF_A_COPY * shorter


def assign_stories(documents: Sequence[Document], known: Sequence[Document] = ()) -> list[Document]:
    """Give each document its `story`.

    A story is named after its earliest copy, and keeps the name that it has in `known`.
    """
    everything = [*known, *documents]
    wording = cache(_wording)
    groups: list[list[int]] = []
    for number, document in enumerate(everything):
        joined = [
            group
            for group in groups
            # Known documents were compared when they were new.
            if number >= len(known)
            and any(_same(document, everything[at], wording) for at in group)
        ]
        groups = [group for group in groups if group not in joined]
        groups.append([*(at for group in joined for at in group), number])
    stories: dict[int, str] = {}
    for group in groups:
        stories |= dict.fromkeys(group, _story_of([everything[at] for at in sorted(group)]))
    return [
        document.with_source(story=stories[number])
        for number, document in enumerate(documents, len(known))
    ]


def with_copies(documents: Sequence[Document]) -> list[Document]:
    """List on each document the other addresses of its story, so that they outlast its copies."""
    places: dict[str, dict[str, Reprint]] = {}
    for source in (document.source for document in documents):
        own = [Reprint(publisher=source.publisher, url=source.url)] if source.url else []
        places.setdefault(source.story, {}).update({one.url: one for one in (*own, *source.copies)})

    def others(source: Source) -> tuple[Reprint, ...]:
        found = [one for url, one in places[source.story].items() if url != source.url]
        return tuple(found[:_MOST_COPIES])

    return [document.with_source(copies=others(document.source)) for document in documents]


def _same(first: Document, second: Document, wording: _Wording) -> bool:
    ours, theirs = first.source, second.source
    if (ours.url and ours.url == theirs.url) or (ours.story and ours.story == theirs.story):
        return True
    # A front page repeats the openings of many reports, and would chain them into one.
    is_listing = first.headlines or second.headlines
    return not is_listing and _are_copies(first.text, second.text, wording)


def _story_of(copies: list[Document]) -> str:
    if named := next((copy.source.story for copy in copies if copy.source.story), None):
        return named
    first = min(copies, key=lambda copy: (copy.source.published or _UNDATED, copy.source.url or ""))
    name = first.source.url or first.text
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]


def _wording(text: str) -> frozenset[int]:
    """Hash each run of a few words that the reporter wrote: anyone may print a quotation."""
    text = text[:_COMPARED_CHARS]
    own = _spellings(_QUOTATION.sub(" ", text))
    if len(own) < _RUN + _FEWEST_SHARED_RUNS:
        own = _spellings(text)
    return frozenset(map(hash, zip(*(own[at:] for at in range(_RUN)), strict=False)))


def _spellings(text: str) -> list[bytes]:
    """Split text into words quickly: a copy spells them the same, so none need folding."""
    letters = text.encode("ascii", "ignore")
    if len(letters) < _MOSTLY_ASCII * len(text):
        letters = " ".join(words(text)).encode()
    return letters.lower().translate(_TO_SPACES, b"'").split()
