"""Names, pronouns and quotations must be the source's."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from news_agent.checking.rules.alignment import Alignment, Conflict
from news_agent.checking.rules.reading import ROOT, Passage, Sentence
from news_agent.checking.rules.timing import NEARBY_DAYS
from news_agent.text.words import words

_QUOTATION = re.compile(r"(?<!\d)[\"“«„「]([^\"“”«»„「」]{1,600})[\"”»“」]")
_OMISSION = re.compile(r"…|\. ?\. ?\.|\[[^\[\]]*\]")
_LONG_QUOTATION = 3
_BEFORE_OPENER = ".!?:|—–\"“‘'¿¡"
_ORDINARY_ENDINGS = ("s", "ly", "ed", "ing")
_MALE, _FEMALE = frozenset({"he", "him", "his"}), frozenset({"she", "her", "hers"})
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
        is_name = _capital_marks_name(name, alignment)
        looks_like_name = not name.endswith(_ORDINARY_ENDINGS) and name.lower() not in NEARBY_DAYS
        for passage in alignment.closest()[:1]:
            other = _name_in_its_place(term, claim, passage)
            if other and not _are_one_name(name, other, passage, alignment):
                is_other_name = not passage.text.startswith(other) or looks_like_name
                reason = f"The source names {other} here, not {name}."
                yield Conflict(reason, passage, is_doubt=not (is_name or is_other_name))
        if not is_known and (is_name or looks_like_name):
            yield Conflict(f"The source does not mention {name}.", is_doubt=not is_name)
    yield from _mixed_names(alignment)
    for passage in alignment.closest()[:1]:
        yield from _swapped_roles(claim, passage)


def _capital_marks_name(word: str, alignment: Alignment) -> bool:
    """It does not at the start of a sentence, cell or quotation, in a headline or in German."""
    claim = alignment.claim
    before = claim.text[: claim.text.find(word)].rstrip()
    is_headline = len(claim.capitalised) == len(claim.terms) > 3
    is_german = any(" und " in reading.running_words for reading in alignment.readings)
    return word.isupper() or not (before[-1:] in _BEFORE_OPENER or is_headline or is_german)


def _mixed_names(alignment: Alignment) -> Iterator[Conflict]:
    """One name made of the halves of two."""
    names = alignment.claim.capitalised
    for first, second in pairwise(alignment.claim.sequence):
        if first not in names or second not in names:
            continue
        name = f"{names[first]} {names[second]}"
        firsts = [p for reading in alignment.readings for p in reading.index.get(first, ())]
        if (
            name in alignment.claim.text
            and any(first in passage.capitalised for passage in firsts[:20])
            and any(second in reading.index for reading in alignment.readings)
            and not any(second in passage.terms for passage in firsts)
        ):
            yield Conflict(f"The source does not mention {name}.", is_doubt=True)


def _has_variant(name: str, alignment: Alignment) -> bool:
    theirs = (other for passage in alignment.cover for other in passage.capitalised.values())
    return any(
        _spelled_out(name, reading.text) or any(v in reading.running_words for v in _variants(name))
        for reading in alignment.readings
    ) or any(name in _spelled_out(other, alignment.claim.text) for other in theirs)


def _variants(name: str) -> list[str]:
    """`Ukrainian` for `Ukraine`, `British` for `UK`."""
    word = "".join(words(name))
    aliases = [alias for group in _ALIASES if word in " ".join(group).split() for alias in group]
    return [f" {word[:ROOT]}" if len(word) > 3 else f" {word} ", *(f" {a} " for a in aliases)]


def _spelled_out(short: str, text: str) -> str:
    """The words in a text that some initials stand for."""
    letters = short.replace(".", "")
    if not (letters.isupper() and letters.isalpha() and 2 <= len(letters) <= 6):
        return ""
    found = re.search(r"[a-z]{0,20} ?(?:(?:of|for|and|the) ){0,2}".join(letters) + r"[a-z]+", text)
    return found[0] if found else ""


def _name_in_its_place(term: str, claim: Sentence, passage: Passage) -> str | None:
    """The name that the passage has between the same two terms."""
    own, theirs = ["", *claim.sequence, ""], ["", *passage.sequence, ""]
    start = end = own.index(term)
    while own[start] in claim.capitalised and own[start] not in passage.terms:
        start -= 1
    while own[end] in claim.capitalised and own[end] not in passage.terms:
        end += 1
    for at, before in enumerate(theirs[:-1]):
        if own[start] not in ("", before):
            continue
        stop = at + 1
        while theirs[stop] in passage.capitalised and theirs[stop] not in claim.terms:
            stop += 1
        if stop > at + 1 and theirs[stop] == own[end] and (own[start] or own[end]):
            return " ".join(passage.capitalised[other] for other in theirs[at + 1 : stop])
    return None


def _are_one_name(name: str, other: str, passage: Passage, alignment: Alignment) -> bool:
    """A first name and its surname, a name and its initials, a country and its adjective."""
    own, theirs = " ".join(words(name)), " ".join(words(other))
    together = (f" {own} {theirs} ", f" {theirs} {own} ")
    return (
        any(phrase in r.running_words for r in alignment.readings for phrase in together)
        or any(variant in f" {' '.join(passage.words)} " for variant in _variants(name))
        or bool(_spelled_out(name, passage.text))
        or name in _spelled_out(other, alignment.claim.text)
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


def pronoun_conflicts(alignment: Alignment) -> Iterator[Conflict]:
    """`He` where the passage has `she`, and the source speaks of no man."""
    for own, other in ((_MALE, _FEMALE), (_FEMALE, _MALE)):
        used = own.intersection(alignment.claim.words)
        for passage in alignment.closest()[:1] if used else ():
            theirs = other.intersection(passage.words)
            if theirs and not any(
                f" {word} " in reading.running_words
                for reading in alignment.readings
                for word in own
            ):
                reason = f'The source says "{min(theirs)}", not "{min(used)}".'
                yield Conflict(reason, passage, is_doubt=True)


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
