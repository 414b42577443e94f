"""Tell a request for a fact check, and make searches for a draft's sentences, without a model."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, combinations, zip_longest

from news_agent.no_model.queries import POLITELY, keywords
from news_agent.retrieval.queries import shortened
from news_agent.text.names import find_names
from news_agent.text.sentences import needs_context
from news_agent.text.words import fold

_REQUEST = re.compile(
    rf"\s*{POLITELY}(?:fact[- ]?check|(?:check|verify)(?= (?:this|these|my|the following)))"
    r"(?: (?:this|these|my|the following))?(?: (?:draft|text|claims?|paragraph|statements?))?"
    r"(?: against the news)?(?: for me)?(?:,? please)?[?.]? ?[:\n]\s*(?P<draft>.+)",
    re.IGNORECASE | re.DOTALL,
)
_MOST_KEYWORDS = 16
_SHARE_OF_ONE_SUBJECT = 0.6


def draft_in(message: str) -> str | None:
    """Return the text after an opening such as "Fact-check this:", if the message has one."""
    asked = _REQUEST.match(message)
    return asked["draft"].strip() or None if asked else None


@dataclass(frozen=True, eq=False)
class _Group:
    keywords: dict[int, list[str]]
    """Of each sentence."""
    folded: frozenset[str]

    def likeness(self, other: "_Group") -> float:
        return len(self.folded & other.folded) / len(self.folded | other.folded)

    def query(self) -> str:
        """Put first the words that its sentences share, then some of each in turn."""
        words = filter(None, chain.from_iterable(zip_longest(*self.keywords.values())))
        counts = Counter(words)
        return shortened(" ".join(word for word, _ in counts.most_common(_MOST_KEYWORDS)))


def shared_queries(sentences: Mapping[int, tuple[str, str]], most: int) -> dict[str, list[int]]:
    """Make up to `most` queries, each with the sentences that it serves.

    Each sentence comes with the one before it. Those with most words in common share a query.
    """
    worded = {at: _keywords(*sentence) for at, sentence in sentences.items()}
    groups = [_Group({at: own}, frozenset(map(fold, own))) for at, own in worded.items() if own]
    likeness = {pair: pair[0].likeness(pair[1]) for pair in combinations(groups, 2)}
    while likeness:
        # Of pairs that are equally alike, the smallest: unrelated sentences are spread evenly.
        pair = max(likeness, key=lambda p: (likeness[p], -len(p[0].folded) - len(p[1].folded)))
        if len(groups) <= most and likeness[pair] < _SHARE_OF_ONE_SUBJECT:
            break
        first, second = pair
        joined = _Group(first.keywords | second.keywords, first.folded | second.folded)
        groups = [group for group in groups if group not in pair]
        likeness = {p: alike for p, alike in likeness.items() if not {first, second} & {*p}}
        likeness |= {(group, joined): group.likeness(joined) for group in groups}
        groups.append(joined)
    groups.sort(key=lambda group: min(group.keywords))
    return {group.query(): sorted(group.keywords) for group in groups[:most]}


def _keywords(sentence: str, previous: str) -> list[str]:
    """List a sentence's keywords, names first. One that names nobody borrows those before it."""
    names = [name.text for name in find_names(sentence)]
    if needs_context(sentence) or not names:
        names += [name.text for name in find_names(previous)]
    own = keywords(sentence)
    return list(dict.fromkeys([*keywords(" ".join(names)), *own])) if own else []
