"""Clean the search queries that a model gives."""

import re
from collections.abc import Iterable

from news_agent.text.urls import without_urls
from news_agent.text.words import term_set
from news_common.text import storable

_LONGEST_QUERY = 300
_ANY_NEWS = term_set(
    "news headlines stories top main major breaking latest today world international"
)
_LIST_MARKER = re.compile(r"^(?:[-*•]|\d{1,2}[.)]|(?:search )?query ?\d?:)\s+", re.IGNORECASE)
_OPERATOR = re.compile(r"\b(?:site|inurl|intitle|filetype|after|before):\S*|\b(?:AND|OR)\b")


def clean_queries(
    queries: Iterable[str], *, already: Iterable[str] = (), limit: int = 3
) -> list[str]:
    """Drop markup, operators and addresses, and any query that repeats one `already` made."""
    seen = set(map(term_set, already))
    cleaned: list[str] = []
    for query in queries:
        text = _LIST_MARKER.sub("", storable(query[: 4 * _LONGEST_QUERY]).strip())
        text = without_urls(_OPERATOR.sub(" ", text))
        text = shortened(re.sub(r"[\"“”`*<>{}\[\]()|\x00-\x1f]", " ", text))
        if (key := term_set(text)) and key not in seen:
            seen.add(key)
            cleaned.append(text)
    return cleaned[:limit]


def asks_for_any_news(query: str) -> bool:
    """Whether a query has no subject, as "top news" has none. Every report matches it."""
    return term_set(query) <= _ANY_NEWS


def shortened(query: str) -> str:
    """Cut a query, at a word, to a length that every provider takes."""
    line = " ".join(query.split())
    if len(line) <= _LONGEST_QUERY:
        return line
    return line[: _LONGEST_QUERY + 1].rpartition(" ")[0] or line[:_LONGEST_QUERY]
