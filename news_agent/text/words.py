"""Words as they are compared: folded, stemmed, and without the ones that carry no topic."""

import re
import threading
import unicodedata
from bisect import bisect
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import Stemmer

from news_agent.text.stop_words import STOP_WORDS

# Thai, Lao, Myanmar, Khmer, kana and Han: no spaces mark their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){_LETTER}+)*")
_ASCII_WORD = re.compile(r"[a-z0-9]++(?:(?:'|[.,](?<=\d.)(?=\d))[a-z0-9]++)*")
# A word that begins just here. Bounded, since it is tried wherever a term may begin.
_FROM_HERE = r"(?<!{0})(?<!\d[.,](?=\d)){0}{{1,40}}+(?:(?:'|(?<=\d)[.,](?=\d)){0}{{1,40}}+){{0,8}}"
_WORD_START = re.compile(_FROM_HERE.format(_LETTER))
_ASCII_WORD_START = re.compile(_FROM_HERE.format("[a-z0-9]"))
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
# From the first dot on: a pattern that opens with a plain character is found far sooner.
_INITIALS = re.compile(r"\.(?<=[a-z]\.)(?<![\w.][a-z]\.)(?:[a-z]\.){1,5}")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u00ad\u200b-\u200d]")
_PUNCTUATION = "“”–—…\u00a0"
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|dell|all|nell|sull|dall)'(?=\w\w)")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_LONGEST_STEMMED = 40

_stemmers = {"en": Stemmer.Stemmer("english", 0), "ru": Stemmer.Stemmer("russian", 0)}
_stemming = threading.Lock()  # A stemmer keeps state while it works.


def fold(text: str) -> str:
    """Lower case, without accents, with plain apostrophes. The length may change."""
    if text.isascii():
        return text.lower()
    text = text.replace("’", "'").replace("‘", "'")
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """Every word, folded, in order. Text without spaces gives overlapping pairs of letters."""
    folded = _plain(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for word in _WORD.findall(folded):
        if len(word) > 2 and _UNSPACED_LETTER.match(word):
            found += [word[at : at + 2] for at in range(len(word) - 1)]
        else:
            found.append(word)
    return found


def _plain(text: str) -> str:
    """Folded, with "U.S." as "us". Most English comes out as ASCII, which is quickest to search."""
    if not text.isascii():
        for mark in _PUNCTUATION:
            text = text.replace(mark, " ")
    return _INITIALS.sub(lambda initials: initials[0].replace(".", "") + " ", fold(text))


def stem(word: str) -> str:
    """The stem of a folded word; `1,200` becomes `1200`."""
    return _stem(word) if len(word) <= _LONGEST_STEMMED else word


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if word[:1].isdigit():
        return word.replace(",", "")
    if elision := _ELISION.match(word):
        word = word[elision.end() :]
    with _stemming:
        return str(_stemmers["ru" if "а" <= word[:1] <= "я" else "en"].stemWord(word))


def terms(text: str, language: str = "en") -> list[str]:
    """The stems of the words that carry meaning, in order. Negations are stop words."""
    skipped = stop_words(language)
    return [
        # Not through `stem`, to save a call for each word.
        _stem(word) if len(word) <= _LONGEST_STEMMED else word
        for word in words(text)
        if word not in skipped
    ]


def term_set(text: str) -> frozenset[str]:
    """The same stems as `terms`, each once, in less time."""
    return frozenset(map(stem, set(words(text)) - stop_words()))


def find_terms(wanted: Collection[str], texts: Sequence[str]) -> list[list[str]]:
    """For each text, those of its `terms` that are `wanted`, in order.

    Searches for how each term begins and stems only the words found, not every word.
    """
    whole = _plain("\n".join([text.replace("\n", " ") for text in texts]))
    ends = list(accumulate([len(line) + 1 for line in whole.split("\n")]))
    found: list[list[str]] = [[] for _ in texts]
    places = [(at, term) for term in wanted for at in _places(term, whole)]
    for at, term in sorted(places):
        found[bisect(ends, at)].append(term)
    return found


def _places(term: str, text: str) -> Iterator[int]:
    start, is_unspaced = _opening(term), not term.isascii() and _UNSPACED_LETTER.match(term)
    word_at = (_ASCII_WORD_START if text.isascii() else _WORD_START).match
    at = -1
    while (at := text.find(start, at + 1)) >= 0:
        if is_unspaced or ((word := word_at(text, at)) and _term_of(word[0]) == term):
            yield at


def _term_of(word: str) -> str | None:
    return None if word in stop_words() else stem(word)


def _opening(term: str) -> str:
    """What its words begin with: "citi" stands for "city" too, and "1200" for "1,200"."""
    if term.isdigit():
        return term[: len(term) % 3 or 3]
    if term[0].isdigit():
        return term[0]
    return term[:-1] if len(term) > 2 and term[-1] in "eil" else term


@lru_cache(maxsize=64)
def stop_words(language: str = "en") -> frozenset[str]:
    """Folded. English ones are always among them, since sources are so often English."""
    return frozenset(fold(f"{STOP_WORDS['en']} {STOP_WORDS.get(language, '')}").split())


def count_words(text: str) -> int:
    """Words as a reader counts them; two letters of text without spaces make one."""
    unspaced = 0 if text.isascii() else len(_UNSPACED_LETTER.findall(text))
    return len(text.split()) + unspaced // 2


def count_tokens(text: str) -> int:
    """An estimate of a model's tokens: four ASCII characters, two others or one of CJK."""
    if text.isascii():
        return (len(text) + 3) // 4
    narrow = len(text.encode("ascii", "ignore"))
    dense = len(_DENSE.findall(text))
    return (narrow + 2 * (len(text) - narrow - dense) + 4 * dense + 3) // 4
