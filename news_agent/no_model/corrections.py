"""Read a user's objection to an answer: "that's wrong, ignore CNN and use other sources"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from news_agent.no_model.queries import POLITELY, keywords
from news_agent.retrieval.documents import Document
from news_agent.text.names import find_names
from news_agent.text.urls import find_urls
from news_agent.text.words import term_set
from news_common.domains import host_of, require_site

_CLAUSE_START = rf"(?:^|(?<=[,.;:?!] )|(?<= and )|(?<= but )){POLITELY}"
_LEAVES_OUT = re.compile(
    rf"{_CLAUSE_START}(?:ignore|exclude|leave out|(?:do not|don['’]?t) use|(?:not|nothing) from) "
    # "Ignore the noise" names no publisher.
    r"(?-i:(?!(?:the|that|this|my|all) [a-z]))"
    r"(?P<names>(?:[^,;:?!.]|\.(?=\w)){1,80}?)(?= and (?:use|try|tell|give)|[,;:?!]|\.(?!\w)|$)",
    re.IGNORECASE,
)
_OBJECTS = re.compile(
    rf"{_CLAUSE_START}(?:no\b,? )?(?:(?:that|this|it|you)(?:['’]?s| is|['’]re| are) "
    r"(?:wrong|incorrect|false|not (?:right|true|what i asked))"
    r"|(?:use|try|find) (?:other|different|better) sources|try again)"
    r"(?: instead)?(?= and |\W*$|\W )",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\s*\([^()]*\)")
_SUBJECT = re.compile(r"\b(?:about|on) ([^,.;:?!]*)", re.IGNORECASE)


class Correction(NamedTuple):
    rest: str
    """The message without the objection."""
    domains: list[str]
    """The sites to leave out."""
    needs_model: bool
    """It names a publisher whose site is unknown, or says only that the answer is wrong."""


def read_correction(message: str, sources: Sequence[Document]) -> Correction:
    """Find the sites that a message rules out: by address, or as a publisher of the `sources`."""
    clauses = _LEAVES_OUT.finditer(message)
    names = [name for clause in clauses for name in re.split(" (?:and|or) ", clause["names"])]
    sites = [_sites_of(name, sources) for name in names]
    rest, objections = _OBJECTS.subn("", _LEAVES_OUT.sub("", message))
    if not (names or objections):
        return Correction(message, [], needs_model=False)
    rest = rest.strip(" ,.;:!") if term_set(rest) else ""
    domains = sorted({site for each in sites for site in each})
    return Correction(rest, domains, needs_model=not all(sites) or not (domains or rest))


def is_about_a_publisher(message: str, sources: Sequence[Document], story: str) -> bool:
    """Tell a message that names a publisher of the `sources`, and no other subject.

    A subject is a name, what follows "about" or "on", or a word of a headline or of `story`, the
    question that the sources answered.
    """
    asked = term_set(" ".join(keywords(story)))
    told = term_set(" ".join(f"{one.source.title} {one.text}" for one in sources))
    names = [name.text for name in find_names(message)]
    rest = message
    for publisher in sorted({_ASIDE.sub("", x.source.publisher) for x in sources if x.source.url}):
        own = term_set(publisher)
        if own <= asked:
            continue  # It is the story itself.
        # "The Ledger" is the Coast Ledger, unless the reports speak of a ledger.
        short = [name for name in names if term_set(name) <= own and term_set(name) - told]
        for name in (publisher, *short):
            flags = re.IGNORECASE if " " in name else re.NOFLAG
            rest = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "it", rest, flags=flags)
    if rest == message or find_urls(message) or find_names(rest):
        return False
    headlines = term_set(" ".join(one.source.title for one in sources))
    has_subject = term_set(" ".join(keywords(rest))) & (asked | headlines)
    return not (has_subject or keywords(" ".join(_SUBJECT.findall(rest))))


def _sites_of(name: str, sources: Sequence[Document]) -> list[str]:
    wanted = term_set(name)
    addresses = find_urls(name) or [
        host_of(one.source.url or "")
        for one in sources
        if wanted and wanted <= term_set(one.source.publisher)
    ]
    sites = []
    for address in addresses:
        with suppress(ValueError):
            sites.append(require_site(address))
    return sites
