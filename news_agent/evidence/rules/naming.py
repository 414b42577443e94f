"""Names and quotations must be the source's."""

import re
from collections.abc import Iterator
from itertools import combinations

from news_agent.evidence.rules.alignment import Alignment, Conflict
from news_agent.evidence.rules.reading import Passage, Sentence
from news_agent.evidence.words import words

_QUOTATION = re.compile(r"[\"“«„「]([^\"“”«»„「」]{1,600})[\"”»“」]")
_OMISSION = re.compile(r"…|\. ?\. ?\.|\[[^\[\]]*\]")
_ROOT = 5
_LONG_QUOTATION = 3
_ALIASES = (
    ("us", "usa", "united states", "america", "american", "americans"),
    ("uk", "united kingdom", "britain", "british"),
    ("france", "french"),
    ("china", "chinese"),
    ("spain", "spanish"),
    ("netherlands", "dutch"),
    ("poland", "polish"),
    ("greece", "greek"),
    ("ireland", "irish"),
    ("turkey", "turkish"),
)


def name_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    claim = alignment.claim
    for term, name in claim.capitalised.items():
        if any(term in passage.terms for passage in alignment.cover[:1]):
            continue
        is_known = alignment.knows(term) or _has_variant(name, alignment)
        # Any word has a capital at the start of a sentence.
        is_name = term != claim.sequence[0] or not claim.text.startswith(name) or name.isupper()
        for passage in alignment.closest()[:1]:
            other = _name_in_its_place(term, claim, passage)
            if other and not _are_one_name(name, other, alignment):
                is_other_name = is_name or not passage.text.startswith(other)
                reason = f"The source names {other} here, not {name}."
                yield Conflict(reason, passage, is_doubt=not is_other_name)
        if is_name and not is_known:
            yield Conflict(f"The source does not mention {name}.", is_doubt=True)
    for passage in alignment.closest()[:1]:
        yield from _swapped_roles(claim, passage)


def _has_variant(name: str, alignment: Alignment) -> bool:
    return any(
        variant in reading.running_words
        for reading in alignment.readings
        for variant in _variants(name)
    ) or any(
        _abbreviates(short, long)
        for reading in alignment.readings
        for short, long in (
            (name, reading.text),
            *((n, alignment.claim.text) for p in alignment.cover for n in p.capitalised.values()),
        )
    )


def _variants(name: str) -> list[str]:
    """`Ukrainian` for `Ukraine`, `British` for `UK`."""
    word = "".join(words(name))
    aliases = [alias for group in _ALIASES if word in " ".join(group).split() for alias in group]
    return [f" {word[:_ROOT]}" if len(word) > 3 else f" {word} ", *(f" {a} " for a in aliases)]


def _abbreviates(short: str, text: str) -> bool:
    letters = short.replace(".", "")
    if not (letters.isupper() and letters.isalpha() and 2 <= len(letters) <= 6):
        return False
    spelled_out = r"[a-z]{1,20} (?:(?:of|for|and|the) ){0,2}".join(letters)
    return re.search(spelled_out, text) is not None


def _name_in_its_place(term: str, claim: Sentence, passage: Passage) -> str | None:
    """The name that the passage has between the same two terms."""
    own, theirs = ["", *claim.sequence, ""], ["", *passage.sequence, ""]
    start = end = own.index(term)
    while own[start] in claim.capitalised and own[start] not in passage.terms:
        start -= 1
    while own[end] in claim.capitalised and own[end] not in passage.terms:
        end += 1
    for at, before in enumerate(theirs[:-1]):
        if before != own[start]:
            continue
        stop = at + 1
        while theirs[stop] in passage.capitalised and theirs[stop] not in claim.terms:
            stop += 1
        if stop > at + 1 and theirs[stop] == own[end]:
            return " ".join(passage.capitalised[other] for other in theirs[at + 1 : stop])
    return None


def _are_one_name(name: str, other: str, alignment: Alignment) -> bool:
    """A first name and its surname, a name and its initials, a country and its adjective."""
    own, theirs = " ".join(words(name)), " ".join(words(other))
    together = (f" {own} {theirs} ", f" {theirs} {own} ")
    return (
        any(phrase in r.running_words for r in alignment.readings for phrase in together)
        or any(variant in f" {theirs} " for variant in _variants(name))
        or _abbreviates(name, other)
        or _abbreviates(other, alignment.claim.text)
    )


def _swapped_roles(claim: Sentence, passage: Passage) -> Iterator[Conflict]:
    """`B sued A` for `A sued B`."""
    names = [t for t in claim.capitalised if t in passage.capitalised][:8]
    for first, second in combinations(names, 2):
        action = _between(claim, first, second)
        if (
            action
            and action == _between(passage, second, first)
            and not _between(passage, first, second)
        ):
            pair = f"{passage.capitalised[second]} and {passage.capitalised[first]}"
            yield Conflict(f"In the source, {pair} have each other's roles.", passage)


def _between(sentence: Sentence, first: str, second: str) -> list[str]:
    """What one name does to another, in the active voice and within one clause."""
    senses = [token.sense for token in sentence.tokens]
    if first not in senses or second not in senses[senses.index(first) :]:
        return []
    start = senses.index(first)
    span = sentence.tokens[start : senses.index(second, start) + 1]
    if span[0].clause != span[-1].clause or any(t.word in ("by", "and", "with") for t in span):
        return []
    return [t.sense for t in span if t.is_topic and t.sense not in sentence.capitalised]


def quotation_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    for quotation in _QUOTATION.findall(alignment.claim.text):
        for part in map(words, _OMISSION.split(quotation)):
            phrase = f" {' '.join(part)} "
            if part and not any(phrase in r.running_words for r in alignment.readings):
                yield Conflict(
                    "The quoted words are not in the source.",
                    next(iter(alignment.closest()), None),
                    is_doubt=len(part) < _LONG_QUOTATION,
                )
