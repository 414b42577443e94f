"""Find one statement that is made twice on one day, by different people, with different figures.

This is the only kind of conflict that wording alone can show. A figure that moved overnight, or
that is for another place, has another day or other words.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from news_agent.no_model.extracts import Extract
from news_agent.retrieval.boilerplate import without_dateline
from news_agent.retrieval.documents import Document
from news_agent.text.figures import Figure, find_figures
from news_agent.text.sentences import sentences_of
from news_agent.text.words import term_set

_SPEAKER = re.compile(r", (?:according to ([^,]{3,80})|([^,]{3,80}) (?:said|says))\.$")


class _Statement(NamedTuple):
    extract: Extract
    speaker: frozenset[str]
    """The words of the speaker's name and the publisher's."""
    figure: Figure


def find_differences(documents: Sequence[Document]) -> list[list[Extract]]:
    """Return the sides of each difference."""
    alike: defaultdict[object, list[_Statement]] = defaultdict(list)
    for document in documents:
        source = document.source
        for sentence in map(without_dateline, sentences_of(document.text)):
            if not (speaker := _SPEAKER.search(sentence)):
                continue
            claim = sentence[: speaker.start()]
            for figure in find_figures(claim):
                rest = term_set(f"{claim[: figure.start]} {claim[figure.end :]}")
                key = source.published and source.published.date(), figure.unit, rest
                who = term_set(f"{speaker[1] or speaker[2]} {source.publisher}")
                alike[key].append(_Statement(Extract(source.id, sentence), who, figure))
    return [
        [first.extract, *rivals[:1]]
        for first, *others in alike.values()
        if (rivals := [other.extract for other in others if _differ(first, other)])
    ]


def with_other_sides(extracts: Sequence[Extract], documents: Sequence[Document]) -> list[Extract]:
    """Wherever an extract is one side of a difference, give both sides and mark them."""
    differences = find_differences(documents)
    found: list[Extract] = []
    for extract in extracts:
        sides = next(
            (pair for pair in differences if any(x.text in extract.text for x in pair)), []
        )
        found += [replace(side, disputed=True) for side in sides] or [extract]
    return list(dict.fromkeys(found))


def _differ(one: _Statement, other: _Statement) -> bool:
    agree = one.figure.agrees_with(other.figure) or other.figure.agrees_with(one.figure)
    return one.speaker != other.speaker and not agree
